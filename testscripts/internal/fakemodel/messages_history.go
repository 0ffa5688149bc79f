package fakemodel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func checkTurns(in Incoming) error {
	turns := elements(in.Body.Get("messages"))
	if len(turns) == 0 {
		return refuse("messages: at least one message is required")
	}
	for i, turn := range turns {
		path, content := fmt.Sprintf("messages.%d", i), turn.Get("content")
		role, kinds, optional := turn.Get("role").Str, "text image document search_result tool_result container_upload", ""
		switch role {
		case RoleAssistant:
			kinds = "text thinking redacted_thinking tool_use server_tool_use web_search_tool_result tool_search_tool_result"
		case "system":
			optional = "output_config"
		}
		err := firstError(
			anthropicChoice(path+".role", turn.Get("role"), "user assistant system"),
			anthropicFields(path+".", turn, "role content", optional),
			checkBlocks(in, path+".content", content, kinds),
		)
		if err != nil {
			return err
		}
		mayBeEmpty := role == "system" || role == RoleAssistant && i == len(turns)-1
		if strings.TrimSpace(content.Str) == "" && len(elements(content)) == 0 && !mayBeEmpty {
			return refuse("%s: all messages must have non-empty content except for the optional final assistant message", path)
		}
	}
	return nil
}

func checkBlocks(in Incoming, path string, content gjson.Result, kinds string) error {
	for i, block := range elements(content) {
		at := fmt.Sprintf("%s.%d", path, i)
		if err := firstError(anthropicChoice(at+".type", block.Get("type"), kinds), checkBlock(in, at, block)); err != nil {
			return err
		}
	}
	return nil
}

func checkBlock(in Incoming, path string, block gjson.Result) error {
	fields := func(required, optional string) error { return anthropicFields(path+".", block, required, optional) }
	unless := func(ok bool, complaint string) error {
		if ok {
			return nil
		}
		return refuse("%s: %s", path, complaint)
	}
	switch block.Get("type").Str {
	case "":
		return fields("type", "")
	case "text":
		return firstError(
			fields("type text", "cache_control citations"),
			unless(block.Get("text").Str != "", "text content blocks must be non-empty"),
			unless(strings.TrimSpace(block.Get("text").Str) != "", "text content blocks must contain non-whitespace text"),
		)
	case "image":
		return firstError(
			fields("type source", "cache_control"),
			anthropicChoice(path+".source.media_type", block.Get("source.media_type"), "image/jpeg image/png image/gif image/webp"),
		)
	case "thinking":
		signature := block.Get("signature").Str
		return firstError(
			fields("type thinking signature", ""),
			unless(signature == seal(block.Get("thinking").Str) || in.wasWrittenOut(signature), "Invalid `signature` in `thinking` block"),
		)
	case "redacted_thinking":
		return firstError(fields("type data", ""), unless(in.wasWrittenOut(block.Get("data").Str), "Invalid `data` in `redacted_thinking` block"))
	case "tool_use":
		return firstError(
			fields("type id name input", "cache_control caller"),
			unless(isIdentifier(block.Get("id").Str), "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"),
			unless(block.Get("name").Str != "", "tool_use.name: String should have at least 1 character"),
			unless(block.Get("input").IsObject(), "tool_use.input: Input should be a valid dictionary"),
		)
	case "tool_result":
		content := block.Get("content")
		return firstError(
			fields("type tool_use_id", "content is_error cache_control"),
			checkBlocks(in, path+".content", content, "text image document search_result tool_reference"),
			unless(!block.Get("is_error").Bool() || content.Str != "" || len(elements(content)) > 0, "content cannot be empty if `is_error` is true"),
		)
	}
	return nil
}

// checkToolResults wants each call answered at the very start of the next user
// turn. Consecutive messages of one role are one turn.
func checkToolResults(turns []gjson.Result) error {
	var seen, unanswered []string
	asked, previousRole := 0, ""
	missing := func() error {
		return refuse("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s. "+
			"Each `tool_use` block must have a corresponding `tool_result` block in the next message.", asked, strings.Join(unanswered, ", "))
	}
	for i, turn := range turns {
		role := turn.Get("role").Str
		if role == RoleAssistant && previousRole != role && len(unanswered) > 0 {
			return missing()
		}
		previousRole = role
		// Array makes one block, without a type, of a string.
		for j, block := range turn.Get("content").Array() {
			switch kind, id := block.Get("type").Str, block.Get("id").Str; {
			case kind == "tool_use" && slices.Contains(seen, id):
				return refuse("messages.%d.content.%d: `tool_use` ids must be unique", i, j)
			case kind == "tool_use":
				seen, unanswered, asked = append(seen, id), append(unanswered, id), i
			case kind == "tool_result":
				id = block.Get("tool_use_id").Str
				at := slices.Index(unanswered, id)
				if at < 0 {
					return refuse("messages.%d.content.%d: unexpected `tool_use_id` found in `tool_result` blocks: %s. "+
						"Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", i, j, id)
				}
				unanswered = slices.Delete(unanswered, at, at+1)
			case role != RoleAssistant && len(unanswered) > 0:
				return missing()
			}
		}
	}
	if len(unanswered) > 0 {
		return missing()
	}
	return nil
}

// checkThinkingKept looks at the model's last turn only; older thinking may be dropped.
func (d messages) checkThinkingKept(in Incoming) error {
	if in.Body.Get("thinking.type").Str == "disabled" || bindsThinking(in.Body) {
		return nil
	}
	for i, turn := range slices.Backward(elements(in.Body.Get("messages"))) {
		if turn.Get("role").Str != RoleAssistant {
			continue
		}
		first, callID := turn.Get("content.0.type").Str, turn.Get(`content.#(type=="tool_use").id`).Str
		if in.followedReasoning(d, callID) && !among(first, "thinking redacted_thinking") {
			return refuse("messages.%d.content.0.type: Expected `thinking` or `redacted_thinking`, but found `%s`. "+
				"When `thinking` is enabled, a final `assistant` message must start with a thinking block.", i, first)
		}
		break
	}
	return nil
}
