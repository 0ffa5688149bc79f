// Package clip shortens text without splitting a character.
package clip

import "unicode/utf8"

// Head returns at most the first limit bytes of text.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
