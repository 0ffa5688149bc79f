package fakemodel

import (
	"cmp"
	"fmt"
)

type messageEvent struct {
	Type    string         `json:"type"`
	Message *messageObject `json:"message,omitempty"`
	Index   *int           `json:"index,omitempty"`
	Block   *messageBlock  `json:"content_block,omitempty"`
	// Delta is a *messageBlock or a *messageStop.
	Delta any           `json:"delta,omitempty"`
	Usage *messageUsage `json:"usage,omitempty"`
}

type messageObject struct {
	ID           string         `json:"id"`
	Type         string         `json:"type"`
	Role         string         `json:"role"`
	Model        string         `json:"model"`
	Content      []messageBlock `json:"content"`
	StopReason   *string        `json:"stop_reason"`
	StopSequence *string        `json:"stop_sequence"`
	Usage        *messageUsage  `json:"usage,omitempty"`
}

type messageStop struct {
	Reason   string  `json:"stop_reason"`
	Sequence *string `json:"stop_sequence"`
}

// messageBlock is the start of a content block, or a delta to it.
type messageBlock struct {
	Type        string    `json:"type"`
	Text        *string   `json:"text,omitempty"`
	Thinking    *string   `json:"thinking,omitempty"`
	Signature   *string   `json:"signature,omitempty"`
	ID          string    `json:"id,omitempty"`
	Name        string    `json:"name,omitempty"`
	Input       *struct{} `json:"input,omitempty"`
	PartialJSON *string   `json:"partial_json,omitempty"`
}

type messageUsage struct {
	Input      *int `json:"input_tokens,omitempty"`
	CacheWrite *int `json:"cache_creation_input_tokens,omitempty"`
	CacheRead  *int `json:"cache_read_input_tokens,omitempty"`
	Output     int  `json:"output_tokens"`
}

func (e messageEvent) named() Event { return Event{Name: e.Type, Data: e} }

func (messages) Stream(request *Request, reply Reply) (content, ending []Event) {
	start := &messageObject{
		ID: fmt.Sprintf("msg_%d", request.Seq), Type: "message", Role: RoleAssistant, Model: request.Model, Content: []messageBlock{},
	}
	stop := messageEvent{Type: "message_delta", Delta: &messageStop{Reason: stopReason(reply.Finish)}}
	if u := reply.Usage; u != nil {
		// Counts are cumulative: a client that adds the two output counts is one too high.
		start.Usage = &messageUsage{Input: &u.Input, CacheWrite: &u.CacheWrite, CacheRead: &u.CacheRead, Output: min(u.Output, 1)}
		stop.Usage = &messageUsage{Output: u.Output}
	}
	content = []Event{messageEvent{Type: "message_start", Message: start}.named(), messageEvent{Type: "ping"}.named()}
	for i, block := range blocksOf(reply) {
		content = append(content, messageEvent{Type: "content_block_start", Index: &i, Block: &block[0]}.named())
		for _, delta := range block[1:] {
			content = append(content, messageEvent{Type: "content_block_delta", Index: &i, Delta: &delta}.named())
		}
		content = append(content, messageEvent{Type: "content_block_stop", Index: &i}.named())
	}
	return content, []Event{stop.named(), messageEvent{Type: "message_stop"}.named()}
}

// blocksOf gives each content block as its start, followed by its deltas.
func blocksOf(reply Reply) (blocks [][]messageBlock) {
	if reply.Thinking != "" {
		block := []messageBlock{{Type: "thinking", Thinking: new(""), Signature: new("")}}
		for _, half := range halves(reply.Thinking) {
			block = append(block, messageBlock{Type: "thinking_delta", Thinking: &half})
		}
		blocks = append(blocks, append(block, messageBlock{Type: "signature_delta", Signature: new(seal(reply.Thinking))}))
	}
	for _, text := range reply.Text {
		block := []messageBlock{{Type: "text", Text: new("")}}
		for _, half := range halves(text) {
			block = append(block, messageBlock{Type: "text_delta", Text: &half})
		}
		blocks = append(blocks, block)
	}
	for _, call := range reply.Calls {
		block := []messageBlock{{Type: "tool_use", ID: call.ID, Name: call.Name, Input: &struct{}{}}}
		// The real API opens with an empty delta, and sends no other for a call without arguments.
		pieces := []string{""}
		if call.Input != "{}" {
			pieces = append(pieces, halves(string(call.Input))...)
		}
		for _, piece := range pieces {
			block = append(block, messageBlock{Type: "input_json_delta", PartialJSON: &piece})
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func stopReason(finish Finish) string {
	words := map[Finish]string{FinishStop: "end_turn", FinishToolCalls: "tool_use", FinishLength: "max_tokens", FinishFiltered: "refusal"}
	return cmp.Or(words[finish], string(finish))
}
