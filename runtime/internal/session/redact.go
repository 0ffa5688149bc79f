package session

import (
	"bytes"

	json "github.com/goccy/go-json"
)

// RedactStrings redacts each string of valid JSON by itself. Redacting the whole text would
// miss a key that has escapes in it, and could break a number that looks like one.
func RedactStrings(encoded []byte, redact func(string) string) []byte {
	out := make([]byte, 0, len(encoded))
	for {
		start := bytes.IndexByte(encoded, '"')
		if start < 0 {
			return append(out, encoded...)
		}
		end := start + 1
		for ; end < len(encoded)-1 && encoded[end] != '"'; end++ {
			if encoded[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(encoded))
		literal := encoded[start:end]
		var text string
		if json.Unmarshal(literal, &text) == nil {
			if clean := redact(text); clean != text {
				literal, _ = json.Marshal(clean) // A string always encodes.
			}
		}
		out, encoded = append(append(out, encoded[:start]...), literal...), encoded[end:]
	}
}
