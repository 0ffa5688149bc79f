package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// column is one level of a shelf, as one project sees it.
type column[T any] struct {
	*shelfView[T]
	level protocol.Level
	// project is a real path, or "".
	project string
}

// column checks a request's level, which is global by default. It fails while the state is unreadable.
func (s *shelf[T]) column(params protocol.LevelParams, p *profile.Profile) (column[T], error) {
	level := cmp.Or(params.Level, protocol.LevelGlobal)
	if level == protocol.LevelProject && strings.TrimSpace(params.ProjectPath) == "" {
		return column[T]{}, protocol.Errorf(protocol.CodeCapabilityInvalid, "level project needs a projectPath").
			WithHint("pass the project's folder as projectPath, or use level global")
	}
	project, err := ProjectRoot(params.ProjectPath)
	if err != nil {
		return column[T]{}, err
	}
	view := s.view(project, p)
	if view.state.Fault != nil {
		return column[T]{}, view.state.Fault
	}
	return column[T]{view, level, project}, nil
}

// rows are the level's records by id, and the strongest first under one id.
func (c column[T]) rows() []*record[T] {
	rows := slices.DeleteFunc(slices.Clone(c.records), func(r *record[T]) bool { return r.Level != c.level })
	slices.SortStableFunc(rows, byID)
	return rows
}

// list returns one level's records and diagnostics, and prunes its state. It takes the lock itself,
// and only when there is something to prune.
func (s *shelf[T]) list(params protocol.LevelParams, p *profile.Profile) ([]*record[T], []protocol.Diagnostic, error) {
	c, err := s.column(params, p)
	if err != nil {
		return nil, nil, err
	}
	diagnostics := append([]protocol.Diagnostic{}, c.byLevel[c.level]...)
	if len(s.orphans(c)) > 0 {
		// A data folder that can't be written to must not hide the list.
		if err := s.store.stateLocked(func() error { return s.prune(params, p) }); err != nil {
			diagnostics = append(diagnostics, diagnose(protocol.SeverityWarning, s.store.switchesFile(s.kind), 0, protocol.AsError(err)))
		}
	}
	return c.rows(), diagnostics, nil
}

// find returns the strongest record that has the id, and the source and path if they are given.
// Without a level, either of those may also name a project's record.
func (s *shelf[T]) find(params protocol.CapabilityParams, p *profile.Profile) (*record[T], error) {
	c, err := s.column(params.LevelParams, p)
	if err != nil {
		return nil, err
	}
	rows := c.rows()
	if params.Level == "" && (params.Source != "" || params.Path != "") {
		rows = c.records
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *record[T]) bool {
		return params.Source != "" && r.Source != params.Source || params.Path != "" && r.Path != filepath.Clean(params.Path)
	})
	if i := slices.IndexFunc(rows, func(r *record[T]) bool { return r.ID == params.ID }); i >= 0 {
		return rows[i], nil
	}
	if i := slices.IndexFunc(rows, func(r *record[T]) bool { return strings.EqualFold(r.ID, params.ID) }); i >= 0 {
		return rows[i], nil
	}
	missing := protocol.Errorf(protocol.CodeNotFound, "no %s %s at level %s", s.noun, protocol.Quote(params.ID), c.level)
	if i := slices.IndexFunc(c.records, func(r *record[T]) bool { return r.ID == params.ID }); i >= 0 {
		return nil, missing.WithHint("there is one at level %s, with the path %s", c.records[i].Level, c.records[i].Path)
	}
	ids := make([]string, len(rows))
	for i, r := range rows {
		ids[i] = r.ID
	}
	return nil, missing.WithHint("%s", protocol.Suggest(params.ID, ids))
}

// findOwn is like find, for a record that is about to be changed or removed.
func (s *shelf[T]) findOwn(params protocol.CapabilityParams, p *profile.Profile) (*record[T], error) {
	r, err := s.find(params, p)
	if err == nil && r.ReadOnly {
		return nil, protocol.Errorf(protocol.CodeReadOnly, "%s %s belongs to the source %q, which is never written to", s.noun, protocol.Quote(r.ID), r.root.Source).
			WithHint("edit %s yourself, switch it off, or make your own with the same id", r.Path)
	}
	return r, err
}

// ownRoot returns the .agents folder in which a level's new documents go.
func (s *shelf[T]) ownRoot(c column[T]) (Root, error) {
	for _, root := range c.roots {
		if root.Level != c.level || root.Source != "" {
			continue
		}
		// A cloned repository must not steer a write elsewhere with a link.
		for _, path := range []string{root.Path, filepath.Dir(root.Path)} {
			if _, err := os.Lstat(path); err == nil {
				return root.Root, s.store.admit(root.Root, path)
			}
		}
		return root.Root, nil
	}
	if c.level == protocol.LevelProject {
		return Root{}, protocol.Errorf(protocol.CodeCapabilityInvalid, "the home folder has no project level: its .agents is the global one").
			WithHint("use level global")
	}
	return Root{}, protocol.Errorf(protocol.CodeCapabilityInvalid, "there is no global level without a home folder").
		WithHint("set HOME, or USERPROFILE on Windows")
}

// checkID refuses an id for a new document that would not be one visible file name on every system.
func checkID(code protocol.ErrorCode, id string) error {
	unsafe := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.", r)
	}
	if id == "" || len(id) > maxHandleBytes || strings.ContainsFunc(id, unsafe) || id[0] == '.' || id[0] == '-' || strings.HasSuffix(id, ".") {
		return protocol.Errorf(code, "id %s cannot name a file", protocol.Quote(id)).
			WithHint("use up to %d letters, digits, hyphens, underscores and inner dots, starting with a letter or digit", maxHandleBytes)
	}
	stem, _, _ := strings.Cut(strings.ToLower(id), ".")
	numbered := len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && stem[3] >= '0' && stem[3] <= '9'
	if numbered || slices.Contains([]string{"con", "prn", "aux", "nul"}, stem) {
		return protocol.Errorf(code, "id %s is the name of a device on Windows", protocol.Quote(id)).WithHint("choose another id")
	}
	return nil
}
