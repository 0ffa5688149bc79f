//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what it may: only root can give a file away, and others can set just the group.
func keepOwner(draft *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && draft.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = draft.Chown(-1, int(stat.Gid))
	}
}

func rename(from, to string) error { return os.Rename(from, to) }

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	// Some network and FUSE file systems cannot sync a folder.
	if err = folder.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, folder.Close())
}
