package fakemcp

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	json "github.com/goccy/go-json"
)

// pixel is a PNG of one pixel, in base64.
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

// call executes a tool, whose name says what it does.
func call(name string, arguments json.RawMessage, from peer) object {
	var input struct{ Text string }
	_ = json.Unmarshal(arguments, &input) // any other input is only echoed
	switch name {
	case "env", "header":
		return text(input.Text + "=" + from.lookup(input.Text))
	case "pid":
		return text(strconv.Itoa(os.Getpid()))
	case "cwd":
		dir, _ := os.Getwd() // an empty answer fails the transcript
		return text(dir)
	case "image":
		return object{"content": []object{{"type": "image", "mimeType": "image/png", "data": pixel}}}
	case "structured":
		return object{"content": []object{}, "structuredContent": object{"answer": 42}}
	case "error":
		result := text("failed on purpose")
		result["isError"] = true
		return result
	case "huge":
		size, _ := strconv.Atoi(input.Text)
		return text(strings.Repeat("x", cmp.Or(size, 1<<20)))
	case "wait":
		awaitFile(input.Text, from.gone)
	}
	return text(name + " " + string(arguments))
}

func text(value string) object { return object{"content": []object{{"type": "text", "text": value}}} }

// awaitFile reports false if the client went away first.
func awaitFile(path string, gone <-chan struct{}) bool {
	for {
		if _, err := os.Stat(path); path == "" || err == nil {
			return true
		}
		select {
		case <-gone:
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
}
