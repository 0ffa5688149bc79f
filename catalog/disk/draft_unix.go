//go:build unix

package disk

import (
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

// Rename replaces to in one step.
func Rename(from, to string) error { return os.Rename(from, to) }
