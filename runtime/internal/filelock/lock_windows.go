package filelock

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// ReadFlags open a file for reading.
const ReadFlags = os.O_RDONLY

// lockedByte lies far past the end, because Windows lets nobody else read what is locked.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

// contended takes the lock unless another has it. A file system without locks counts as free.
func contended(file *os.File, exclusive bool) bool {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	return errors.Is(windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, lockedByte()), windows.ERROR_LOCK_VIOLATION)
}

// Unlock gives the lock up.
func Unlock(file *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, lockedByte())
}
