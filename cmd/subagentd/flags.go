package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/sidecar"
)

type serveFlags struct {
	dataDir   string
	profile   string
	parentPID int
	version   bool
}

func parseFlags(args []string) (serveFlags, error) {
	var flags serveFlags
	set := flag.NewFlagSet("subagentd", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Func("data-dir", "", pathFlag(&flags.dataDir))
	set.Func("profile", "", pathFlag(&flags.profile))
	set.Func("parent-pid", "", func(value string) error {
		pid, err := strconv.ParseInt(value, 10, 32)
		if err != nil || pid <= 0 {
			return errors.New("it must be a process id above 0")
		}
		flags.parentPID = int(pid)
		return nil
	})
	set.BoolVar(&flags.version, "version", false, "")
	if err := set.Parse(args); err != nil {
		return flags, explainFlagError(set, err)
	}
	if set.NArg() > 0 {
		return flags, fmt.Errorf("argument %s is unexpected; a command goes before its flags", protocol.Quote(set.Arg(0)))
	}
	return flags, nil
}

// pathFlag refuses an empty path, which is usually an unset variable and would quietly mean the default.
func pathFlag(target *string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New("the path is empty")
		}
		*target = value
		return nil
	}
}

func explainFlagError(set *flag.FlagSet, err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err
	}
	known := []string{"help"}
	set.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	return fmt.Errorf("flag --%s is unknown; did you mean --%s?", name, protocol.Nearest(name, known))
}

// options fills in the defaults and makes every path absolute.
func (f serveFlags) options() (sidecar.Options, error) {
	home, err := homeDir()
	if err != nil {
		return sidecar.Options{}, err
	}
	dataDir, err := absolute(cmp.Or(f.dataDir, os.Getenv("SUBAGENTD_DATA_DIR"), filepath.Join(userDataDir(home), "subagentd")), home)
	if err != nil {
		return sidecar.Options{}, err
	}
	profile, err := absolute(cmp.Or(f.profile, filepath.Join(dataDir, "profile.yaml")), home)
	return sidecar.Options{
		Home:            home,
		DataDir:         dataDir,
		ProfilePath:     profile,
		ProfileRequired: f.profile != "",
		Environ:         os.Environ(),
		Version:         version,
		Log:             os.Stderr,
	}, err
}

// homeDir also works for a host that spawns with an environment of its own making.
func homeDir() (string, error) {
	home, err := os.UserHomeDir()
	if err == nil {
		return filepath.Abs(home)
	}
	if account, lookupErr := user.Current(); lookupErr == nil && account.HomeDir != "" {
		return account.HomeDir, nil
	}
	return "", fmt.Errorf("cannot find the home folder: %w", err)
}

func userDataDir(home string) string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support")
	case "windows":
		return cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home, ".local", "share")
}

// absolute expands ~ itself, because a host spawns without a shell.
func absolute(path, home string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		path = home + rest
	}
	resolved, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("cannot resolve %s: %w", protocol.Quote(path), err)
	}
	return resolved, nil
}
