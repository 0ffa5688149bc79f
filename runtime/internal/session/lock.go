package session

import (
	"os"
	"time"

	"github.com/subagentd/subagentd/protocol"
)

// A writer locks its file, and the system unlocks it when the process dies. So the lock tells every
// process whether a session is being written, which a process id could not: ids are reused.

// lockTries outlast a reader, who takes the lock for an instant to see whether it is free.
const lockTries = 50

func lock(file *os.File) error {
	for range lockTries {
		if !contended(file, true) {
			return nil
		}
		time.Sleep(time.Millisecond)
	}
	return protocol.Errorf(protocol.CodeConflict, "the session in %s is running", file.Name()).WithHint("wait for it to end, or abort its run")
}

func hasWriter(file *os.File) bool {
	if contended(file, false) {
		return true
	}
	unlock(file)
	return false
}

// release gives up a file after a failure, which is the error worth reporting.
func release(file *os.File) {
	unlock(file)
	_ = file.Close()
}
