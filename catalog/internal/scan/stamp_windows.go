package scan

import (
	"os"
	"syscall"
)

type openedFolder struct{ path string }

func openFolder(path string) openedFolder { return openedFolder{path} }

func (openedFolder) close() {}

// stamp is never reliable: Windows may put off updating a folder's time.
func (openedFolder) stamp() (result stamp, reliable bool) { return result, false }

// stampOf uses the creation time to tell files apart: a stat on Windows shows no change time or inode.
func (f openedFolder) stampOf(name string) (stamp, error) {
	info, err := os.Stat(f.path + `\` + name)
	if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	result := stamp{size: info.Size(), modified: modified, changed: modified}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		result.identity = uint64(data.CreationTime.Nanoseconds())
	}
	return result, nil
}
