package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/subagentd/subagentd/testscripts/internal/fakemodel"
	"github.com/subagentd/subagentd/testscripts/internal/match"
)

// modelState is a script's fake model, and what the script has taken from it.
type modelState struct {
	server  fakemodel.Server
	taken   []takenRequest
	rules   []fakemodel.Responder // newest first
	excused []int                 // indexes of the rejections that the script expected
}

type takenRequest struct {
	*fakemodel.Exchange
	key string
}

// neutral gives a request as patterns see it.
func neutral(request *fakemodel.Request) any {
	data, err := json.Marshal(request)
	if err != nil {
		return err.Error()
	}
	value, err := match.Decode(data)
	if err != nil {
		return err.Error()
	}
	return value
}

// selector reads a KEY: a pattern, or a text in the conversation.
func (s *script) selector(key string) func(*fakemodel.Request) bool {
	if strings.HasPrefix(key, `{"`) {
		accepts := s.filter(key)
		return func(r *fakemodel.Request) bool { return accepts(neutral(r)) }
	}
	text := s.expand(key)
	return func(r *fakemodel.Request) bool { return r.Contains(text) }
}

// takeRequest awaits a request that no verb has taken, and files it under key.
func (s *script) takeRequest(key string, matches func(*fakemodel.Request) bool) *fakemodel.Exchange {
	var e *fakemodel.Exchange
	s.until(fmt.Sprintf("a model request for %q", key), func() bool {
		e = s.model.server.Take(matches)
		return e != nil
	})
	s.model.taken = append(s.model.taken, takenRequest{e, key})
	return e
}

// heldRequest is the oldest open request under key, or else the next to arrive.
func (s *script) heldRequest(key string) *fakemodel.Exchange {
	for _, t := range s.model.taken {
		if t.key == key && !t.Answered() && !t.Closed() {
			return t.Exchange
		}
	}
	return s.takeRequest(key, s.selector(key))
}

func (m *modelState) faults() []string {
	var faults []string
	for i, reason := range m.server.Rejections() {
		if !slices.Contains(m.excused, i) {
			faults = append(faults, "the fake model rejected a request: "+reason)
		}
	}
	return faults
}

func (m *modelState) report() string {
	var out strings.Builder
	exchanges := m.server.Exchanges()
	fmt.Fprintf(&out, "%d model requests\n", len(exchanges))
	for _, e := range exchanges[max(0, len(exchanges)-50):] {
		state := "unanswered"
		if e.Answered() {
			state = "answered"
		}
		r := e.Request
		fmt.Fprintf(&out, "%d %s %s, %d messages, last from %s: %q\n", r.Seq, r.API, state, len(r.Messages), r.Last.Role, match.Clip(r.Last.Text, 300))
	}
	return out.String()
}
