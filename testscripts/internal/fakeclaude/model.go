package fakeclaude

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/goccy/go-json"
)

type turn struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  string          `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// ask makes one model request, and returns the reply's blocks and the HTTP status.
func (s *session) ask(ctx context.Context) ([]block, int, error) {
	var tools []object
	for name := range strings.SplitSeq(s.tools, ",") {
		tools = append(tools, object{"name": name, "input_schema": object{"type": "object"}})
	}
	body, err := json.Marshal(object{"model": s.model, "max_tokens": 32000, "stream": true, "system": "You are a fake. " + s.system, "tools": tools, "messages": s.history})
	if err != nil {
		return nil, 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Api-Key", os.Getenv("ANTHROPIC_API_KEY"))
	request.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(response.Body) // a part will do
		return nil, response.StatusCode, fmt.Errorf("%d %s", response.StatusCode, text)
	}
	reply, err := s.relay(response.Body)
	return reply, response.StatusCode, err
}

// relay prints each event, and each block as an assistant message just before its last event.
func (s *session) relay(events io.Reader) ([]block, error) {
	var (
		reply     []block
		open      block
		id, input string
		used      usage
	)
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !ok {
			continue
		}
		var event struct {
			Type    string
			Message struct {
				ID    string
				Usage *usage
			}
			Block block `json:"content_block"`
			Delta struct {
				Text, Thinking, Signature string
				JSON                      string `json:"partial_json"`
			}
			Usage *usage
		}
		event.Message.Usage, event.Usage = &used, &used
		if err := json.Unmarshal(data, &event); err != nil {
			return nil, err
		}
		switch event.Type {
		case "message_start":
			id = event.Message.ID
		case "content_block_start":
			open, input = event.Block, ""
		case "content_block_delta":
			open.Text += event.Delta.Text
			open.Thinking += event.Delta.Thinking
			open.Signature += event.Delta.Signature
			input += event.Delta.JSON
		case "content_block_stop":
			if input != "" {
				open.Input = json.RawMessage(input)
			}
			reply = append(reply, open)
			emit(object{"type": "assistant", "message": object{"id": id, "model": s.model, "content": []block{open}, "usage": used}})
		case "message_stop":
			s.spent = usage{s.spent.Input + used.Input, s.spent.Output + used.Output, s.spent.CacheRead + used.CacheRead, s.spent.CacheWrite + used.CacheWrite}
		}
		emit(object{"type": "stream_event", "event": json.RawMessage(data)})
	}
	return reply, lines.Err()
}
