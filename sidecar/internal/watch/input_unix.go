//go:build unix

package watch

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// InputComplete reports whether in is a pipe that its writer has closed. Such a host has sent its
// last request, and could not list again after a notification.
func InputComplete(in io.Reader) (complete bool) {
	file, ok := in.(*os.File)
	if !ok {
		return false
	}
	if conn, err := file.SyscallConn(); err == nil {
		// When in doubt, there may be more.
		_ = conn.Control(func(fd uintptr) {
			fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, err := unix.Poll(fds, 0)
			complete = err == nil && fds[0].Revents&unix.POLLHUP != 0
		})
	}
	return complete
}
