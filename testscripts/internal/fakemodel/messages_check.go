package fakemodel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	messageFields = `cache_control container diagnostics inference_geo metadata output_config service_tier speed
		stop_sequences stream system temperature thinking tool_choice tools top_k top_p`
	// betaFields need an anthropic-beta header.
	betaFields = ` billing_policy compaction context_management fallback_credit_token fallbacks mcp_servers
		output_format resumption safeguards server_timeout_minutes thread`
	anthropicVersion = "2023-06-01"
	// anthropicSDKVersion is what version 2 of the vendor's Go SDK sends.
	anthropicSDKVersion  = "2026-10-21"
	anthropicMaxToolName = 128
	minThinkingBudget    = 1024
	maxCacheBreakpoints  = 4
)

func (d messages) Check(in Incoming) error {
	body, known := in.Body, messageFields
	if in.Header.Get("Anthropic-Beta") != "" {
		known += betaFields
	}
	return firstError(
		checkAnthropicHeaders(in),
		anthropicFields("", body, "model max_tokens messages", known),
		anthropicChoice("output_config.effort", body.Get("output_config.effort"), "low medium high xhigh max"),
		checkTokenBudgets(body),
		checkAnthropicTools(body),
		checkBlocks(in, "system", body.Get("system"), "text"),
		checkTurns(in),
		checkToolResults(elements(body.Get("messages"))),
		d.checkThinkingKept(in),
		checkThinkingOff(body),
		checkThinkingBound(in),
		checkCacheBreakpoints(body),
	)
}

func checkAnthropicHeaders(in Incoming) error {
	key := cmp.Or(in.Header.Get("X-Api-Key"), strings.TrimPrefix(in.Header.Get("Authorization"), "Bearer "))
	if err := in.Rules.checkKey(key, "x-api-key header is required", "invalid x-api-key"); err != nil {
		return err
	}
	switch version := in.Header.Get("Anthropic-Version"); version {
	case anthropicVersion, anthropicSDKVersion:
		return nil
	case "":
		return refuse("anthropic-version: header is required")
	default:
		return refuse("anthropic-version: %q is not a valid version", version)
	}
}

// anthropicFields checks an object's keys. Its path is empty, or ends in a dot.
func anthropicFields(path string, object gjson.Result, required, optional string) error {
	if name, found := missingField(object, required); found {
		return refuse("%s%s: Field required", path, name)
	}
	if name, found := unknownField(object, required+" "+optional); found {
		return refuse("%s%s: Extra inputs are not permitted", path, name)
	}
	return nil
}

func anthropicChoice(path string, value gjson.Result, choices string) error {
	if value.Type != gjson.Null && !among(value.Str, choices) {
		return refuse("%s: Input should be one of: %s", path, choices)
	}
	return nil
}

func checkTokenBudgets(body gjson.Result) error {
	kind, budget := body.Get("thinking.type"), body.Get("thinking.budget_tokens")
	thinks, temperature := among(kind.Str, "enabled adaptive"), body.Get("temperature")
	switch maxTokens := body.Get("max_tokens").Int(); {
	case maxTokens < 1:
		return refuse("max_tokens: Input should be greater than or equal to 1")
	case kind.Str == "enabled" && budget.Int() < minThinkingBudget:
		return refuse("thinking.enabled.budget_tokens: Input should be greater than or equal to %d", minThinkingBudget)
	case kind.Str == "enabled" && budget.Int() >= maxTokens:
		return refuse("`max_tokens` must be greater than `thinking.budget_tokens`.")
	case kind.Str != "enabled" && budget.Exists():
		return refuse("thinking.%s.budget_tokens: Extra inputs are not permitted", kind.Str)
	case thinks && temperature.Exists() && temperature.Float() != 1:
		return refuse("`temperature` may only be set to 1 when thinking is enabled.")
	case thinks && among(body.Get("tool_choice.type").Str, "any tool"):
		return refuse("Thinking may not be enabled when tool_choice forces tool use.")
	}
	return anthropicChoice("thinking.type", kind, "enabled disabled adaptive between_tools")
}

func checkAnthropicTools(body gjson.Result) error {
	var names []string
	for i, tool := range elements(body.Get("tools")) {
		name, path := tool.Get("name").Str, fmt.Sprintf("tools.%d.custom.", i)
		if slices.Contains(names, name) {
			return refuse("tools: Tool names must be unique.")
		}
		names = append(names, name)
		if cmp.Or(tool.Get("type").Str, "custom") != "custom" {
			continue
		}
		err := anthropicFields(path, tool, "name input_schema",
			"type description strict cache_control defer_loading eager_input_streaming allowed_callers input_examples")
		switch schema := tool.Get("input_schema"); {
		case err != nil:
			return err
		case !isIdentifier(name) || len(name) > anthropicMaxToolName:
			return refuse("%sname: String should match pattern '^[a-zA-Z0-9_-]{1,%d}$'", path, anthropicMaxToolName)
		case schema.Get("type").Str != "object":
			return refuse("%sinput_schema.type: Input should be 'object'", path)
		case slices.ContainsFunc(schema.Get("properties.@keys").Array(), isOddKey):
			return refuse("%sinput_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'", path)
		case schema.Get("oneOf").Exists() || schema.Get("allOf").Exists() || schema.Get("anyOf").Exists():
			return refuse("%sinput_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", path)
		}
	}
	if len(names) == 0 && among(body.Get("tool_choice.type").Str, "auto any tool") {
		return refuse("tool_choice may only be specified while providing tools")
	}
	return anthropicChoice("tool_choice.type", body.Get("tool_choice.type"), "auto any tool none")
}

func isOddKey(key gjson.Result) bool {
	return len(key.Str) > 64 || !isIdentifier(strings.ReplaceAll(key.Str, ".", "_"))
}

func checkCacheBreakpoints(body gjson.Result) error {
	holders := slices.Concat([]gjson.Result{body}, elements(body.Get("tools")), elements(body.Get("system")))
	for _, turn := range elements(body.Get("messages")) {
		for _, block := range elements(turn.Get("content")) {
			holders = append(append(holders, block), elements(block.Get("content"))...)
		}
	}
	count := 0
	for _, holder := range holders {
		if control := holder.Get("cache_control"); control.Type != gjson.Null {
			if count++; control.Get("type").Str != "ephemeral" {
				return refuse("cache_control.type: Input should be 'ephemeral'")
			}
		}
	}
	if count > maxCacheBreakpoints {
		return refuse("A maximum of %d blocks with cache_control may be provided. Found %d.", maxCacheBreakpoints, count)
	}
	return nil
}
