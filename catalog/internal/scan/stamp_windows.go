package scan

import (
	"os"
	"syscall"
)

// stampOf uses the creation time to tell files apart: a stat on Windows shows no change time or inode.
func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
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
