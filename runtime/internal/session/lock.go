package session

import (
	"os"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/filelock"
)

func lock(file *os.File) error {
	if filelock.Take(file) {
		return nil
	}
	return protocol.Errorf(protocol.CodeConflict, "the session in %s is running", file.Name()).WithHint("wait for it to end, or abort its run")
}
