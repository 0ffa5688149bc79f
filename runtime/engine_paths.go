package runtime

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/subagentd/subagentd/runtime/internal/proc"
)

// hostPath takes a file's path as hosts write it: absolute, from "~/", relative to root, or as a file: URL.
func hostPath(path, root string) string {
	path = fromFileURL(path)
	if rest, found := strings.CutPrefix(filepath.ToSlash(path), "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// fromFileURL gives the path that a local file: URL names, and any other text as it is.
func fromFileURL(text string) string {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "file" || address.Path == "" || address.Host != "" && address.Host != "localhost" {
		return text
	}
	// On Windows a slash comes before the drive.
	if path := filepath.FromSlash(address.Path[1:]); filepath.IsAbs(path) {
		return path
	}
	return filepath.FromSlash(address.Path)
}

// LookPath finds a program as a run would: a bare name on environ's PATH, and any other relative to dir.
func LookPath(name, dir string, environ []string) (string, error) {
	return proc.LookPath(name, dir, environ)
}
