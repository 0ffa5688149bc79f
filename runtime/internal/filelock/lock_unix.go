//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

// ReadFlags keep a named pipe from blocking the reader.
const ReadFlags = os.O_RDONLY | syscall.O_NONBLOCK

// contended takes the lock unless another has it. A file system without locks counts as free.
func contended(file *os.File, exclusive bool) bool {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	return errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Unlock is needed before a close, since a process between fork and exec shares the descriptor.
func Unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
