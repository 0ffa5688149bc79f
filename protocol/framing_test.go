package protocol

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	json "github.com/goccy/go-json"
)

// FuzzReader checks, against encoding/json, that no line is taken for valid
// when it isn't, that each can be answered, and that the next one is read.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`{"id":1,"method":"a","params":{"b":[1,"\u2028"]}}`, `{"id":"a\"}","method":`, `{"id":null,"result":null}`,
		`{"id":1,"error":"no"}`, `{"Id":1,"id":2}`, `{id:1,}`, `[{"id":1}]`, "{\"id\":\"\xff\",", `}}{"id":1}`,
		"{\"id\":\"\u2028\"}", `{"id":01,"method":"a"}`, "{\"id\":1,\"method\":\"a\"}\x00x", `{"id": 1 ,"error":{"data":7}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.TrimSpace(line)
		if line == "" || strings.Contains(line, "\n") {
			t.Skip("not one line")
		}
		reader := NewReader(strings.NewReader("  " + line + "\n" + `{"method":"next"}`))
		message, err := reader.Read()
		if err == nil && !stdjson.Valid([]byte(line)) {
			t.Fatalf("accepted %q", line)
		}
		reply := Message{ID: message.ID}
		if err != nil {
			reply.Error = AsError(err)
		}
		requireOneLine(t, bytes.TrimSuffix(reply.Line(), []byte("\n")))
		if next, err := reader.Read(); err != nil || next.Method != "next" {
			t.Fatalf("after %q came %+v, %v", line, next, err)
		}
	})
}

// FuzzMarshal checks that raw JSON keeps its meaning and stays on one line.
func FuzzMarshal(f *testing.F) {
	for _, seed := range []string{"\"a\u2028b\u2029c\u0085\"", "\"\xff\xe2\x80\"", "[\r\n \"<&>\"\n]", "\"\\\\\u2028\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var want, got any
		if stdjson.Unmarshal(raw, &want) != nil {
			t.Skip("not JSON")
		}
		line, err := Marshal(json.RawMessage(raw))
		if err != nil {
			t.Fatal(err)
		}
		requireOneLine(t, line)
		_ = stdjson.Unmarshal(line, &got)
		wantText, _ := stdjson.Marshal(want)
		if gotText, _ := stdjson.Marshal(got); !bytes.Equal(gotText, wantText) {
			t.Fatalf("%q became %q", raw, line)
		}
	})
}

func requireOneLine(t *testing.T, line []byte) {
	t.Helper()
	if !stdjson.Valid(line) || !utf8.Valid(line) || bytes.ContainsAny(line, "\r\n\u0085\u2028\u2029") {
		t.Fatalf("%q is not one line of JSON", line)
	}
}

func TestLineLimitIsExact(t *testing.T) {
	const head, tail = `{"method":"a","params":"`, `","id":7}`
	for _, dress := range [][2]string{{"", "\n"}, {byteOrderMark, "\r\n"}, {"", ""}} {
		for excess := range 2 {
			padding := strings.Repeat("x", MaxLineBytes+excess-len(head)-len(tail))
			message, err := NewReader(strings.NewReader(dress[0] + head + padding + tail + dress[1])).Read()
			if string(message.ID) != "7" || (err != nil) != (excess > 0) {
				t.Errorf("%d over, within %q: id %s, %v", excess, dress, message.ID, err)
			}
		}
	}
}

func TestReaderTakesUTF16ByteByByte(t *testing.T) {
	wide := []byte("\xff\xfe")
	for _, c := range []byte("{\"method\":\"caf\xe9\"}\r\n") {
		wide = append(wide, c, 0)
	}
	reader := NewReader(iotest.OneByteReader(bytes.NewReader(wide)))
	if message, err := reader.Read(); err != nil || message.Method != "café" {
		t.Fatalf("read %+v, %v", message, err)
	}
	if _, err := reader.Read(); !errors.Is(err, io.EOF) {
		t.Fatalf("ended with %v", err)
	}
}
