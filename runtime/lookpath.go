package runtime

import "github.com/subagentd/subagentd/runtime/internal/proc"

// LookPath finds a program as a run would: a bare name on environ's PATH, and any other relative to dir.
func LookPath(name, dir string, environ []string) (string, error) {
	return proc.LookPath(name, dir, environ)
}
