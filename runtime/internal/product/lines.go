package product

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxLineBytes leaves room for a message that holds several images.
const maxLineBytes = 32 << 20

var errLongLine = errors.New("line too long")

// readLines yields each line that isn't blank, trimmed and without a BOM, until yield returns false.
// It returns errLongLine as soon as a line passes limit, and nil at the source's end.
func readLines(source io.Reader, limit int, yield func(line []byte) bool) error {
	reader := bufio.NewReaderSize(source, 64<<10)
	var line []byte
	for {
		piece, err := reader.ReadSlice('\n')
		line = append(line, piece...)
		if len(line) > limit {
			return errLongLine
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if (len(line) > 0 && !yield(line)) || err != nil {
			return nil
		}
		line = nil
	}
}
