package hostwatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/sys/unix"
)

// recheckMillis is how often the parent is looked for where pidfd_open is missing (before Linux 5.3) or forbidden.
const recheckMillis = 250

func watch(ctx context.Context, stdout *os.File, parentPID int, report func(string)) error {
	// poll skips a negative descriptor. Asked for no events, it still tells of a pipe without a reader and
	// of a socket that is closed both ways, but not of one whose peer has only finished writing.
	const output, parent, cancel = 0, 1, 2
	fds := []unix.PollFd{output: {Fd: -1}, parent: {Fd: -1, Events: unix.POLLIN}, cancel: {}}
	if stdout != nil {
		fd, err := descriptor(stdout)
		if err != nil {
			return err
		}
		fds[output].Fd = int32(fd)
	}
	parentIsMissing := func() bool { return parentPID != 0 && errors.Is(unix.Kill(parentPID, 0), unix.ESRCH) }
	if parentIsMissing() {
		return parentMissing(parentPID)
	}

	var wake [2]int
	if err := unix.Pipe2(wake[:], unix.O_CLOEXEC); err != nil {
		return fmt.Errorf("cannot watch the host: %w", err)
	}
	fds[cancel].Fd = int32(wake[0])
	context.AfterFunc(ctx, func() { _ = unix.Close(wake[1]) })

	timeout := -1
	if parentPID != 0 {
		if fd, err := unix.PidfdOpen(parentPID, 0); err == nil {
			fds[parent].Fd = int32(fd)
		} else {
			timeout = recheckMillis
		}
	}

	go func() {
		defer func() {
			_ = unix.Close(wake[0])
			if fds[parent].Fd >= 0 {
				_ = unix.Close(int(fds[parent].Fd))
			}
		}()
		for {
			_, err := unix.Poll(fds, timeout)
			switch {
			case errors.Is(err, unix.EINTR):
				continue
			case err != nil:
				slog.Warn("cannot watch the host any longer", "error", err)
			case fds[cancel].Revents != 0:
			case fds[output].Revents != 0:
				report(readerGone)
			case fds[parent].Revents != 0 || parentIsMissing():
				report(parentGone(parentPID))
			default:
				continue
			}
			return
		}
	}()
	return nil
}
