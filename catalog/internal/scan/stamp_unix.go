//go:build unix

package scan

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// stampOf includes the change time and the inode, which a tool that restores the modification
// time cannot keep.
func stampOf(path string) (stamp, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &stat)
	}
	if err != nil {
		return stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stamp{size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(), identity: stat.Ino}, nil
}
