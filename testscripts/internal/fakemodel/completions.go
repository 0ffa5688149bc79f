package fakemodel

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/goccy/go-json"
)

// completions is OpenAI's chat completions API, with the reasoning_content
// field that compatible servers add.
type completions struct{}

func (completions) API() string  { return "openai-completions" }
func (completions) Path() string { return "/chat/completions" }

type chatRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	Messages []struct {
		Role             string      `json:"role"`
		Content          chatContent `json:"content"`
		ReasoningContent string      `json:"reasoning_content"`
		Reasoning        string      `json:"reasoning"`
		ToolCalls        []chatCall  `json:"tool_calls"`
		ToolCallID       string      `json:"tool_call_id"`
	} `json:"messages"`
	Tools []struct {
		Function chatFunction `json:"function"`
	} `json:"tools"`
	ReasoningEffort     string `json:"reasoning_effort"`
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id,omitempty"`
	Type     string       `json:"type,omitempty"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments"`
}

// chatContent is a string or a list of parts.
type chatContent struct {
	text   string
	images int
}

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		c.text += part.Text
		if part.Type == "image_url" {
			c.images++
		}
	}
	return nil
}

func (completions) Parse(body []byte) (*Request, error) {
	var in chatRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, fmt.Errorf("the body is not a chat request: %w", err)
	}
	out := &Request{Model: in.Model, Effort: in.ReasoningEffort, MaxTokens: cmp.Or(in.MaxCompletionTokens, in.MaxTokens)}
	for _, tool := range in.Tools {
		out.Tools = append(out.Tools, tool.Function.Name)
	}
	for _, m := range in.Messages {
		if m.Role == "system" || m.Role == "developer" {
			out.System += m.Content.text
			continue
		}
		message := Message{
			Role: m.Role, Text: m.Content.text, Images: m.Content.images,
			Thinking: cmp.Or(m.ReasoningContent, m.Reasoning), CallID: m.ToolCallID,
		}
		for _, call := range m.ToolCalls {
			message.Calls = append(message.Calls, Call{ID: call.ID, Name: call.Function.Name, Input: Input(call.Function.Arguments)})
		}
		out.Messages = append(out.Messages, message)
	}
	return out, nil
}

type chatChunk struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitempty"`
}

type chatChoice struct {
	Index  int       `json:"index"`
	Delta  chatDelta `json:"delta"`
	Finish *Finish   `json:"finish_reason"`
}

type chatDelta struct {
	Role      string     `json:"role,omitempty"`
	Content   string     `json:"content,omitempty"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	ToolCalls []chatCall `json:"tool_calls,omitempty"`
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	Details    struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens,omitempty"`
	} `json:"prompt_tokens_details"`
}

func (completions) Stream(request *Request, reply Reply) (content, ending []Event) {
	chunk := func(usage *chatUsage, choices ...chatChoice) Event {
		return Event{Data: chatChunk{
			ID: fmt.Sprintf("chatcmpl-%d", request.Seq), Object: "chat.completion.chunk", Model: request.Model,
			Choices: append([]chatChoice{}, choices...), Usage: usage,
		}}
	}
	add := func(delta chatDelta) { content = append(content, chunk(nil, chatChoice{Delta: delta})) }

	add(chatDelta{Role: RoleAssistant})
	if reply.Thinking != "" {
		for _, part := range halves(reply.Thinking) {
			add(chatDelta{Reasoning: part})
		}
	}
	for _, text := range reply.Text {
		for _, part := range halves(text) {
			add(chatDelta{Content: part})
		}
	}
	for i, call := range reply.Calls {
		add(chatDelta{ToolCalls: []chatCall{{Index: i, ID: call.ID, Type: "function", Function: chatFunction{Name: call.Name}}}})
		for _, part := range halves(string(call.Input)) {
			add(chatDelta{ToolCalls: []chatCall{{Index: i, Function: chatFunction{Arguments: part}}}})
		}
	}

	ending = append(ending, chunk(nil, chatChoice{Finish: &reply.Finish}))
	if u := reply.Usage; u != nil {
		usage := &chatUsage{Prompt: u.Total() - u.Output, Completion: u.Output, Total: u.Total()}
		usage.Details.Cached, usage.Details.CacheWrite = u.CacheRead, u.CacheWrite
		ending = append(ending, chunk(usage))
	}
	return content, append(ending, Event{Data: "[DONE]"})
}

func (completions) ErrorBody(status int, message string) any { return openAIErrorBody(status, message) }

func (completions) Overflow(tokens, window int) Reply {
	message := fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. "+
		"Please reduce the length of the messages.", window, tokens)
	return Reply{Status: http.StatusBadRequest, Raw: encode(openAIErrorEnvelope{overflowError(message, "messages")})}
}
