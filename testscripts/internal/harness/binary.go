package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/subagentd/subagentd"

var (
	binaryDir string // made and removed by Main
	buildOnce = sync.OnceValues(build)
)

// Main is the TestMain of a package that calls Binary or Params.
func Main(m *testing.M) {
	runAsProgram()
	var err error
	if binaryDir, err = os.MkdirTemp("", "subagentd-bin"); err == nil {
		err = installPrograms(binaryDir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(binaryDir)
	os.Exit(status)
}

// Binary builds cmd/subagentd on first use, and returns its path.
func Binary(tb testing.TB) string {
	tb.Helper()
	if binaryDir == "" {
		tb.Fatal("TestMain must call harness.Main")
	}
	path, err := buildOnce()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func build() (string, error) {
	path := filepath.Join(binaryDir, "subagentd")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if given := os.Getenv("SUBAGENTD_TEST_BINARY"); given != "" {
		program, err := os.ReadFile(given)
		if err != nil {
			return "", fmt.Errorf("SUBAGENTD_TEST_BINARY: %w", err)
		}
		return path, os.WriteFile(path, program, 0o755)
	}
	if err := dependOnSources(); err != nil {
		return "", err
	}
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", path}
	if raceEnabled {
		args = append(args, "-race")
	}
	if os.Getenv("SUBAGENTD_COVER") != "" {
		args = append(args, "-cover")
	}
	if output, err := exec.Command("go", append(args, module+"/cmd/subagentd")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building subagentd: %w\n%s", err, output)
	}
	return path, nil
}

// dependOnSources lists the binary's folders. Go's test cache notes what a test
// opens, but not what `go build` does, and would otherwise replay an old pass.
func dependOnSources() error {
	output, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(output)))
	for _, name := range []string{"go.mod", "go.sum", "protocol", "catalog", "runtime", "sidecar", "cmd"} {
		err := filepath.WalkDir(filepath.Join(root, name), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
