// Package filelock tells every process whether a file is being written. A writer locks its file, and
// the system unlocks it when the process dies. A process id could not do that: ids are reused.
package filelock

import (
	"os"
	"time"
)

// tries outlast a reader, who takes the lock for an instant to see whether it is free.
const tries = 50

// Take is false when another has the lock.
func Take(file *os.File) bool {
	for range tries {
		if !contended(file, true) {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// Held says whether another has the lock.
func Held(file *os.File) bool {
	if contended(file, false) {
		return true
	}
	Unlock(file)
	return false
}

// Release unlocks and closes a file whose errors no longer matter.
func Release(file *os.File) {
	Unlock(file)
	_ = file.Close()
}
