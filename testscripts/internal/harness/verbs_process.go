package harness

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/subagentd/subagentd/testscripts/internal/match"
)

func processVerbs() verbs {
	return verbs{
		"start":   {usage: "[-as NAME] [FLAG…]", max: many, run: (*script).start},
		"use":     {usage: "NAME", min: 1, max: 1, run: (*script).use},
		"hangup":  {run: (*script).hangup},
		"restart": {run: (*script).restart},
		"close":   {usage: "stdin|stdout", min: 1, max: 1, run: (*script).closePipe},
		"signal":  {usage: "TERM|INT|HUP|KILL", min: 1, max: 1, run: (*script).signal},
		"exits":   {usage: "STATUS|killed", min: 1, max: 1, run: (*script).exits},
		"logged":  {usage: "REGEXP", min: 1, max: 1, run: (*script).logged, not: (*script).notLogged},
		"nowhere": {usage: "TEXT…", min: 1, max: many, run: (*script).nowhere},
	}
}

// sidecar is the process that verbs talk to.
func (s *script) sidecar() *process {
	if s.current == nil {
		s.Fatalf("no sidecar has been started; use start first")
	}
	return s.current
}

func (s *script) named(name string) *process {
	for _, p := range slices.Backward(s.processes) {
		if p.name == name {
			return p
		}
	}
	return nil
}

func (s *script) start(args []string) {
	name, flags := s.option(args, "-as", "main")
	if p := s.named(name); p != nil && !closed(p.exited) {
		s.Fatalf("%s is still running; hang up first, or use start -as NAME", name)
	}
	p, err := spawn(name, s.binary, s.MkAbs("."), flags, s.environ())
	s.Check(err)
	s.processes = append(s.processes, p)
	s.use([]string{name})
}

func (s *script) use(args []string) {
	if s.current = s.named(args[0]); s.current == nil {
		s.Fatalf("no process is named %s", args[0])
	}
	s.Setenv("SIDECAR_PID", strconv.Itoa(s.current.cmd.Process.Pid))
}

func (s *script) hangup([]string) {
	p := s.sidecar()
	p.closeStdin()
	s.exits([]string{"0"})
	if l := p.unread(func(l *line) bool { return l.has("id") }); l != nil {
		s.Fatalf("unread at hangup: %s", match.Clip(l.text, 1000))
	}
}

func (s *script) restart([]string) {
	p := s.sidecar()
	if !closed(p.exited) {
		s.hangup(nil)
	}
	s.start(append([]string{"-as", p.name}, p.flags...))
}

func (s *script) closePipe(args []string) {
	switch p := s.sidecar(); args[0] {
	case "stdin":
		p.closeStdin()
	case "stdout":
		s.Check(p.stdout.Close())
	default:
		s.Fatalf("usage: close stdin|stdout")
	}
}

func (s *script) signal(args []string) {
	signals := map[string]syscall.Signal{"TERM": syscall.SIGTERM, "INT": syscall.SIGINT, "HUP": syscall.SIGHUP, "KILL": syscall.SIGKILL}
	signal, ok := signals[args[0]]
	if !ok {
		s.Fatalf("usage: signal TERM|INT|HUP|KILL")
	}
	s.Check(s.sidecar().cmd.Process.Signal(signal))
}

func (s *script) exits(args []string) {
	p, want := s.sidecar(), args[0]
	s.until(p.name+" to exit", func() bool { return closed(p.exited) })
	s.until("the end of stdout, which another process holds", func() bool { return closed(p.drained) })
	if want == "killed" && runtime.GOOS == "windows" {
		want = "1" // what Process.Kill gives there
	}
	if p.status() != want {
		s.Fatalf("%s exited with %s, want %s", p.name, p.status(), want)
	}
}

func (s *script) logged(args []string) {
	p, re := s.sidecar(), s.regexp(args[0])
	s.untilOrExit("stderr to match "+args[0], func() bool { return re.MatchString(p.stderrText()) })
}

func (s *script) notLogged(args []string) {
	s.barrier()
	if s.regexp(args[0]).MatchString(s.sidecar().stderrText()) {
		s.Fatalf("stderr matches %s", args[0])
	}
}

func (s *script) nowhere(args []string) {
	s.sidecar()
	for _, arg := range args {
		secret := s.expand(arg)
		for _, p := range s.processes {
			if strings.Contains(p.stderrText(), secret) {
				s.Fatalf("%q is on the stderr of %s", secret, p.name)
			}
			for _, l := range p.wire() {
				if !l.sent && (strings.Contains(l.text, secret) || strings.Contains(match.Text(l.fields), secret)) {
					s.Fatalf("%q is in %s", secret, match.Clip(l.text, 1000))
				}
			}
		}
	}
}

// untilOrExit is until for what only a living sidecar can bring about.
func (s *script) untilOrExit(what string, done func() bool) {
	p := s.sidecar()
	s.until(what, func() bool {
		over := closed(p.exited) && closed(p.drained) // read first, so that done sees its last words
		if done() {
			return true
		}
		if over {
			s.Fatalf("%s exited with %s while waiting for %s", p.name, p.status(), what)
		}
		return false
	})
}
