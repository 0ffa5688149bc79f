package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/subagentd/subagentd/testscripts/internal/harness"
)

// Transcripts show that verbs can pass. This shows that they can fail.
func TestVerbsFail(t *testing.T) {
	const (
		health = "send 1 sidecar/health\n"
		run    = `send 1 subagent/run '{"agent":"explorer","task":"task-a"}'` + "\n"
	)
	for name, c := range map[string]struct{ script, want string }{
		"wrong result":     {`call sidecar/health '{}' '{"ok":false}'`, "at .ok: want false"},
		"error for result": {"call no/such", "want a result, got"},
		"result for error": {"fail sidecar/health '{}' NOT_FOUND", "want the error NOT_FOUND"},
		"wrong hint":       {"fail no/such '{}' METHOD_NOT_FOUND '' zebra", `want "zebra" in the error's data.hint`},
		"unread reply":     {health + "hangup", "unread at hangup"},
		"early reply":      {health + "! expect 1", "unexpected {"},
		"missing reply":    {"close stdin\nexpect 1", "exited with 0 while waiting"},
		"wrong status":     {"close stdin\nexits 3", "exited with 0, want 3"},
		"leak":             {health + "expect 1\nnowhere protocolVersion", `"protocolVersion" is in`},
		"misspelt pattern": {`! event x '{"$containz":"a"}'`, "unknown operator"},
		"built-in verb":    {health + "exists nothing", `-> {"jsonrpc":"2.0","id":1,`},
		"unwanted event":   {run + "model held 1\n! event runStarted", "unexpected {"},
		"unwanted request": {run + "model held 1\n! model await task-a", "unexpected model request 1"},
		"wrong request":    {run + `model await task-a '{"model":"x"}'`, `at .model: want "x"`},
		"wrong tool text":  {run + `model tool task-a ls '{}' '{"$contains":"zebra"}'`, `contains "zebra"`},
		"wrong peak":       {run + "model held 1\nmodel peak 2", "got 1, want 2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "case.txtar")
			if err := os.WriteFile(file, []byte("start\n"+c.script+"\n"), 0o666); err != nil {
				t.Fatal(err)
			}
			params := harness.Params(t)
			params.Files = []string{file}
			var outcome recorder
			testscript.RunT(&outcome, params)
			if log := outcome.log.String(); !outcome.failed || !strings.Contains(log, c.want) {
				t.Errorf("want a failure with %q; failed: %v, log:\n%s", c.want, outcome.failed, log)
			}
		})
	}
}

// recorder is a testscript.T that keeps a failure to itself.
type recorder struct {
	log    strings.Builder
	failed bool
}

func (r *recorder) Parallel()         {}
func (r *recorder) Verbose() bool     { return false }
func (r *recorder) Failed() bool      { return r.failed }
func (r *recorder) Skip(...any)       { runtime.Goexit() }
func (r *recorder) Log(args ...any)   { fmt.Fprintln(&r.log, args...) }
func (r *recorder) Fatal(args ...any) { r.Log(args...); r.FailNow() }
func (r *recorder) FailNow()          { r.failed = true; runtime.Goexit() }

func (r *recorder) Run(_ string, test func(testscript.T)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
}
