package harness

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subagentd/subagentd/testscripts/internal/match"
)

func requestVerbs() verbs {
	return verbs{
		"call":         {usage: "METHOD [PARAMS [PATTERN…]]", min: 1, max: many, run: (*script).call},
		"fail":         {usage: "METHOD PARAMS CODE [MESSAGE [HINT]]", min: 3, max: 5, run: (*script).fail},
		"send":         {usage: "ID METHOD [PARAMS]", min: 2, max: 3, run: (*script).send},
		"expect":       {usage: "ID [PATTERN…]", min: 1, max: many, run: (*script).expect, not: (*script).notExpect},
		"expect-error": {usage: "ID CODE [MESSAGE [HINT]]", min: 2, max: 4, run: (*script).expectError},
		"raw":          {usage: "[-n] [-q] LINE | -file FILE", min: 1, max: 3, run: (*script).raw},
	}
}

func (s *script) write(text string) {
	if err := s.sidecar().write(text, s.timeout); err != nil {
		s.Fatalf("writing to the sidecar: %v", err)
	}
}

// take awaits an unread message and marks it read.
func (s *script) take(what string, matches func(*line) bool) *line {
	var found *line
	s.untilOrExit(what, func() bool {
		found = s.sidecar().unread(matches)
		return found != nil
	})
	found.read = true
	return found
}

// ruleOut fails if an unread message matches.
func (s *script) ruleOut(matches func(*line) bool) {
	s.barrier()
	if l := s.sidecar().unread(matches); l != nil {
		s.Fatalf("unexpected %s", match.Clip(l.text, 1000))
	}
}

// barrier returns once the sidecar has taken up every earlier request, and we
// have read whatever it wrote before that.
func (s *script) barrier() {
	p := s.current
	if p == nil || p.stdinClosed || p.midLine || closed(p.exited) || closed(p.drained) {
		return
	}
	if p.write(`{"id":`+barrierID+`,"method":"sidecar/health"}`+"\n", s.timeout) != nil {
		return // It is on its way out.
	}
	s.until("a sidecar/health round trip", func() bool {
		if l := p.unread(replyTo(barrierID)); l != nil {
			l.read = true
			return true
		}
		return closed(p.drained)
	})
}

// idJSON keeps a number, null or a quoted string, and quotes a bare word.
func idJSON(id string) string {
	if _, err := strconv.ParseFloat(id, 64); err == nil || id == "null" || strings.HasPrefix(id, `"`) {
		return id
	}
	return match.Encode(id)
}

func replyTo(id string) func(*line) bool {
	id = idJSON(id)
	return func(l *line) bool { return l.has("id") && !l.has("method") && match.Encode(l.fields["id"]) == id }
}

func (s *script) send(args []string) {
	text := `{"jsonrpc":"2.0",`
	if args[0] != "-" {
		text += `"id":` + idJSON(args[0]) + `,`
	}
	text += `"method":` + match.Encode(args[1])
	if len(args) > 2 {
		text += `,"params":` + s.json(args[2])
	}
	s.write(text + "}\n")
}

// request sends METHOD [PARAMS] under a new id, and returns that id with the other arguments.
func (s *script) request(args []string) []string {
	s.calls++
	id, n := []string{fmt.Sprintf("c%d", s.calls)}, min(2, len(args))
	s.send(slices.Concat(id, args[:n]))
	return slices.Concat(id, args[n:])
}

func (s *script) call(args []string) { s.expect(s.request(args)) }
func (s *script) fail(args []string) { s.expectError(s.request(args)) }

func (s *script) expect(args []string) {
	reply := s.take("the reply to "+args[0], replyTo(args[0]))
	if !reply.has("result") || reply.has("error") {
		s.Fatalf("want a result, got %s", match.Clip(reply.text, 2000))
	}
	s.require(reply.fields["result"], args[1:]...)
}

func (s *script) notExpect(args []string) {
	if len(args) > 1 {
		s.Fatalf("usage: ! expect ID")
	}
	s.ruleOut(replyTo(args[0]))
}

func (s *script) expectError(args []string) {
	reply := s.take("the reply to "+args[0], replyTo(args[0]))
	fault := reply.fields["error"]
	if code, _ := match.Lookup(fault, "data.errorCode"); code != args[1] || reply.has("result") {
		s.Fatalf("want the error %s, got %s", args[1], match.Clip(reply.text, 2000))
	}
	for i, want := range args[2:] {
		path := []string{"message", "data.hint"}[i]
		value, _ := match.Lookup(fault, path)
		if text, _ := value.(string); !strings.Contains(text, s.expand(want)) {
			s.Fatalf("want %q in the error's %s, got %s", s.expand(want), path, match.Clip(match.Encode(fault), 2000))
		}
	}
	s.require(fault)
}

func (s *script) raw(args []string) {
	flags, text, ending := args[:len(args)-1], args[len(args)-1], "\n"
	if slices.Equal(flags, []string{"-file"}) {
		s.write(s.ReadFile(text))
		return
	}
	for _, flag := range flags {
		switch flag {
		case "-n":
			ending = ""
		case "-q":
			text = s.unescape(text)
		default:
			s.Fatalf("usage: raw [-n] [-q] LINE | -file FILE")
		}
	}
	s.write(s.expandJSON(text) + ending)
}
