package fakemodel

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// responses is OpenAI's Responses API.
type responses struct{}

func (responses) API() string  { return "openai-responses" }
func (responses) Path() string { return "/responses" }

func (responses) ErrorBody(status int, message string) any { return openAIErrorBody(status, message) }

func (responses) Parse(data []byte) (*Request, error) {
	body := gjson.ParseBytes(data)
	out := &Request{
		Model: body.Get("model").Str, System: body.Get("instructions").Str,
		Effort: body.Get("reasoning.effort").Str, MaxTokens: int(body.Get("max_output_tokens").Int()),
	}
	for _, tool := range elements(body.Get("tools")) {
		out.Tools = append(out.Tools, cmp.Or(tool.Get("name").Str, tool.Get("type").Str))
	}
	if input := body.Get("input"); input.Type == gjson.String {
		out.Messages = []Message{{Role: RoleUser, Text: input.Str}}
	}
	for _, item := range elements(body.Get("input")) {
		out.addResponseItem(item)
	}
	return out, nil
}

func (r *Request) addResponseItem(item gjson.Result) {
	switch itemType(item) {
	case "message":
		text, images := readContent(item.Get("content"))
		switch role := item.Get("role").Str; role {
		case RoleUser:
			r.Messages = append(r.Messages, Message{Role: role, Text: text, Images: images})
		case RoleAssistant:
			r.assistantTurn().Text += text
		default:
			r.System += text
		}
	case "reasoning":
		thinking, sealed := unseal(item.Get("encrypted_content").Str)
		if !sealed {
			thinking, _ = readContent(item.Get("summary"))
		}
		r.assistantTurn().Thinking += thinking
	case "function_call", "custom_tool_call":
		turn, input := r.assistantTurn(), cmp.Or(item.Get("arguments").Str, item.Get("input").Str)
		turn.Calls = append(turn.Calls, Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Input: Input(input)})
	case "function_call_output", "custom_tool_call_output":
		text, images := readContent(item.Get("output"))
		r.Messages = append(r.Messages, Message{Role: RoleTool, Text: text, Images: images, CallID: item.Get("call_id").Str})
	}
}

// itemType allows for a message's leaving its type out.
func itemType(item gjson.Result) string { return cmp.Or(item.Get("type").Str, "message") }

// assistantTurn is the message that the model's consecutive items add up to.
func (r *Request) assistantTurn() *Message {
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != RoleAssistant {
		r.Messages = append(r.Messages, Message{Role: RoleAssistant})
	}
	return &r.Messages[len(r.Messages)-1]
}

// readContent takes a string or a list of parts, of this API or Anthropic's.
func readContent(content gjson.Result) (text string, images int) {
	var all strings.Builder
	all.WriteString(content.Str)
	for _, part := range elements(content) {
		all.WriteString(part.Get("text").Str)
		if among(part.Get("type").Str, "image input_image") {
			images++
		}
	}
	return all.String(), images
}
