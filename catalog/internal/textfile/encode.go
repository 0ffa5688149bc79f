package textfile

import (
	"bytes"
	"strings"
	"unicode/utf16"
)

// ReadRaw is like [Read], but gives the bytes as saved, for [EncodeLike].
func ReadRaw(path string, maxBytes int64) ([]byte, error) {
	return readBytes(path, maxBytes, false)
}

// EncodeLike saves text, which has LF line ends, the way that original was saved: with its byte
// order mark, its first line's end, and in UTF-16 if it was. Windows-1252 becomes UTF-8.
func EncodeLike(original []byte, text string) []byte {
	order := utf16Order(original)
	saved := string(original)
	if order != nil {
		saved = fromUTF16(original, order)
	}
	if first, _, found := strings.Cut(saved, "\n"); found && strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(saved, "\uFEFF") {
		text = "\uFEFF" + text
	}
	if order == nil {
		return []byte(text)
	}
	var data bytes.Buffer
	var pair [2]byte
	for _, unit := range utf16.Encode([]rune(text)) {
		order.PutUint16(pair[:], unit)
		data.Write(pair[:])
	}
	return data.Bytes()
}
