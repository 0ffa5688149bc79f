package bench

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"testing"

	json "github.com/goccy/go-json"
)

// A client is one spawned program and the host's end of its pipes.
type client struct {
	b      *testing.B
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
}

// spawn starts a program that sees nothing of the user's own files or keys.
func spawn(b *testing.B, program string, w workspace, args ...string) *client {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir = w.project
	cmd.Env = []string{"HOME=" + w.home, "USERPROFILE=" + w.home, "SUBAGENTD_DATA_DIR=" + w.data, "PATH=" + os.Getenv("PATH")}
	cmd.Env = append(cmd.Env, w.env...)
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	check(b, err)
	stdout, err := cmd.StdoutPipe()
	check(b, err)
	check(b, cmd.Start())
	return &client{b: b, cmd: cmd, stdin: stdin, stdout: bufio.NewReaderSize(stdout, 1<<16)}
}

var lastID int

// request encodes a line ahead of time, to keep the host's own work off the clock.
func request(b *testing.B, method string, params any) []byte {
	b.Helper()
	lastID++
	line, err := json.Marshal(struct {
		ID     int    `json:"id"`
		Method string `json:"method"`
		Params any    `json:"params,omitempty"`
	}{lastID, method, params})
	check(b, err)
	return append(line, '\n')
}

// exchange writes one line and returns the next that arrives.
func (c *client) exchange(line []byte) []byte {
	c.send(line)
	return c.readLine()
}

func (c *client) send(line []byte) {
	_, err := c.stdin.Write(line)
	check(c.b, err)
}

// exchangeAmidEvents skips the notifications that precede a reply.
func (c *client) exchangeAmidEvents(line []byte) []byte {
	c.send(line)
	return c.readReply()
}

func (c *client) readReply() []byte {
	for {
		if line := c.readLine(); !isNotification(line) {
			return line
		}
	}
}

func isNotification(line []byte) bool {
	return bytes.HasPrefix(line, []byte(`{"jsonrpc":"2.0","method":`))
}

func (c *client) readLine() []byte {
	line, err := c.stdout.ReadBytes('\n')
	check(c.b, err)
	return line
}

// hangUp ends stdin and requires a clean exit.
func (c *client) hangUp() {
	check(c.b, c.stdin.Close())
	check(c.b, c.cmd.Wait())
}

// result decodes a reply, so that a fast error never passes for a fast answer.
func result[T any](b *testing.B, line []byte) T {
	b.Helper()
	var reply struct {
		Result *T `json:"result"`
	}
	if err := json.Unmarshal(line, &reply); err != nil || reply.Result == nil {
		b.Fatalf("want a result, got %.2000s (%v)", line, err)
	}
	return *reply.Result
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

func notification[T any](b *testing.B, line []byte) T {
	b.Helper()
	var message struct {
		Params *T `json:"params"`
	}
	if err := json.Unmarshal(line, &message); err != nil || message.Params == nil {
		b.Fatalf("want a notification, got %.2000s (%v)", line, err)
	}
	return *message.Params
}

// cpuMilliseconds is known after hangUp.
func (c *client) cpuMilliseconds() float64 {
	return (c.cmd.ProcessState.UserTime() + c.cmd.ProcessState.SystemTime()).Seconds() * 1000
}
