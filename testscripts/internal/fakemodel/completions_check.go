package fakemodel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	chatFields = `audio frequency_penalty function_call functions logit_bias logprobs max_completion_tokens max_tokens
		metadata modalities n parallel_tool_calls prediction presence_penalty prompt_cache_key prompt_cache_options
		prompt_cache_retention reasoning_effort response_format safety_identifier seed service_tier stop store stream
		stream_options temperature tool_choice tools top_logprobs top_p user verbosity web_search_options`
	// compatibleFields are taken by other vendors' servers, and refused for OpenAI's own models.
	compatibleFields = " cache_control chat_template_kwargs enable_thinking provider reasoning thinking usage"
	maxChatTools     = 128
)

func (d completions) Check(in Incoming) error {
	in.Rules.Keyless = true
	body, model, known := in.Body, in.Body.Get("model").Str, chatFields
	if !isOpenAIModel(model) {
		known += compatibleFields
	}
	err := firstError(
		checkBearer(in),
		openAIFields("", body, "model messages", known),
		openAINotEmpty("messages", body.Get("messages")),
		openAIChoice("reasoning_effort", body.Get("reasoning_effort"), openAIEfforts),
		openAIMinimum("max_tokens", body.Get("max_tokens"), 1),
		openAIMinimum("max_completion_tokens", body.Get("max_completion_tokens"), 1),
		checkChatTools(body),
	)
	switch {
	case err != nil:
		return err
	case model == "":
		return refuse("You must provide a model parameter.")
	case isOpenAIModel(model) && !hasAnyPrefix(model, "gpt-3", "gpt-4") && body.Get("max_tokens").Exists():
		return refuse("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	}
	return firstError(d.checkHistory(in), checkChatFamily(body))
}

func isOpenAIModel(model string) bool {
	return hasAnyPrefix(model, "gpt-3", "gpt-4", "gpt-5", "o1", "o3", "o4")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func checkChatTools(body gjson.Result) error {
	tools := elements(body.Get("tools"))
	for _, name := range []string{"tool_choice", "parallel_tool_calls"} {
		if len(tools) == 0 && body.Get(name).Type != gjson.Null {
			return refuse("Invalid value for '%s': '%[1]s' is only allowed when 'tools' are specified.", name)
		}
	}
	if len(tools) > maxChatTools {
		return refuse("Invalid 'tools': array too long. Expected an array with maximum length %d.", maxChatTools)
	}
	for i, tool := range tools {
		path := fmt.Sprintf("tools[%d].", i)
		err := firstError(
			openAIFields(path, tool, "type function", "cache_control"),
			openAIFields(path+"function.", tool.Get("function"), "name", "description parameters strict"),
			openAIFunction(path+"function.", tool.Get("function")),
		)
		if err != nil {
			return err
		}
	}
	return openAINotEmpty("tools", body.Get("tools"))
}

func (d completions) checkHistory(in Incoming) error {
	var unanswered []string
	var lastTurn gjson.Result
	for i, message := range elements(in.Body.Get("messages")) {
		if err := checkChatMessage(fmt.Sprintf("messages[%d].", i), message); err != nil {
			return err
		}
		role := message.Get("role").Str
		if role == RoleTool {
			at := slices.Index(unanswered, message.Get("tool_call_id").Str)
			if at < 0 {
				return refuse("Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
			}
			unanswered = slices.Delete(unanswered, at, at+1)
			continue
		}
		if len(unanswered) > 0 {
			break
		}
		if role == RoleAssistant {
			lastTurn = message
		}
		for _, call := range elements(message.Get("tool_calls")) {
			unanswered = append(unanswered, call.Get("id").Str)
		}
	}
	if len(unanswered) > 0 {
		return refuse("An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "+
			"The following tool_call_ids did not have response messages: %s", strings.Join(unanswered, ", "))
	}
	// The servers that send reasoning_content want it back while tools are in use.
	if in.followedReasoning(d, lastTurn.Get("tool_calls.0.id").Str) && lastTurn.Get("reasoning_content").Str == "" {
		return refuse("Missing `reasoning_content` field in the assistant message with tool calls.")
	}
	return nil
}

func checkChatMessage(path string, message gjson.Result) error {
	required, optional, parts := "role content", "name", "text"
	switch message.Get("role").Str {
	case RoleUser:
		parts = "text image_url input_audio file"
	case RoleTool:
		required += " tool_call_id"
	case RoleAssistant:
		optional, parts = "name content refusal audio tool_calls reasoning reasoning_content reasoning_details", "text refusal"
		if message.Get("tool_calls").IsArray() {
			required = "role"
		}
	}
	errs := []error{
		openAIChoice(path+"role", message.Get("role"), "system developer user assistant tool"),
		openAIFields(path, message, required, optional),
		openAINotEmpty(path+"content", message.Get("content")),
		openAINotEmpty(path+"tool_calls", message.Get("tool_calls")),
	}
	for i, part := range elements(message.Get("content")) {
		at, kind := fmt.Sprintf("%scontent[%d].", path, i), part.Get("type")
		errs = append(errs, openAIChoice(at+"type", kind, parts), openAIFields(at, part, "type "+kind.Str, "cache_control"))
	}
	for i, call := range elements(message.Get("tool_calls")) {
		at := fmt.Sprintf("%stool_calls[%d].", path, i)
		errs = append(errs,
			openAIFields(at, call, "id type function", "index extra_content"),
			openAIFields(at+"function.", call.Get("function"), "name arguments", ""),
			openAIToolName(at+"function.name", call.Get("function.name").Str),
		)
	}
	return firstError(errs...)
}
