package fakemodel

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The sidecar never sends a bad request, so no transcript can show that these checks bite.

// second is each API's correct request after a turn of reasoning and one tool call.
func second() map[string]string {
	return map[string]string{
		"chat/completions": `{"model":"m","stream":true,"max_tokens":99,
			"tools":[{"type":"function","function":{"name":"read","parameters":{"type":"object"}}}],
			"messages":[{"role":"user","content":"hi"},
			{"role":"assistant","reasoning_content":"hmm","tool_calls":[{"id":"c1","type":"function","function":{"name":"ls","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"c1","content":"a.txt"}]}`,
		"responses": `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":99,
			"tools":[{"type":"function","name":"read","parameters":{"type":"object"}}],
			"input":[{"role":"user","content":[{"type":"input_text","text":"hi"}]},
			{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + seal("hmm") + `"},
			{"type":"function_call","call_id":"c1","name":"ls","arguments":"{}"},
			{"type":"function_call_output","call_id":"c1","output":"a.txt"}]}`,
		"messages": `{"model":"m","stream":true,"max_tokens":2000,"thinking":{"type":"enabled","budget_tokens":1024},
			"system":[{"type":"text","text":"be brief"}],"tools":[{"name":"read","input_schema":{"type":"object"}}],
			"messages":[{"role":"user","content":"hi"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"hmm","signature":"` + seal("hmm") + `"},
			{"type":"tool_use","id":"c1","name":"ls","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"a.txt"}]}]}`,
	}
}

func post(t *testing.T, s *Server, path, body, withoutHeader string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer made-up")
	r.Header.Set("Anthropic-Version", anthropicVersion)
	r.Header.Del(withoutHeader)
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// primed is a server that has accepted the correct request, and issued its call after reasoning.
func primed(t *testing.T, path string) *Server {
	s := &Server{}
	s.Auto(func(*Request) *Reply {
		return &Reply{Thinking: "hmm", Calls: []Call{{ID: "c1", Name: "ls", Input: "{}"}}}
	})
	for range 2 {
		if w := post(t, s, path, second()[path], ""); w.Code != http.StatusOK {
			t.Fatalf("the correct request got %d: %s", w.Code, w.Body)
		}
	}
	return s
}

func TestEveryAPIHasTheSameNeutralForm(t *testing.T) {
	const want = `[{"role":"user","text":"hi"},` +
		`{"role":"assistant","text":"","thinking":"hmm","calls":[{"id":"c1","name":"ls","input":{}}]},` +
		`{"role":"tool","text":"a.txt","callId":"c1"}]`
	for path := range second() {
		if got := string(encode(primed(t, path).Exchanges()[0].Request.Messages)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
}

func TestOneFaultIsRefused(t *testing.T) {
	const chat, cached = "chat/completions", `{"type":"text","text":"a","cache_control":{"type":"ephemeral"}},`
	for _, c := range []struct {
		path, old, new, withoutHeader, want string
		status                              int
	}{
		{path: chat, old: `"max_tokens"`, new: `"maxTokens"`, want: "Unknown parameter: 'maxTokens'"},
		{path: chat, old: `"m"`, new: `"gpt-5"`, want: "Use 'max_completion_tokens'"},
		{path: chat, old: `"read"`, new: `"a.b"`, want: "does not match pattern"},
		{path: chat, old: `"read"`, new: `"` + strings.Repeat("a", 65) + `"`, want: "too long"},
		{path: chat, old: `"read"`, new: `"read","strict":true`, want: "additionalProperties"},
		{path: chat, old: `"tool_call_id":"c1"`, new: `"tool_call_id":"c2"`, want: "must be a response"},
		{path: chat, old: `"tool","tool_call_id":"c1"`, new: `"user"`, want: "did not have response messages: c1"},
		{path: chat, old: `,"content":"a.txt"`, want: "messages[2].content"},
		{path: chat, old: `"reasoning_content":"hmm",`, want: "Missing `reasoning_content`"},
		{path: chat, old: `"hi"`, new: "\"\xff\"", want: "UTF-8"},

		{path: "responses", withoutHeader: "Authorization", status: 401, want: "API key"},
		{path: "responses", old: `"max_output_tokens"`, new: `"max_tokens"`, want: "Unknown parameter"},
		{path: "responses", old: `99`, new: `15`, want: "below minimum"},
		{path: "responses", old: `"read"`, new: `"a b"`, want: "does not match pattern"},
		{path: "responses", old: `"input_text"`, new: `"text"`, want: "input[0].content[0].type"},
		{path: "responses", old: `"summary":[],`, want: "input[1].summary"},
		{path: "responses", old: `"c1","output"`, new: `"c2","output"`, want: "No tool call found"},
		{path: "responses", old: `"type":"function_call_output","call_id":"c1","output"`, new: `"role":"user","content"`, want: "No tool output found"},
		{path: "responses", old: seal("hmm"), status: 404, want: "not persisted"},
		{path: "responses", old: seal("hmm"), new: "forged", want: "could not be verified"},
		{path: "responses", old: `{"type":"function_call",`, new: `{"role":"user","content":"x"},{"type":"function_call",`, want: "following item"},
		{path: "responses", old: `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + seal("hmm") + `"},`, want: "required 'reasoning' item"},

		{path: "messages", withoutHeader: "Authorization", status: 401, want: "x-api-key"},
		{path: "messages", withoutHeader: "Anthropic-Version", want: "anthropic-version"},
		{path: "messages", old: `"max_tokens":2000,`, want: "max_tokens: Field required"},
		{path: "messages", old: `"stream"`, new: `"context_management":{},"stream"`, want: "Extra inputs"},
		{path: "messages", old: `1024`, new: `1023`, want: "greater than or equal to 1024"},
		{path: "messages", old: `2000`, new: `1024`, want: "must be greater than `thinking.budget_tokens`"},
		{path: "messages", old: `"read"`, new: `"a/b"`, want: "should match pattern"},
		{path: "messages", old: `"hi"`, new: `""`, want: "non-empty content"},
		{path: "messages", old: `"be brief"`, new: `" "`, want: "non-whitespace"},
		{path: "messages", old: `"input":{}`, new: `"input":"{"`, want: "valid dictionary"},
		{path: "messages", old: `"tool_use_id":"c1"`, new: `"tool_use_id":"c2"`, want: "unexpected `tool_use_id`"},
		{path: "messages", old: `[{"type":"tool_result"`, new: `[{"type":"text","text":"x"},{"type":"tool_result"`, want: "immediately after: c1"},
		{path: "messages", old: `"thinking":"hmm"`, new: `"thinking":"edited"`, want: "Invalid `signature`"},
		{path: "messages", old: `{"type":"thinking","thinking":"hmm","signature":"` + seal("hmm") + `"},`, want: "Expected `thinking`"},
		{path: "messages", old: `"system":[`, new: `"system":[` + strings.Repeat(cached, 5), want: "Found 5"},
	} {
		t.Run(c.path+"/"+c.want, func(t *testing.T) {
			w := post(t, primed(t, c.path), c.path, strings.Replace(second()[c.path], c.old, c.new, 1), c.withoutHeader)
			if w.Code != cmp.Or(c.status, http.StatusBadRequest) || !strings.Contains(w.Body.String(), c.want) {
				t.Errorf("got %d: %s", w.Code, w.Body)
			}
		})
	}
}

func TestRules(t *testing.T) {
	for path, overflow := range map[string]string{
		"chat/completions": "context_length_exceeded", "responses": "response.failed", "messages": "prompt is too long",
	} {
		s, body := primed(t, path), second()[path]
		s.SetRules(Rules{ContextWindow: 100, Keyless: true})
		if w := post(t, s, path, body, "Authorization"); w.Code != http.StatusOK || s.Stats().Overflows != 0 {
			t.Errorf("%s: a short prompt without a key got %d: %s", path, w.Code, w.Body)
		}
		w := post(t, s, path, strings.Replace(body, "a.txt", strings.Repeat("long", 100), 1), "")
		if !strings.Contains(w.Body.String(), overflow) || s.Stats().Overflows != 1 || len(s.Rejections()) != 0 {
			t.Errorf("%s: a long prompt got %d: %s", path, w.Code, w.Body)
		}
		s.SetRules(Rules{Key: "another"})
		if w := post(t, s, path, body, ""); w.Code != http.StatusUnauthorized {
			t.Errorf("%s: a wrong key got %d", path, w.Code)
		}
	}
}
