// Package textfile reads text files in the encodings that editors save them in.
package textfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Decode returns data as valid UTF-8 with LF line ends and no byte order mark. It reads UTF-8 and
// UTF-16, with or without a mark. A byte that fits neither is read as Windows-1252, which is what
// files called Latin-1 hold in practice.
func Decode(data []byte) string {
	var text string
	if order := utf16Order(data); order != nil {
		text = fromUTF16(data, order)
	} else {
		text = fromUTF8(data)
	}
	text = strings.TrimLeft(text, "\uFEFF")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// utf16Order returns nil unless data is UTF-16. Without a mark, the sign is that the zero halves
// of its ASCII characters all fall on one side.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return nil
	}
	sample := data[:min(len(data), 512)]
	var zeros [2]int
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case max(zeros[0], zeros[1])*16 < len(sample):
		return nil
	case zeros[1] > 4*zeros[0]:
		return binary.LittleEndian
	case zeros[0] > 4*zeros[1]:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// fromUTF8 falls back byte by byte, so one pasted Latin-1 letter doesn't garble the UTF-8 around it.
func fromUTF8(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}
