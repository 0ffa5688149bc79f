package protocol

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	json "github.com/goccy/go-json"
)

// Marshal encodes v as JSON that every line reader takes for one line: valid
// UTF-8 without a raw line separator, whatever a json.RawMessage in v holds.
func Marshal(v any) ([]byte, error) {
	data, err := json.MarshalWithOption(v, json.DisableHTMLEscape())
	if err != nil {
		return nil, err
	}
	return lineSafe(data), nil
}

// lineSafe escapes what Node's readline or Python's splitlines would split on,
// and replaces invalid UTF-8. In compact JSON, both occur only inside strings.
func lineSafe(data []byte) []byte {
	if utf8.Valid(data) && !bytes.Contains(data, []byte("\u2028")) &&
		!bytes.Contains(data, []byte("\u2029")) && !bytes.Contains(data, []byte("\u0085")) {
		return data
	}
	safe := make([]byte, 0, len(data)+16)
	for _, r := range string(data) {
		switch r {
		case '\u2028', '\u2029', '\u0085':
			safe = fmt.Appendf(safe, `\u%04x`, r)
		default:
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe
}
