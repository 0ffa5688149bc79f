package fakemodel

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// This file holds what OpenAI's two APIs share.

const (
	openAIEfforts     = "none minimal low medium high xhigh max"
	openAIMaxToolName = 64
)

type openAIErrorEnvelope struct {
	Error openAIError `json:"error"`
}

type openAIError struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    *string `json:"code"`
}

func openAIErrorBody(status int, message string) openAIErrorEnvelope {
	fault := openAIError{Message: message, Type: "invalid_request_error"}
	switch {
	case status == http.StatusUnauthorized:
		fault.Code = new("invalid_api_key")
	case status == http.StatusTooManyRequests:
		fault.Type, fault.Code = "rate_limit_error", new("rate_limit_exceeded")
	case status >= http.StatusInternalServerError:
		fault.Type = "server_error"
	}
	return openAIErrorEnvelope{fault}
}

func overflowError(message, param string) openAIError {
	return openAIError{Message: message, Type: "invalid_request_error", Param: &param, Code: new("context_length_exceeded")}
}

func checkBearer(in Incoming) error {
	const missing = "You didn't provide an API key. You need to provide your API key in an Authorization header using Bearer auth."
	header := in.Header.Get("Authorization")
	key, isBearer := strings.CutPrefix(header, "Bearer ")
	if header != "" && !isBearer {
		return &Refusal{Status: http.StatusUnauthorized, Message: missing}
	}
	return in.Rules.checkKey(key, missing, "Incorrect API key provided.")
}

// openAIFields checks an object's keys. Its path is empty, or ends in a dot.
func openAIFields(path string, object gjson.Result, required, optional string) error {
	if name, found := missingField(object, required); found {
		return refuse("Missing required parameter: '%s%s'.", path, name)
	}
	if name, found := unknownField(object, required+" "+optional); found {
		return refuse("Unknown parameter: '%s%s'.", path, name)
	}
	return nil
}

func openAIChoice(path string, value gjson.Result, choices string) error {
	if value.Type != gjson.Null && !among(value.Str, choices) {
		return refuse("Invalid value for '%s': %s. Supported values are: %s.", path, value.Raw, choices)
	}
	return nil
}

func openAIMinimum(path string, value gjson.Result, minimum int64) error {
	if value.Type != gjson.Null && value.Int() < minimum {
		return refuse("Invalid '%s': integer below minimum value. Expected a value >= %d, but got %s instead.", path, minimum, value.Raw)
	}
	return nil
}

func openAINotEmpty(path string, list gjson.Result) error {
	if list.IsArray() && len(list.Array()) == 0 {
		return refuse("Invalid '%s': empty array. Expected an array with minimum length 1.", path)
	}
	return nil
}

func openAIToolName(path, name string) error {
	switch {
	case !isIdentifier(name):
		return refuse("Invalid '%s': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.", path)
	case len(name) > openAIMaxToolName:
		return refuse("Invalid '%s': string too long. Expected a string with maximum length %d.", path, openAIMaxToolName)
	}
	return nil
}

func openAIFunction(path string, function gjson.Result) error {
	name, schema := function.Get("name").Str, function.Get("parameters")
	if err := openAIToolName(path+"name", name); err != nil || schema.Type == gjson.Null {
		return err
	}
	if schema.Get("type").Str != "object" {
		return refuse(`Invalid schema for function '%s': schema must be a JSON Schema of 'type: "object"'.`, name)
	}
	if !function.Get("strict").Bool() {
		return nil
	}
	if schema.Get("additionalProperties").Type != gjson.False {
		return refuse("Invalid schema for function '%s': 'additionalProperties' is required to be supplied and to be false.", name)
	}
	for property := range schema.Get("properties").Map() {
		if !slices.ContainsFunc(schema.Get("required").Array(), func(r gjson.Result) bool { return r.Str == property }) {
			return refuse("Invalid schema for function '%s': 'required' must include every key in properties. Missing '%s'.", name, property)
		}
	}
	return nil
}
