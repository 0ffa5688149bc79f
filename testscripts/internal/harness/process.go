package harness

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/subagentd/subagentd/testscripts/internal/match"
)

// process is one running subagentd, and everything that it has said.
type process struct {
	name          string
	flags         []string
	cmd           *exec.Cmd
	stdin, stdout *os.File
	exited        chan struct{} // closed once cmd has been awaited
	drained       chan struct{} // closed at the end of stdout

	// Only the script's goroutine uses these.
	stdinClosed bool
	midLine     bool              // the last write had no newline
	asked       map[string]string // ids of the requests to the host, by name

	mu     sync.Mutex // guards the fields below
	lines  []*line
	stderr bytes.Buffer
	faults []string
}

// line is one line on the wire. Its read mark belongs to the script's goroutine.
type line struct {
	sent   bool
	text   string
	fields map[string]any // nil for a line that we sent
	read   bool
}

func (l *line) has(key string) bool {
	_, ok := l.fields[key]
	return ok
}

// barrierID is the id of the round trips that negated verbs make. The log leaves them out.
const barrierID = `"harness-barrier"`

func (l *line) isBarrier() bool { return strings.Contains(l.text, barrierID) }

func spawn(name, binary, dir string, flags, environ []string) (*process, error) {
	stdinReader, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdinReader.Close()
	stdout, stdoutWriter, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer stdoutWriter.Close()

	p := &process{
		name: name, flags: flags, cmd: exec.Command(binary, flags...), stdin: stdin, stdout: stdout,
		exited: make(chan struct{}), drained: make(chan struct{}), asked: map[string]string{},
	}
	p.cmd.Dir, p.cmd.Env = dir, environ
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = stdinReader, stdoutWriter, stderrWriter{p}
	p.cmd.WaitDelay = 5 * time.Second // an orphan may hold stderr
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go p.readStdout()
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome
		close(p.exited)
	}()
	return p, nil
}

type stderrWriter struct{ p *process }

func (w stderrWriter) Write(data []byte) (int, error) {
	w.p.mu.Lock()
	defer w.p.mu.Unlock()
	return w.p.stderr.Write(data)
}

func (p *process) readStdout() {
	defer close(p.drained)
	reader := bufio.NewReader(p.stdout)
	for {
		text, err := reader.ReadString('\n')
		if err != nil {
			return // A kill or a closed pipe may cut the last line.
		}
		text = strings.TrimSuffix(text, "\n")
		value, _ := match.Decode([]byte(text))
		fields, _ := value.(map[string]any)
		p.mu.Lock()
		p.lines = append(p.lines, &line{text: text, fields: fields})
		switch {
		case value == nil:
			p.faults = append(p.faults, "stdout has a line that is not JSON: "+match.Clip(text, 200))
		case !utf8.ValidString(text) || strings.ContainsAny(text, "\r\u2028\u2029"):
			p.faults = append(p.faults, fmt.Sprintf("stdout has a line that hosts would split or refuse: %q", match.Clip(text, 200)))
		}
		p.mu.Unlock()
	}
}

func (p *process) write(text string, timeout time.Duration) error {
	p.mu.Lock()
	p.lines = append(p.lines, &line{sent: true, text: strings.TrimSuffix(text, "\n")})
	p.mu.Unlock()
	p.midLine = !strings.HasSuffix(text, "\n")
	// Windows pipes have no deadlines; there, go test's own timeout applies.
	_ = p.stdin.SetWriteDeadline(time.Now().Add(timeout))
	_, err := io.WriteString(p.stdin, text)
	return err
}

func (p *process) closeStdin() {
	p.stdinClosed = true
	_ = p.stdin.Close() // It may be closed already.
}

// wire lists the lines so far, in both directions.
func (p *process) wire() []*line {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.lines)
}

func (p *process) stderrText() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

// unread finds the oldest matching message that no verb has taken.
func (p *process) unread(matches func(*line) bool) *line {
	for _, l := range p.wire() {
		if !l.sent && !l.read && matches(l) {
			return l
		}
	}
	return nil
}

// status is an exited process's status as the exits verb takes it.
func (p *process) status() string {
	if code := p.cmd.ProcessState.ExitCode(); code >= 0 {
		return fmt.Sprint(code)
	}
	return "killed"
}

var crashReport = regexp.MustCompile(`(?m)^(panic: |fatal error: |WARNING: DATA RACE).*`)

// stop ends the process, gently first so that it ends its own children, and
// returns the faults that no transcript may leave behind.
func (p *process) stop(timeout time.Duration) []string {
	var faults []string
	if p.cmd.Process.Signal(syscall.SIGTERM) != nil {
		_ = p.cmd.Process.Kill() // It has exited, or this is Windows.
	}
	select {
	case <-p.exited:
	case <-time.After(timeout):
		faults = append(faults, p.name+" outlived SIGTERM by "+timeout.String())
		_ = p.cmd.Process.Signal(syscall.SIGQUIT) // for its stacks
		kill := time.AfterFunc(time.Second, func() { _ = p.cmd.Process.Kill() })
		<-p.exited
		kill.Stop()
	}
	p.closeStdin()
	_ = p.stdout.Close()
	<-p.drained
	if crash := crashReport.FindString(p.stderrText()); crash != "" {
		faults = append(faults, p.name+" reported "+crash)
	}
	return append(faults, p.faults...)
}

func (l *line) arrow() string {
	if l.sent {
		return "-> "
	}
	return "<- "
}

func (p *process) report() string {
	const maxLines = 200
	var out strings.Builder
	fmt.Fprintf(&out, "wire of %s (exit: %s):\n", p.name, p.status())
	lines := p.wire()
	if len(lines) > maxLines {
		fmt.Fprintf(&out, "… %d earlier lines\n", len(lines)-maxLines)
		lines = lines[len(lines)-maxLines:]
	}
	for _, l := range lines {
		if !l.isBarrier() {
			out.WriteString(l.arrow() + match.Clip(l.text, 1200) + "\n")
		}
	}
	if stderr := p.stderrText(); stderr != "" {
		out.WriteString("stderr:\n" + match.Clip(stderr, 20000))
	}
	return out.String()
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
