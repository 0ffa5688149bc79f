package files

import (
	"crypto/rand"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// pathLocks order the changes to each file, across all runs. Paths share a
// fixed set of locks, and nobody holds two.
var pathLocks [256]sync.Mutex

func lockPath(path string) (unlock func()) {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(strings.ToLower(path))) // many file systems ignore case
	lock := &pathLocks[hash.Sum32()%uint32(len(pathLocks))]
	lock.Lock()
	return lock.Unlock
}

// save puts data at path in one step, so that neither a reader nor a crash
// finds half of it. old describes the file being replaced, if there is one.
func save(path string, data []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	draftPath := filepath.Join(filepath.Dir(path), ".subagentd-"+rand.Text()+".tmp")
	draft, err := os.OpenFile(draftPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err == nil && old != nil {
		keepOwner(draft, old)
		err = draft.Chmod(old.Mode())
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = rename(draftPath, path)
	}
	if err != nil {
		_ = os.Remove(draftPath)
	}
	return err
}
