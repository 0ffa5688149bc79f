package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCreateNeverOverwrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "a.md")
	must(t, Create(path, []byte("first"), 0o600))
	if err := Create(path, []byte("second"), 0o600); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the second create gave %v", err)
	}
	data, err := os.ReadFile(path)
	must(t, err)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(data) != "first" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %v", data, entries)
	}
}

func TestWriteKeepsModeAndSweepsOnlyOldDrafts(t *testing.T) {
	folder := t.TempDir()
	path, abandoned, inUse := filepath.Join(folder, "a.md"), DraftIn(folder), DraftIn(folder)
	for _, file := range []string{path, abandoned, inUse} {
		must(t, os.WriteFile(file, nil, 0o600))
	}
	must(t, os.Chmod(path, 0o750))
	must(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*draftLifetime)))
	must(t, Write(path, []byte("new"), 0o666))

	info, err := os.Stat(path)
	must(t, err)
	if goruntime.GOOS != "windows" && info.Mode() != 0o750 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("the abandoned draft is still there")
	}
	_, err = os.Stat(inUse)
	must(t, err)
}

func TestLockWaitIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(path, time.Minute)
	must(t, err)
	if _, err := Lock(path, 5*time.Millisecond); !errors.Is(err, ErrBusy) {
		t.Errorf("a held lock gave %v", err)
	}
	unlock()
	unlock, err = Lock(path, time.Minute)
	must(t, err)
	unlock()
}
