package faults

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const noLimit = unix.RLIM_INFINITY

// limitFileSize stands in for a full disk: a write is cut at the limit, and fails with EFBIG instead of ENOSPC.
func (s *story) limitFileSize(bytes uint64) {
	var limit unix.Rlimit
	must(s.T, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	limit.Cur = min(bytes, limit.Max)
	must(s.T, unix.Prlimit(s.sidecar.cmd.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
}

// setWritable stands in for a read-only disk: the error is EACCES instead of EROFS, and open files can still be written.
func (s *story) setWritable(writable bool) {
	must(s.T, filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			mode := fs.FileMode(0o400)
			if entry.IsDir() {
				mode |= 0o100
			}
			if writable {
				mode |= 0o200
			}
			err = os.Chmod(path, mode)
		}
		if os.IsNotExist(err) {
			return nil // The sidecar is at work.
		}
		return err
	}))
}
