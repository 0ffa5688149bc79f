package harness

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/goccy/go-json"

	"github.com/subagentd/subagentd/testscripts/internal/match"
)

func showVerbs() verbs {
	return verbs{
		"check": {usage: "PATTERN…", min: 1, max: many, run: (*script).check},
		"show":  {usage: "[-mask KEY,…] [PATH | -wire]", max: 3, run: (*script).show},
	}
}

func (s *script) lastValue() any {
	if !s.hasLast {
		s.Fatalf("no verb has taken a value yet")
	}
	return s.last
}

func (s *script) check(args []string) { s.require(s.lastValue(), args...) }

func (s *script) show(args []string) {
	masked, args := s.option(args, "-mask", "")
	var text string
	switch {
	case len(args) > 1:
		s.Fatalf("usage: show [-mask KEY,…] [PATH | -wire]")
	case len(args) == 0:
		text = s.render(s.lastValue())
	case args[0] == "-wire":
		text = s.session()
	default:
		value, ok := match.Lookup(s.lastValue(), args[0])
		if !ok {
			s.Fatalf("no %s in %s", args[0], match.Clip(match.Encode(s.last), 2000))
		}
		text = s.render(value)
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(s.Stdout(), s.steady(text, masked))
	s.Check(err)
}

func (s *script) render(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var out bytes.Buffer
	s.Check(json.Indent(&out, []byte(match.Encode(value)), "", "  "))
	return out.String()
}

func (s *script) session() string {
	var out strings.Builder
	for _, l := range s.sidecar().wire() {
		if !l.isBarrier() {
			out.WriteString(l.arrow() + l.text + "\n")
		}
	}
	return out.String()
}

// steady replaces what differs from run to run.
func (s *script) steady(text, masked string) string {
	keys := "durationMs"
	if masked != "" {
		keys += "|" + strings.ReplaceAll(regexp.QuoteMeta(masked), ",", "|")
	}
	text = s.regexp(`("(?:`+keys+`)": ?)(?:"(?:[^"\\]|\\.)*"|[-+.\w]+|\{[^{}]*\})`).ReplaceAllString(text, `$1"*"`)
	work := s.Getenv("WORK")
	return strings.NewReplacer(
		work, "$WORK", strings.Trim(match.Encode(work), `"`), "$WORK", s.Getenv("MODEL_URL"), "$MODEL_URL",
	).Replace(text)
}
