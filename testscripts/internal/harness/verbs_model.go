package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/testscripts/internal/fakemodel"
	"github.com/subagentd/subagentd/testscripts/internal/match"
)

func modelVerbs() verbs {
	subverbs := verbs{
		"await":     {usage: "[-as NAME] KEY [PATTERN…]", min: 1, max: many, run: (*script).modelAwait, not: (*script).modelNotAwait},
		"reply":     {usage: "KEY REPLY…", min: 1, max: many, run: (*script).modelReply},
		"tool":      {usage: "KEY TOOL INPUT [PATTERN…]", min: 3, max: many, run: (*script).modelTool},
		"auto":      {usage: "[-match KEY] REPLY… | off", min: 1, max: many, run: (*script).modelAuto},
		"held":      {usage: "N", min: 1, max: 1, run: (*script).modelHeld},
		"closed":    {usage: "KEY", min: 1, max: 1, run: (*script).modelClosed},
		"count":     {usage: "N", min: 1, max: 1, run: (*script).modelCount},
		"peak":      {usage: "N", min: 1, max: 1, run: (*script).modelPeak},
		"requests":  {usage: "PATTERN…", min: 1, max: many, run: (*script).modelRequests},
		"usage":     {usage: "PATTERN…", min: 1, max: many, run: (*script).modelUsage},
		"rejected":  {usage: "TEXT", min: 1, max: 1, run: (*script).modelRejected},
		"rules":     {usage: "[-window TOKENS] [-key KEY] [-keyless]", max: many, run: (*script).modelRules},
		"overflows": {usage: "N", min: 1, max: 1, run: (*script).modelOverflows},
	}
	dispatch := func(negated bool) func(*script, []string) {
		return func(s *script, args []string) {
			v, ok := subverbs[args[0]]
			if !ok {
				s.Fatalf("unknown verb: model %s", args[0])
			}
			v.invoke(s, "model "+args[0], negated, args[1:])
		}
	}
	return verbs{"model": {usage: "VERB [ARG…]", min: 1, max: many, run: dispatch(false), not: dispatch(true)}}
}

func (s *script) modelAwait(args []string) {
	name, args := s.option(args, "-as", args[0])
	if len(args) == 0 {
		s.Fatalf("model await needs a KEY")
	}
	s.require(neutral(s.takeRequest(name, s.selector(args[0])).Request), args[1:]...)
}

func (s *script) modelNotAwait(args []string) {
	if len(args) > 1 {
		s.Fatalf("usage: ! model await KEY")
	}
	s.barrier()
	if e := s.model.server.Take(s.selector(args[0])); e != nil {
		s.Fatalf("unexpected model request %d: %q", e.Request.Seq, match.Clip(e.Request.Last.Text, 300))
	}
}

func (s *script) modelReply(args []string) {
	respond := s.responder(args[1:])
	e := s.heldRequest(args[0])
	s.Check(e.Reply(*respond(e.Request)))
}

func (s *script) modelTool(args []string) {
	respond := s.responder([]string{"-call", args[1], args[2]})
	e := s.heldRequest(args[0])
	reply, id := respond(e.Request), fmt.Sprintf("call_%d_0", e.Request.Seq)
	reply.Calls[0].ID = id
	s.Check(e.Reply(*reply))

	isResult := func(m fakemodel.Message) bool { return m.Role == fakemodel.RoleTool && m.CallID == id }
	next := s.takeRequest(args[0], func(r *fakemodel.Request) bool { return slices.ContainsFunc(r.Messages, isResult) })
	messages := next.Request.Messages
	s.require(messages[slices.IndexFunc(messages, isResult)].Text, args[3:]...)
}

func (s *script) modelAuto(args []string) {
	var rules []fakemodel.Responder
	if !slices.Equal(args, []string{"off"}) {
		key, args := s.option(args, "-match", "")
		matches, respond := s.selector(key), s.responder(args)
		rules = append(rules, func(r *fakemodel.Request) *fakemodel.Reply {
			if !matches(r) {
				return nil
			}
			return respond(r)
		})
		rules = append(rules, s.model.rules...)
	}
	s.model.rules = rules
	s.model.server.Auto(func(r *fakemodel.Request) *fakemodel.Reply {
		for _, rule := range rules {
			if reply := rule(r); reply != nil {
				return reply
			}
		}
		return nil
	})
}

// awaitCount looks again after a round trip, to catch a count on its way past the one wanted.
func (s *script) awaitCount(what, arg string, count func(fakemodel.Stats) int) {
	want := s.integer(arg)
	current := func() int { return count(s.model.server.Stats()) }
	if s.poll(func() bool { return current() == want }) {
		s.barrier()
	}
	if got := current(); got != want {
		s.Fatalf("%s: got %d, want %d", what, got, want)
	}
}

func (s *script) modelHeld(args []string) {
	s.awaitCount("model requests held", args[0], func(stats fakemodel.Stats) int { return stats.Held })
}

func (s *script) modelCount(args []string) {
	s.awaitCount("model requests", args[0], func(stats fakemodel.Stats) int { return stats.Requests })
}

func (s *script) modelPeak(args []string) {
	if got := s.model.server.Stats().Peak; got != s.integer(args[0]) {
		s.Fatalf("most model requests held at once: got %d, want %s", got, args[0])
	}
}

func (s *script) modelClosed(args []string) {
	var e *fakemodel.Exchange
	for _, t := range s.model.taken {
		if t.key == args[0] {
			e = t.Exchange
		}
	}
	if e == nil {
		e = s.takeRequest(args[0], s.selector(args[0]))
	}
	s.until(fmt.Sprintf("the sidecar to close model request %d", e.Request.Seq), e.Closed)
}

func (s *script) modelRequests(args []string) {
	all := []any{}
	for _, e := range s.model.server.Exchanges() {
		all = append(all, neutral(e.Request))
	}
	s.require(all, args...)
}

func (s *script) modelUsage(args []string) {
	stats := s.model.server.Stats()
	u := stats.Usage
	total, err := match.Decode(fmt.Appendf(nil,
		`{"inputTokens":%d,"outputTokens":%d,"cacheReadTokens":%d,"cacheWriteTokens":%d,"totalTokens":%d,"turns":%d}`,
		u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Total(), stats.Turns))
	s.Check(err)
	s.require(total, args...)
}

func (s *script) modelRejected(args []string) {
	s.until("a rejection with "+args[0], func() bool {
		for i, reason := range s.model.server.Rejections() {
			if strings.Contains(reason, args[0]) && !slices.Contains(s.model.excused, i) {
				s.model.excused = append(s.model.excused, i)
				return true
			}
		}
		return false
	})
}
