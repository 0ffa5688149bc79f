package catalog

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"github.com/subagentd/subagentd/catalog/internal/atomicfile"
	"github.com/subagentd/subagentd/protocol"
)

const (
	lockName = ".subagentd.lock"
	lockWait = 10 * time.Second
)

// locked runs a mutation while no other can, in this process or another. The lock in ~/.agents
// stands for all of the user's documents, projects' too, whatever a sidecar's data folder is. Calls
// must not nest.
func (s *Store) locked(mutate func() error) error {
	s.migrateLegacy()
	return s.bothLocked(mutate)
}

func (s *Store) bothLocked(mutate func() error) error {
	if s.home != "" {
		path := filepath.Join(s.home, ".agents", lockName)
		switch unlock, err := atomicfile.Lock(path, lockWait); {
		case err == nil:
			defer unlock()
		case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
			// What is in a read-only ~/.agents can still be switched off.
		default:
			return lockFault(path, err)
		}
	}
	return s.stateLocked(mutate)
}

// stateLocked is the inner half of locked, for a change that touches no document.
func (s *Store) stateLocked(mutate func() error) error {
	path := s.stateFile(lockName)
	unlock, err := atomicfile.Lock(path, lockWait)
	if err != nil {
		return lockFault(path, err)
	}
	defer unlock()
	return mutate()
}

func lockFault(path string, err error) error {
	if errors.Is(err, atomicfile.ErrBusy) {
		return protocol.Errorf(protocol.CodeConflict, "another process has held %s for %s", path, lockWait).
			WithHint("try again, or end the subagentd that is stuck")
	}
	return writeFault(path, err)
}

// writeFault words a failure to change a file.
func writeFault(path string, err error) *protocol.Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return protocol.Errorf(protocol.CodeWriteFailed, "cannot write %s: %v", path, err).
		WithHint("check that the disk has room and that you may write to %s", filepath.Dir(path))
}
