package fakemodel

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// checkChatFamily holds the rules that only some models have, which their names switch on.
func checkChatFamily(body gjson.Result) error {
	model, effort := body.Get("model").Str, body.Get("reasoning_effort").Str
	if strings.HasPrefix(model, "gpt-5.6") && body.Get("tools").Exists() && effort != "none" {
		return refuse("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. "+
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", model)
	}
	previous := ""
	for _, message := range elements(body.Get("messages")) {
		role, call := message.Get("role").Str, message.Get("tool_calls.0")
		id := call.Get("id").Str
		switch mistral := strings.HasPrefix(model, "mistral-"); {
		case strings.HasPrefix(model, "deepseek-v4") && role == RoleAssistant && message.Get("reasoning_content").Str == "":
			return refuse("The `reasoning_content` in the thinking mode must be passed back to the API.")
		case strings.HasPrefix(model, "gemini-3") && call.Exists() && !call.Get("extra_content.google.thought_signature").Exists():
			return refuse("Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly.")
		case mistral && call.Exists() && (len(id) != 9 || !isIdentifier(id) || strings.ContainsAny(id, "_-")):
			return refuse("Tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9.", id)
		case mistral && role == RoleUser && previous == RoleTool:
			return refuse("Unexpected role 'user' after role 'tool'")
		}
		previous = role
	}
	return nil
}

func checkThinkingOff(body gjson.Result) error {
	model, kind := body.Get("model").Str, body.Get("thinking.type").Str
	switch sonnet := strings.HasPrefix(model, "claude-sonnet-5-5"); {
	case sonnet && kind == "disabled":
		return refuse(`To turn thinking off on this model, send "thinking": {"type": "between_tools"} instead of {"type": "disabled"}.`)
	case hasAnyPrefix(model, "claude-opus-5-5", "claude-fable-") && among(kind, "disabled between_tools"):
		return refuse(`"thinking.type.%s" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`, kind)
	}
	return nil
}

func bindsThinking(body gjson.Result) bool {
	return hasAnyPrefix(body.Get("model").Str, "claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5", "claude-fable-5-")
}

var cacheMark = regexp.MustCompile(`,"cache_control":\{[^}]*\}|"cache_control":\{[^}]*\},`)

// prefixOf is what a thinking block in the message at this index is bound to.
func prefixOf(body gjson.Result, index int) string {
	parts := []string{body.Get("system").Raw, body.Get("tools").Raw}
	for _, turn := range elements(body.Get("messages"))[:index] {
		parts = append(parts, turn.Raw)
	}
	return cacheMark.ReplaceAllString(strings.Join(parts, "\n"), "")
}

func checkThinkingBound(in Incoming) error {
	if !bindsThinking(in.Body) {
		return nil
	}
	in.issued.mu.Lock()
	defer in.issued.mu.Unlock()
	for i, turn := range elements(in.Body.Get("messages")) {
		if prefix, known := in.issued.prefixes[turn.Get("content.0.thinking").Str]; known && prefix != prefixOf(in.Body, i) {
			return refuse("messages.%d.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", i)
		}
	}
	return nil
}
