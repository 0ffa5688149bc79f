package catalog

import (
	"maps"
	"slices"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// stateKey names a document of the user's in the state file. It comes from the file's name, since
// a file that is broken for a while has no id, and must not come back switched on.
func stateKey(path string) string { return fileStem(path) }

// SetSubagentEnabled switches one of the user's own subagents, in every project.
func (s *Store) SetSubagentEnabled(params protocol.SubagentSwitchParams, p *profile.Profile) (protocol.SubagentResult, error) {
	return s.subagents.mutate(params.SubagentParams, p, func(_ *subagentView, rows []*ranked) (string, error) {
		return rows[0].Path, s.subagents.edit(rows, func(entry *activation.Entry) { entry.Enabled = params.Enabled.On })
	})
}

// SetSubagentScope says where one of the user's own subagents is offered.
func (s *Store) SetSubagentScope(params protocol.SubagentScopeParams, p *profile.Profile) (protocol.SubagentResult, error) {
	return s.subagents.mutate(params.SubagentParams, p, func(_ *subagentView, rows []*ranked) (string, error) {
		scope, err := realScope(params.Scope, rows[0].Scope)
		if err != nil {
			return "", err
		}
		return rows[0].Path, s.subagents.edit(rows, func(entry *activation.Entry) { entry.Scope = &scope })
	})
}

// realScope resolves a scope's projects. One that is in old may be gone, so that a host can send
// back what it was given.
func realScope(scope, old protocol.Scope) (protocol.Scope, error) {
	resolved := protocol.Scope{Mode: scope.Mode}
	switch scope.Mode {
	case protocol.ScopeGlobal:
		return resolved, nil
	case protocol.ScopeProjects:
	default:
		return resolved, protocol.Errorf(protocol.CodeInvalidParams, `field "scope.mode" is required`).WithHint("use global or projects")
	}
	for _, path := range scope.Projects {
		if path == "" {
			return resolved, protocol.Errorf(protocol.CodeInvalidParams, `field "scope.projects" has an empty path`).
				WithHint("give the absolute path of each project")
		}
		root, err := ProjectRoot(path)
		if err != nil {
			if root = path; !slices.Contains(old.Projects, path) {
				return resolved, err
			}
		}
		resolved.Projects = append(resolved.Projects, root)
	}
	resolved.Projects = distinct(resolved.Projects)
	return resolved, nil
}

// mutate runs change under the lock, on the user's own rows that params name. change returns the
// path of the row to report, or "" for none.
func (s *subagentShelf) mutate(
	params protocol.SubagentParams, p *profile.Profile, change func(*subagentView, []*ranked) (string, error),
) (result protocol.SubagentResult, err error) {
	err = s.store.locked(func() error {
		view, rows, err := s.find(params, p)
		if err != nil {
			return err
		}
		if rows[0].ReadOnly {
			return rows[0].readOnlyFault()
		}
		path, err := change(view, slices.DeleteFunc(rows, func(row *ranked) bool { return row.ReadOnly }))
		if err == nil && path != "" {
			result, err = s.resultAt(path, params.ProjectPath, p)
		}
		return err
	})
	return result, err
}

func (s *subagentShelf) resultAt(path, projectPath string, p *profile.Profile) (protocol.SubagentResult, error) {
	view, rows, err := s.find(protocol.SubagentParams{Path: path, ProjectPath: projectPath}, p)
	if err != nil {
		return protocol.SubagentResult{}, err
	}
	return view.result(rows[0]), nil
}

// edit changes every row, so that switching an id off doesn't let a stray duplicate run in its place.
func (s *subagentShelf) edit(rows []*ranked, change func(*activation.Entry)) error {
	return s.state().Update(func(state *activation.State) {
		for _, row := range rows {
			state.Edit("", stateKey(row.Path), change)
		}
	})
}

// setEntry replaces the state of the file at path. The caller holds the lock.
func (s *subagentShelf) setEntry(path string, to activation.Entry) error {
	return s.state().Update(func(state *activation.State) {
		state.Edit("", stateKey(path), func(entry *activation.Entry) { *entry = to })
	})
}

// prune drops the state of files that are gone. The caller holds the lock, so the scan cannot miss
// a file that another process has just made and switched off.
func (s *subagentShelf) prune(p *profile.Profile) error {
	orphans := s.view("", p).orphans()
	return s.state().Update(func(state *activation.State) {
		state.Prune("", func(key string) bool {
			_, gone := orphans[key]
			return gone
		})
	})
}

func (v *subagentView) orphans() map[string]activation.Entry {
	own := v.own()
	if !own.complete() {
		return nil
	}
	orphans := maps.Clone(v.state.Global)
	for _, file := range own.listing.Files {
		delete(orphans, stateKey(file.Path))
	}
	return orphans
}
