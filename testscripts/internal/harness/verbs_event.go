package harness

import (
	"strings"

	"github.com/subagentd/subagentd/testscripts/internal/match"
)

func eventVerbs() verbs {
	return verbs{
		"message": {usage: "PATTERN", min: 1, max: 1, run: (*script).message, not: (*script).notMessage},
		"event":   {usage: "NAME [PATTERN]", min: 1, max: 2, run: (*script).event, not: (*script).notEvent},
		"events":  {usage: "NAME PATTERN…", min: 2, max: many, run: (*script).events},
		"wire":    {usage: "PATTERN…", min: 1, max: many, run: (*script).wire},
		"asked":   {usage: "NAME METHOD [PATTERN]", min: 2, max: 3, run: (*script).asked, not: (*script).notAsked},
		"answer":  {usage: "NAME RESULT | -error NAME MESSAGE", min: 2, max: 3, run: (*script).answer},
	}
}

func (s *script) messageLike(pattern string) func(*line) bool {
	accepts := s.filter(pattern)
	return func(l *line) bool { return accepts(l.fields) }
}

func (s *script) message(args []string) {
	s.require(s.take("a message like "+args[0], s.messageLike(args[0])).fields, args[0])
}

func (s *script) notMessage(args []string) { s.ruleOut(s.messageLike(args[0])) }

func (s *script) eventLike(name string, patterns []string) func(*line) bool {
	accepts := s.filter(patterns...)
	return func(l *line) bool {
		method := l.fields["method"]
		kind, _ := match.Lookup(l.fields, "params.type")
		return !l.has("id") && (method == name || method == "run/event" && kind == name) && accepts(l.fields["params"])
	}
}

func (s *script) event(args []string) {
	l := s.take("the event "+strings.Join(args, " "), s.eventLike(args[0], args[1:]))
	s.require(l.fields["params"], args[1:]...)
}

func (s *script) notEvent(args []string) { s.ruleOut(s.eventLike(args[0], args[1:])) }

func (s *script) events(args []string) {
	matches, all := s.eventLike(args[0], nil), []any{}
	for _, l := range s.sidecar().wire() {
		if matches(l) {
			all = append(all, l.fields["params"])
		}
	}
	s.require(all, args[1:]...)
}

func (s *script) wire(args []string) {
	all := []any{}
	for _, l := range s.sidecar().wire() {
		if !l.sent && !l.isBarrier() {
			all = append(all, l.fields)
		}
	}
	s.require(all, args...)
}

func (s *script) requestLike(method string, patterns []string) func(*line) bool {
	accepts := s.filter(patterns...)
	return func(l *line) bool { return l.has("id") && l.fields["method"] == method && accepts(l.fields["params"]) }
}

func (s *script) asked(args []string) {
	l := s.take("the request "+strings.Join(args[1:], " "), s.requestLike(args[1], args[2:]))
	id := match.Encode(l.fields["id"])
	s.sidecar().asked[args[0]] = id
	s.Setenv("ASKED_ID", id)
	s.require(l.fields["params"], args[2:]...)
}

func (s *script) notAsked(args []string) { s.ruleOut(s.requestLike(args[1], args[2:])) }

func (s *script) answer(args []string) {
	var name, outcome string
	switch {
	case len(args) == 2:
		name, outcome = args[0], `"result":`+s.json(args[1])
	case args[0] == "-error":
		name, outcome = args[1], `"error":{"code":-32000,"message":`+match.Encode(args[2])+`}`
	default:
		s.Fatalf("usage: answer NAME RESULT | -error NAME MESSAGE")
	}
	id, ok := s.sidecar().asked[name]
	if !ok {
		s.Fatalf("no request is named %s; use asked first", name)
	}
	s.write(`{"jsonrpc":"2.0","id":` + id + `,` + outcome + "}\n")
}
