package fakemodel

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// issued remembers enough of past replies to tell whether reasoning came back intact.
type issued struct {
	mu sync.Mutex // guards the fields below
	// reasoned says, of each tool call, whether reasoning preceded it.
	reasoned map[issuedCall]bool
	// raw holds the replies that a test wrote out, with signatures of its own.
	raw []string
	// prefixes holds, for a model that binds its thinking, what came before each block, by its text.
	prefixes map[string]string
}

type issuedCall struct{ api, model, id string }

func (s *issued) remember(request *Request, reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reply.Raw != nil {
		s.raw = append(s.raw, string(reply.Raw))
	}
	if s.reasoned == nil {
		s.reasoned, s.prefixes = map[issuedCall]bool{}, map[string]string{}
	}
	if body := gjson.ParseBytes(request.Body); reply.Thinking != "" && bindsThinking(body) {
		s.prefixes[reply.Thinking] = prefixOf(body, len(elements(body.Get("messages"))))
	}
	for _, call := range reply.withDefaults(request.Seq).Calls {
		s.reasoned[issuedCall{request.API, request.Model, call.ID}] = reply.Thinking != ""
	}
}

// followedReasoning reports whether the request's own model reasoned before it made this call.
func (in Incoming) followedReasoning(dialect Dialect, callID string) bool {
	in.issued.mu.Lock()
	defer in.issued.mu.Unlock()
	return in.issued.reasoned[issuedCall{dialect.API(), in.Body.Get("model").Str, callID}]
}

// wasWrittenOut reports whether a raw reply held this signature.
func (in Incoming) wasWrittenOut(signature string) bool {
	in.issued.mu.Lock()
	defer in.issued.mu.Unlock()
	return signature != "" && slices.ContainsFunc(in.issued.raw, func(body string) bool {
		return strings.Contains(body, `"`+signature+`"`)
	})
}

// seal stands in for a signature and for encrypted reasoning. It holds the
// text, so it stays valid when a stored session meets another server.
func seal(thinking string) string {
	return base64.StdEncoding.EncodeToString([]byte("sealed<" + thinking + ">"))
}

func unseal(sealed string) (thinking string, ok bool) {
	plain, err := base64.StdEncoding.DecodeString(sealed)
	thinking = strings.TrimSuffix(strings.TrimPrefix(string(plain), "sealed<"), ">")
	if err != nil || seal(thinking) != sealed {
		return "", false
	}
	return thinking, true
}
