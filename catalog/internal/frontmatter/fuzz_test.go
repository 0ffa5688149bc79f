package frontmatter

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/subagentd/subagentd/catalog/internal/textfile"
)

var keys = []string{"name", "description", "tools", "model"}

func FuzzParse(f *testing.F) {
	for _, header := range []string{
		"", "description: Use when: it fails", "tools: [read", "tools: *", "a: &a [*a]", "<<: {tools: read}",
		"description: |\n  a\n  ---\n  b", "description: x <example>\nuser: \"y\"\n</example>", "tools:\n\t- a(b, c)", "? [a]\n: b",
	} {
		f.Add("---\n" + header + "\n---\nbody")
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text := textfile.Decode([]byte(raw))
		document, err := Parse(text, keys)
		if err != nil {
			if located, ok := errors.AsType[*Error](err); !errors.Is(err, ErrMissing) && (!ok || located.Line < 1) {
				t.Fatalf("error without a line: %v", err)
			}
			return
		}
		if !strings.HasSuffix(text, document.Body) {
			t.Fatalf("the body %q is not the end of the text", document.Body)
		}
		for _, field := range document.Fields {
			field.Entries()
			field.Blank()
			if items, _ := field.List(); slices.Contains(items, "") || field.Line < 2 {
				t.Fatalf("%s on line %d has the items %q", field.Key, field.Line, items)
			}
		}
	})
}

// Whatever a description holds, the restriction after it is read, or the document is refused.
func FuzzDescriptionNeverHidesTools(f *testing.F) {
	for _, description := range []string{
		"Use when: it fails", `"unclosed`, "[beta] x", "'it's'", "a\nContext: b\nuser: \"c\"", "<example>\nmodel: x\n</example>",
		"mentions <example>", "|\n  text", "{a: b", "a\n...", "*bold*", "a\n\tb", "&x y", "a # b",
	} {
		f.Add(description)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		description := textfile.Decode([]byte(raw))
		if strings.Contains(description, fence) {
			t.Skip("a fence ends the header")
		}
		document, err := Parse("---\nname: a\ndescription: "+description+"\ntools: read, grep\n---\nbody", keys)
		if err != nil {
			return
		}
		found := document.Find("tools")
		if len(found) == 0 {
			t.Fatalf("tools is lost among %+v", document.Fields)
		}
		if tools, err := found[len(found)-1].List(); err != nil || !slices.Equal(tools, []string{"read", "grep"}) || document.Body != "body" {
			t.Fatalf("tools %q, error %v, body %q", tools, err, document.Body)
		}
	})
}
