package fakemodel

import (
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

// messages is Anthropic's Messages API.
type messages struct{}

func (messages) API() string  { return "anthropic-messages" }
func (messages) Path() string { return "/v1/messages" }

func (messages) Parse(data []byte) (*Request, error) {
	body := gjson.ParseBytes(data)
	out := &Request{Model: body.Get("model").Str, Effort: body.Get("output_config.effort").Str, MaxTokens: int(body.Get("max_tokens").Int())}
	out.System, _ = readContent(body.Get("system"))
	for _, tool := range elements(body.Get("tools")) {
		out.Tools = append(out.Tools, tool.Get("name").Str)
	}
	for _, turn := range elements(body.Get("messages")) {
		out.addAnthropicTurn(turn.Get("role").Str, turn.Get("content"))
	}
	return out, nil
}

func (r *Request) addAnthropicTurn(role string, content gjson.Result) {
	message := Message{Role: role}
	message.Text, message.Images = readContent(content)
	if role == "system" {
		r.System += message.Text
		return
	}
	for _, block := range elements(content) {
		switch block.Get("type").Str {
		case "thinking":
			message.Thinking += block.Get("thinking").Str
		case "tool_use":
			message.Calls = append(message.Calls, Call{ID: block.Get("id").Str, Name: block.Get("name").Str, Input: Input(block.Get("input").Raw)})
		case "tool_result":
			result := Message{Role: RoleTool, CallID: block.Get("tool_use_id").Str, IsError: block.Get("is_error").Bool()}
			result.Text, result.Images = readContent(block.Get("content"))
			r.Messages = append(r.Messages, result)
		}
	}
	if role == RoleAssistant || message.Text != "" || message.Images > 0 {
		r.Messages = append(r.Messages, message)
	}
}

const statusOverloaded = 529

func (messages) ErrorBody(status int, message string) any {
	type fault struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	kind, named := map[int]string{
		http.StatusUnauthorized:          "authentication_error",
		http.StatusPaymentRequired:       "billing_error",
		http.StatusForbidden:             "permission_error",
		http.StatusNotFound:              "not_found_error",
		http.StatusRequestEntityTooLarge: "request_too_large",
		http.StatusTooManyRequests:       "rate_limit_error",
		statusOverloaded:                 "overloaded_error",
	}[status]
	switch {
	case named:
	case status >= http.StatusInternalServerError:
		kind = "api_error"
	default:
		kind = "invalid_request_error"
	}
	return struct {
		Type  string `json:"type"`
		Error fault  `json:"error"`
	}{"error", fault{kind, message}}
}

func (messages) Overflow(tokens, window int) Reply {
	return Reply{Status: http.StatusBadRequest, Text: []string{fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, window)}}
}
