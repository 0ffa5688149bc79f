package demo

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/subagentd/subagentd/protocol"
)

const (
	pipeWidth = 110
	minWidth  = 40
	// answerLines is how much of each answer is shown.
	answerLines = 8
)

// A style is the parameter of an ANSI SGR sequence.
type style string

const (
	plain style = ""
	bold  style = "1"
	faint style = "2"
	red   style = "31"
	green style = "32"
	cyan  style = "36"
)

// A view lays the conversation out for a person.
type view struct {
	out    io.Writer
	width  int
	colour bool
	// full shows each line as it is on the wire.
	full bool
}

func newView(out io.Writer, full bool) *view {
	v := &view{out: out, width: pipeWidth, full: full}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width >= minWidth {
			v.width = width
		}
		v.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(file)
	}
	return v
}

func (v *view) title(text string) { v.print(bold, text) }

func (v *view) say(text string) { v.print(plain, text) }

func (v *view) caption(text string) {
	v.say("")
	v.title(text)
}

func (v *view) legend() {
	if v.full {
		v.print(faint, "→ sent   ← received")
		return
	}
	v.print(faint, "→ sent   ← received   … shortened; --full shows every line whole")
}

// sent folds a request before each item, so that the tasks can be read.
func (v *view) sent(line string) {
	if !v.full {
		line = strings.NewReplacer(`{"agent":`, "\n    {\"agent\":", `}],"`, "}],\n    \"").Replace(line)
	}
	for part := range strings.Lines("→ " + line) {
		v.printClipped(cyan, part)
	}
}

func (v *view) received(line string) { v.printClipped(plain, "← "+line) }

// event keeps the fields that tell the story, and leaves out per-turn accounting.
func (v *view) event(line string, event protocol.Event) {
	if v.full {
		v.print(faint, "← "+line)
		return
	}
	if event.Type == protocol.EventTurnFinished {
		return
	}
	gist, err := protocol.Marshal(gistOf(event))
	if err != nil {
		v.received(line)
		return
	}
	v.printClipped(faint, "← {…"+string(gist[1:]))
}

func (v *view) row(name, text string) {
	v.printClipped(plain, fmt.Sprintf("  %-14s %s", name, strings.Join(strings.Fields(text), " ")))
}

func (v *view) result(item protocol.ItemResult) {
	tone := green
	if !item.Status.Answered() {
		tone = red
	}
	heading := fmt.Sprintf("  [%d] %s %s in %v", item.Index, item.Agent, item.Status, time.Duration(item.DurationMs)*time.Millisecond)
	if tokens := item.Usage.TotalTokens; tokens != nil {
		heading += fmt.Sprintf(", %d tokens", *tokens)
	}
	v.print(tone, heading)
	lines := strings.FieldsFunc(item.Output, func(r rune) bool { return r == '\n' || r == '\r' })
	if hidden := len(lines) - answerLines; hidden > 1 && !v.full {
		lines = append(lines[:answerLines], fmt.Sprintf("… %d more lines", hidden))
	}
	for _, line := range lines {
		v.printClipped(plain, "      "+strings.ReplaceAll(line, "\t", "  "))
	}
}

func (v *view) printClipped(s style, line string) {
	if runes := []rune(strings.TrimSuffix(line, "\n")); len(runes) > v.width && !v.full {
		line = string(runes[:v.width-1]) + "…"
	}
	v.print(s, line)
}

func (v *view) print(s style, line string) {
	line = printable(strings.TrimSuffix(line, "\n"))
	if v.colour && s != plain {
		line = "\x1b[" + string(s) + "m" + line + "\x1b[0m"
	}
	fmt.Fprintln(v.out, line)
}

// printable keeps a file's or a model's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
