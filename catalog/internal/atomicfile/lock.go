package atomicfile

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = time.Millisecond

// ErrBusy says that another process held a lock for the whole wait.
var ErrBusy = errors.New("another process holds the lock")

// Lock takes the lock file at path, making it and its folders if need be. The system releases the
// lock when the process dies, so it never goes stale. The file stays: deleting it would let two
// processes lock different files of one name.
func Lock(path string, wait time.Duration) (unlock func(), err error) {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	} else if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}
