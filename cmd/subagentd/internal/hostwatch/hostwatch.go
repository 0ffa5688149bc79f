// Package hostwatch notices that the host has gone away, even while nothing is being written to it.
package hostwatch

import (
	"context"
	"fmt"
	"math"
	"os"
)

const readerGone = "the host closed stdout"

func parentGone(pid int) string { return fmt.Sprintf("parent process %d ended", pid) }

func parentMissing(pid int) error {
	return fmt.Errorf("parent process %d is not running; pass the host's own process id", pid)
}

// Watch yields one reason when stdout's reader is gone, or when the process parentPID (0 for none) ends.
// Only a pipe or a socket has a reader to lose: a file, a terminal and a nil stdout aren't watched.
// The watch ends with ctx; the channel is never closed. A parent that isn't running is an error.
func Watch(ctx context.Context, stdout *os.File, parentPID int) (<-chan string, error) {
	if parentPID < 0 || parentPID > math.MaxInt32 {
		return nil, parentMissing(parentPID)
	}
	if info, err := stdout.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		stdout = nil
	}
	gone := make(chan string, 1)
	if stdout == nil && parentPID == 0 {
		return gone, nil
	}
	report := func(reason string) {
		select {
		case gone <- reason:
		default:
		}
	}
	if err := watch(ctx, stdout, parentPID, report); err != nil {
		return nil, err
	}
	return gone, nil
}

// descriptor differs from Fd in leaving the file's blocking mode alone.
func descriptor(file *os.File) (fd uintptr, err error) {
	conn, err := file.SyscallConn()
	if err == nil {
		err = conn.Control(func(raw uintptr) { fd = raw })
	}
	if err != nil {
		return 0, fmt.Errorf("cannot watch stdout: %w", err)
	}
	return fd, nil
}
