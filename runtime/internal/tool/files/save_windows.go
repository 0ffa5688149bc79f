package files

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// keepOwner has nothing to do: a new file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}

// mayWrite leaves the decision to the rename, which the file's access list governs.
func mayWrite(string) bool { return true }

// rename tries for about a second, since Windows refuses while a sibling's
// grep or a virus scanner has the file open.
func rename(from, to string) error {
	for delay := time.Millisecond; ; delay *= 2 {
		err := os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || delay > time.Second {
			return err
		}
		time.Sleep(delay)
	}
}
