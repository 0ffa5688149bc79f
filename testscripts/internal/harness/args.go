package harness

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"github.com/subagentd/subagentd/testscripts/internal/match"
)

var (
	variableRef = regexp.MustCompile(`\$\$|\\?\$(?:([A-Z_][A-Z0-9_]*)\b|\{([A-Z_][A-Z0-9_]*)\})`)
	fileRef     = regexp.MustCompile(`\{\s*"\$file"\s*:\s*("(?:[^"\\]|\\.)*")\s*\}`)
)

// expand fills in the variables of an argument that quotes kept from testscript.
func (s *script) expand(text string) string {
	return s.substitute(text, func(_, value string) string { return value })
}

// expandJSON escapes the values that land in a string, and reads $file objects.
func (s *script) expandJSON(text string) string {
	text = s.substitute(text, func(before, value string) string {
		if !endsInString(before) {
			return value
		}
		quoted := match.Encode(value)
		return quoted[1 : len(quoted)-1]
	})
	return fileRef.ReplaceAllStringFunc(text, func(ref string) string {
		var path string
		s.Check(json.Unmarshal([]byte(fileRef.FindStringSubmatch(ref)[1]), &path))
		return match.Encode(s.ReadFile(path))
	})
}

func (s *script) substitute(text string, word func(before, value string) string) string {
	var out strings.Builder
	end := 0
	for _, at := range variableRef.FindAllStringIndex(text, -1) {
		out.WriteString(text[end:at[0]])
		end = at[1]
		ref := text[at[0]:end]
		if literal, escaped := strings.CutPrefix(ref, `\`); escaped {
			out.WriteString(literal)
		} else if value := s.Getenv(strings.Trim(ref, "${}")); value != "" {
			out.WriteString(word(out.String(), value))
		} else {
			out.WriteString(ref)
		}
	}
	return out.String() + text[end:]
}

func endsInString(text string) bool {
	inside := false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			inside = !inside
		}
	}
	return inside
}

// json expands an argument that must be valid JSON.
func (s *script) json(text string) string {
	text = s.expandJSON(text)
	if _, err := match.Decode([]byte(text)); err != nil {
		s.Fatalf("%v", err)
	}
	return text
}

func (s *script) pattern(text string) match.Pattern {
	pattern, err := match.Compile(s.expandJSON(text))
	if err != nil {
		s.Fatalf("bad pattern: %v", err)
	}
	return pattern
}

// filter turns patterns into a test for a search.
func (s *script) filter(texts ...string) func(any) bool {
	var patterns []match.Pattern
	for _, text := range texts {
		patterns = append(patterns, s.pattern(text))
	}
	return func(value any) bool {
		for _, pattern := range patterns {
			if _, err := pattern(value); err != nil {
				return false
			}
		}
		return true
	}
}

// require makes value the last value, matches it, and sets the captures.
func (s *script) require(value any, patterns ...string) {
	s.last, s.hasLast = value, true
	for _, text := range patterns {
		captures, err := s.pattern(text)(value)
		s.Check(err)
		for name, captured := range captures {
			s.Setenv(name, captured)
		}
	}
}

// unescape reads Go's escapes, so that a script can name any byte.
func (s *script) unescape(text string) string {
	var out []byte
	for text != "" {
		r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case strings.HasPrefix(text, `\"`):
			out, rest = append(out, '"'), text[2:]
		case err != nil:
			s.Fatalf("bad escape at %q", match.Clip(text, 20))
		case multibyte:
			out = append(out, string(r)...)
		default:
			out = append(out, byte(r))
		}
		text = rest
	}
	return string(out)
}

func (s *script) integer(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		s.Fatalf("want a whole number, not %q", text)
	}
	return n
}

func (s *script) regexp(text string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + text)
	s.Check(err)
	return re
}

// option takes a leading "-name value" off the arguments.
func (s *script) option(args []string, name, fallback string) (value string, rest []string) {
	if len(args) == 0 || args[0] != name {
		return fallback, args
	}
	if len(args) == 1 {
		s.Fatalf("%s needs a value", name)
	}
	return args[1], args[2:]
}
