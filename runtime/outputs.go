package runtime

import (
	"errors"
	"os"
	"path/filepath"
)

// outputFolder holds the whole of what was cut from this run's tool results and report.
// It is made on first use.
func (r *run) outputFolder() string { return filepath.Join(r.engine.realDataDir(), "outputs", r.key) }

func (r *run) createOutputFile() (*os.File, error) {
	if err := os.MkdirAll(r.outputFolder(), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(r.outputFolder(), "*.txt")
}

func (r *run) saveOutput(text string) (path string, err error) {
	file, err := r.createOutputFile()
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Close())
}

// realPath resolves the links in as much of path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
