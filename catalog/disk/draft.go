package disk

import (
	"errors"
	"io/fs"
	"os"
)

// WriteDraft makes and syncs a new file, for [Rename] to put in place. It takes the owner and mode of
// old, the file that it will replace, or mode when old is nil. A failure leaves no draft behind.
func WriteDraft(path string, data []byte, mode fs.FileMode, old fs.FileInfo) error {
	if old != nil {
		mode = 0o600
	}
	draft, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err == nil && old != nil {
		keepOwner(draft, old)
		err = draft.Chmod(old.Mode())
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
