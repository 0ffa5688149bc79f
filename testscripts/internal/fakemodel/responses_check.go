package fakemodel

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	responseFields = `background client_metadata context_management conversation include instructions max_output_tokens
		max_tool_calls metadata moderation parallel_tool_calls previous_response_id prompt prompt_cache_key
		prompt_cache_options prompt_cache_retention reasoning safety_identifier service_tier store stream stream_options
		temperature text tool_choice tools top_logprobs top_p truncation user`
	minResponseTokens = 16
	maxCacheKey       = 64
)

func (d responses) Check(in Incoming) error {
	body := in.Body
	errs := []error{
		checkBearer(in),
		openAIFields("", body, "model input", responseFields),
		openAINotEmpty("input", body.Get("input")),
		openAIMinimum("max_output_tokens", body.Get("max_output_tokens"), minResponseTokens),
		openAIChoice("reasoning.effort", body.Get("reasoning.effort"), openAIEfforts),
		openAIChoice("reasoning.summary", body.Get("reasoning.summary"), "auto concise detailed"),
	}
	if len(body.Get("prompt_cache_key").Str) > maxCacheKey {
		errs = append(errs, refuse("Invalid 'prompt_cache_key': string too long. Expected a string with maximum length %d.", maxCacheKey))
	}
	if id := body.Get("previous_response_id").Str; id != "" {
		errs = append(errs, refuse("Previous response with id '%s' not found.", id))
	}
	for i, tool := range elements(body.Get("tools")) {
		path := fmt.Sprintf("tools[%d].", i)
		if kind := tool.Get("type").Str; kind == "function" || kind == "" {
			errs = append(errs,
				openAIFields(path, tool, "type name", "description parameters strict defer_loading output_schema"),
				openAIFunction(path, tool),
			)
		}
	}
	items := elements(body.Get("input"))
	for i, item := range items {
		errs = append(errs, checkResponseItem(fmt.Sprintf("input[%d].", i), item))
	}
	return firstError(append(errs, checkCallOutputs(items), checkReasoningItems(in, items), d.checkReasoningKept(in, items))...)
}

func checkResponseItem(path string, item gjson.Result) error {
	switch itemType(item) {
	case "message":
		parts := "input_text input_image input_file"
		if item.Get("role").Str == RoleAssistant {
			parts = "output_text refusal"
		}
		return firstError(
			openAIChoice(path+"role", item.Get("role"), "system developer user assistant"),
			openAIFields(path, item, "role content", "type id status phase"),
			checkItemID(path, item, "msg"),
			checkResponseParts(path+"content", item.Get("content"), parts),
		)
	case "reasoning":
		return firstError(openAIFields(path, item, "type summary", "id status content encrypted_content"), checkItemID(path, item, "rs"))
	case "function_call":
		return firstError(
			openAIFields(path, item, "type call_id name arguments", "id status namespace"),
			checkItemID(path, item, "fc"),
			openAIToolName(path+"name", item.Get("name").Str),
		)
	case "function_call_output":
		return firstError(
			openAIFields(path, item, "type call_id output", "id status name namespace"),
			checkResponseParts(path+"output", item.Get("output"), "input_text input_image input_file"),
		)
	}
	return openAIChoice(path+"type", item.Get("type"),
		"compaction custom_tool_call custom_tool_call_output tool_search_call tool_search_output web_search_call")
}

func checkItemID(path string, item gjson.Result, prefix string) error {
	if id := item.Get("id"); id.Type != gjson.Null && !strings.HasPrefix(id.Str, prefix) {
		return refuse("Invalid '%sid': '%s'. Expected an ID that begins with '%s'.", path, id.Str, prefix)
	}
	return nil
}

func checkResponseParts(path string, content gjson.Result, kinds string) error {
	var errs []error
	for i, part := range elements(content) {
		at, kind := fmt.Sprintf("%s[%d].", path, i), part.Get("type")
		errs = append(errs, openAIChoice(at+"type", kind, kinds))
		if strings.HasSuffix(kind.Str, "_text") {
			errs = append(errs, openAIFields(at, part, "type text", "annotations logprobs"))
		}
	}
	return firstError(errs...)
}

func checkCallOutputs(items []gjson.Result) error {
	var unanswered []string
	for _, item := range items {
		switch id := item.Get("call_id").Str; itemType(item) {
		case "function_call", "custom_tool_call":
			unanswered = append(unanswered, id)
		case "function_call_output", "custom_tool_call_output":
			at := slices.Index(unanswered, id)
			if at < 0 {
				return refuse("No tool call found for function call output with call_id %s.", id)
			}
			unanswered = slices.Delete(unanswered, at, at+1)
		}
	}
	if len(unanswered) > 0 {
		return refuse("No tool output found for function call %s.", unanswered[0])
	}
	return nil
}

func isStateless(body gjson.Result) bool { return body.Get("store").Type == gjson.False }

func isModelItem(item gjson.Result) bool {
	return item.Get("role").Str == RoleAssistant || itemType(item) == "reasoning" || strings.HasSuffix(itemType(item), "_call")
}

func checkReasoningItems(in Incoming, items []gjson.Result) error {
	for i, item := range items {
		if itemType(item) != "reasoning" {
			continue
		}
		id, encrypted := item.Get("id").Str, item.Get("encrypted_content").Str
		_, sealed := unseal(encrypted)
		switch {
		case encrypted == "" && id != "" && isStateless(in.Body):
			return &Refusal{Status: http.StatusNotFound, Message: fmt.Sprintf(
				"Item with id '%s' not found. Items are not persisted when `store` is set to false.", id)}
		case encrypted != "" && !sealed && !in.wasWrittenOut(encrypted):
			return refuse("The encrypted content for item %s could not be verified.", id)
		case i+1 == len(items) || !isModelItem(items[i+1]):
			return refuse("Item '%s' of type 'reasoning' was provided without its required following item.", id)
		}
	}
	return nil
}

// checkReasoningKept looks at the model's last turn. The real API notices the
// loss only by the call's item id; this one does whenever the item could have been sent.
func (d responses) checkReasoningKept(in Incoming, items []gjson.Result) error {
	var call gjson.Result
	inTurn := false
	for _, item := range slices.Backward(items) {
		if inTurn && !isModelItem(item) {
			break
		}
		inTurn = isModelItem(item)
		switch itemType(item) {
		case "reasoning":
			return nil
		case "function_call":
			call = item
		}
	}
	replayable := !isStateless(in.Body) || wantsEncryptedReasoning(in.Body)
	if id := call.Get("call_id").Str; in.followedReasoning(d, id) && (replayable || call.Get("id").Exists()) {
		return refuse("Item '%s' of type 'function_call' was provided without its required 'reasoning' item.", id)
	}
	return nil
}
