// Package text shows files in UTF-8 whatever they were saved in, and saves them back the same way.
package text

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// SniffBytes is how much of a file decides whether it is binary, as in git.
const SniffBytes = 8000

// Encoding is how a file stores its text.
type Encoding struct {
	bom    string
	utf16  encoding.Encoding
	legacy bool
}

func sniff(head []byte) Encoding {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return Encoding{bom: "\xef\xbb\xbf"}
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")): // UTF-32
		return Encoding{}
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return Encoding{bom: "\xff\xfe", utf16: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return Encoding{bom: "\xfe\xff", utf16: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	default:
		return Encoding{}
	}
}

// IsBinary judges a file by its first bytes.
func IsBinary(head []byte) bool {
	return sniff(head).utf16 == nil && bytes.IndexByte(head[:min(len(head), SniffBytes)], 0) >= 0
}

// HasBOM says whether a file needs NewReader.
func HasBOM(head []byte) bool { return sniff(head).bom != "" }

// NewReader drops a byte order mark and decodes UTF-16. head is what source has buffered.
func NewReader(head []byte, source *bufio.Reader) io.Reader {
	e := sniff(head)
	_, _ = source.Discard(len(e.bom)) // can't fail: it is buffered
	if e.utf16 != nil {
		return e.utf16.NewDecoder().Reader(source)
	}
	return source
}

// Decode returns a whole file's text. Stray bytes in a UTF-8 file stay as they are.
func Decode(data []byte) (string, Encoding) {
	e := sniff(data)
	data = data[len(e.bom):]
	switch {
	case e.utf16 != nil:
		data, _ = e.utf16.NewDecoder().Bytes(data) // it replaces what it can't decode
	case e.bom == "" && isLegacy(data):
		e.legacy = true
		decoded := make([]byte, 0, len(data))
		for _, b := range data {
			decoded = utf8.AppendRune(decoded, legacyRune(b))
		}
		data = decoded
	}
	return string(data), e
}

// Encode is the inverse of Decode.
func (e Encoding) Encode(text string) ([]byte, error) {
	if e.bom != "" {
		text = strings.TrimPrefix(text, "\ufeff")
	}
	data := []byte(e.bom)
	switch {
	case e.utf16 != nil:
		encoded, err := e.utf16.NewEncoder().String(text)
		return append(data, encoded...), err
	case e.legacy:
		for _, r := range text {
			b, ok := charmap.Windows1252.EncodeRune(r)
			if !ok {
				b = byte(r)
			}
			if legacyRune(b) != r {
				return nil, fmt.Errorf("the file's 8-bit encoding has no %q", r)
			}
			data = append(data, b)
		}
		return data, nil
	default:
		return append(data, text...), nil
	}
}

// isLegacy says whether most of what isn't ASCII isn't UTF-8 either.
func isLegacy(data []byte) bool {
	if utf8.Valid(data) {
		return false
	}
	balance := 0
	for len(data) > 0 && utf8.FullRune(data) {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance--
		} else if r == utf8.RuneError {
			balance++
		}
		data = data[size:]
	}
	// What is left is one Latin letter, or a character that the caller cut short.
	return balance+min(len(data), 1) > 0
}

// legacyRune reads a byte as Windows-1252. Its five gaps map to themselves, so
// that a file in any other 8-bit encoding survives a round trip.
func legacyRune(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}
