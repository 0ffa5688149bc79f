package catalog

import (
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxHandleBytes = 64

// handle makes the name that a model types: "Café Reviewer" gives "cafe-reviewer". It is empty
// when name has no Latin letter or digit.
func handle(name string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	words := strings.FieldsFunc(unaccented, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "-")
	return strings.TrimRight(joined[:min(len(joined), maxHandleBytes)], "-")
}

// fileStem is a document's file name without .md, or Copilot's .agent.md and .chatmode.md.
func fileStem(path string) string {
	stem := filepath.Base(path)
	for _, suffix := range []string{".md", ".markdown", ".agent", ".chatmode"} {
		if extension := filepath.Ext(stem); strings.EqualFold(extension, suffix) {
			stem = strings.TrimSuffix(stem, extension)
		}
	}
	return stem
}
