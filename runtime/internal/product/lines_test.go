package product

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzReadLines(f *testing.F) {
	const limit = 100
	f.Add("\uFEFF{}\r\n\r\n{\"a\":1}")
	f.Add("{}\n" + strings.Repeat("x", limit-1) + "\n" + strings.Repeat("x", limit) + "\n{}\n")
	f.Fuzz(func(t *testing.T, stream string) {
		var want, got []string
		var wantErr error
		for line := range strings.Lines(stream) {
			if len(line) > limit {
				wantErr = errLongLine
				break
			}
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); line != "" {
				want = append(want, line)
			}
		}
		err := readLines(iotest.OneByteReader(strings.NewReader(stream)), limit, func(line []byte) bool {
			got = append(got, string(line))
			return true
		})
		if !errors.Is(err, wantErr) || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
	})
}
