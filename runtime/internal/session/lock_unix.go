//go:build unix

package session

import (
	"errors"
	"os"
	"syscall"
)

// openFlags keep a named pipe from blocking the reader.
const openFlags = os.O_RDONLY | syscall.O_NONBLOCK

// contended takes the lock unless another has it. A file system without locks counts as free.
func contended(file *os.File, exclusive bool) bool {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	return errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// unlock is needed before a close, since a process between fork and exec shares the descriptor.
func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
