package document

import (
	"regexp"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"
)

// jsonAsYAML rewrites the escapes that JSON has and yaml.v3 lacks: `\/` and surrogate pairs.
func jsonAsYAML(text string) string {
	if !strings.Contains(text, `\`) || !json.Valid([]byte(text)) {
		return text
	}
	escapes := regexp.MustCompile(`\\(u[dD][89abAB]..\\u[dD][c-fC-F]..|.)`)
	return escapes.ReplaceAllStringFunc(text, func(escape string) string {
		var character string
		if (len(escape) > 2 || escape == `\/`) && json.Unmarshal([]byte(`"`+escape+`"`), &character) == nil {
			return character
		}
		return escape
	})
}

// syntaxFault rewords an error of the YAML parser, and never repeats the file's text.
func syntaxFault(err error, text string) *Fault {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if rest, ok := strings.CutPrefix(cause, "line "); ok {
		number, after, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		cause = after
		// yaml.v3 counts from 0 when its parser finds the fault, and from 1 when its scanner does.
		if strings.HasPrefix(cause, "did not find expected ") && isParserExpectation(cause) {
			line++
		}
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	line = max(1, min(line, len(lines)))
	hint := "check the indentation, brackets and quotes from this line on"
	switch {
	case strings.HasPrefix(cause, "unknown anchor '"):
		name := strings.TrimSuffix(strings.TrimPrefix(cause, "unknown anchor '"), "' referenced")
		line = firstLine(lines, 1, line, func(l string) bool { return strings.Contains(l, "*"+name) })
		cause, hint = "an alias has no anchor", "define the anchor above, or put quotes around a value that starts with `*`"
	case strings.Contains(cause, "control characters"):
		line = firstLine(lines, 1, line, func(l string) bool { return strings.ContainsFunc(l, isControl) })
		hint = "save the file as plain text"
	case strings.Contains(cause, "tab character") || indentedWithTab(lines[line-1]):
		line = firstLine(lines, line, line, indentedWithTab)
		cause, hint = "a tab is used to indent", "indent with spaces"
	case strings.HasPrefix(lines[line-1], "```"):
		cause, hint = "a Markdown fence was pasted with the text", "remove the ``` lines"
	case strings.Contains(text, ":\u00a0"):
		line = firstLine(lines, 1, line, func(l string) bool { return strings.Contains(l, ":\u00a0") })
		cause, hint = "a no-break space follows a colon", "type a plain space in its place"
	case strings.Contains(cause, "escape") || strings.Contains(cause, "hexdecimal"):
		hint = `put a Windows path in single quotes, as in 'C:\tools'`
	case strings.Contains(cause, "mapping values are not allowed"):
		hint = "check the indentation, and put quotes around a value that holds `: `"
	}
	return &Fault{line, "not valid YAML: " + cause, hint}
}

func isParserExpectation(cause string) bool {
	for _, what := range []string{"expected key", "node content", "'-' indicator", "',' or", "<document start>"} {
		if strings.Contains(cause, what) {
			return true
		}
	}
	return false
}

func firstLine(lines []string, from, fallback int, matches func(string) bool) int {
	for line := from; line <= len(lines); line++ {
		if matches(lines[line-1]) {
			return line
		}
	}
	return fallback
}

func indentedWithTab(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }

func isControl(r rune) bool { return r < ' ' && r != '\t' || r >= 0x7f && r < 0xa0 }
