package runtime

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/session"
)

// scope is the world as one call saw it on arrival. It never changes afterwards.
type scope struct {
	profile *profile.Profile
	catalog *catalog.Snapshot
	// root is the project's real path, or empty for a query without one.
	root   string
	parent protocol.Parent
	// overrides is read when a run is planned, and never for a launch.
	overrides *overrideFile
	sessions  func() *session.Store
	// spending is set when a run is planned. A prompt hands its own down to the runs that it starts.
	spending *budget
}

func (e *Engine) queryScope(projectPath string, parent protocol.Parent) (*scope, error) {
	root, err := catalog.ProjectRoot(projectPath)
	if err != nil {
		return nil, err
	}
	current, err := e.options.Profiles.Current()
	if err != nil {
		return nil, err
	}
	snapshot, err := e.options.Catalog.Snapshot(root, current)
	if err != nil {
		return nil, err
	}
	return &scope{profile: current, catalog: snapshot, root: root, parent: parent, overrides: &e.overrides, sessions: e.sessions}, nil
}

// workScope is like queryScope, but always has a project: the working directory stands in.
func (e *Engine) workScope(projectPath string, parent protocol.Parent) (*scope, error) {
	if projectPath != "" {
		return e.queryScope(projectPath, parent)
	}
	root, err := catalog.ProjectRoot(".")
	if err != nil {
		return nil, fmt.Errorf("no projectPath was given, and the working directory is unusable: %w", err)
	}
	// An app started from the desktop sits in one of these, which would make every file "in the project".
	home, _ := catalog.ProjectRoot(e.options.Home)
	if root == filepath.Dir(root) || root == home {
		return nil, protocol.Errorf(protocol.CodeInvalidParams,
			"no projectPath was given, and the working directory %s is too wide to be a project", root).
			WithHint("pass projectPath, or start subagentd in the project's folder")
	}
	return e.queryScope(root, parent)
}

// folder gives the real path of a cwd, which may be relative to the project.
func (s *scope) folder(cwd string) (string, error) {
	if cwd == "" {
		return s.root, nil
	}
	path := cwd
	if !filepath.IsAbs(cwd) && cwd != "~" && !strings.HasPrefix(filepath.ToSlash(cwd), "~/") {
		path = filepath.Join(s.root, cwd)
	}
	folder, err := catalog.ProjectRoot(path)
	if err != nil {
		return "", protocol.Errorf(protocol.CodeInvalidParams, "cwd %s is not a folder that can be opened", protocol.Quote(cwd)).
			WithHint("name an existing folder, absolute or relative to %s", s.root)
	}
	return folder, nil
}
