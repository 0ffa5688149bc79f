package catalog

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// ListSubagents returns the user's own rows, and drops the state of files that are gone.
func (s *Store) ListSubagents(params protocol.ProjectParams, p *profile.Profile) (protocol.SubagentList, error) {
	view, err := s.subagents.open(params.ProjectPath, p)
	if err != nil {
		return protocol.SubagentList{}, err
	}
	list := view.list(func(*ranked) bool { return true })
	if len(view.orphans()) > 0 {
		if err := s.locked(func() error { return s.subagents.prune(p) }); err != nil {
			list.Diagnostics = append(list.Diagnostics, diagnose(protocol.SeverityWarning, s.switchesFile(protocol.KindSubagent), 0, protocol.AsError(err)))
		}
	}
	return list, nil
}

// ActiveSubagents returns the user's own valid rows that are enabled and in scope. One may still
// lose to a project's, or be over the limit: its State says so.
func (s *Store) ActiveSubagents(params protocol.ProjectParams, p *profile.Profile) (protocol.SubagentList, error) {
	view, err := s.subagents.open(params.ProjectPath, p)
	if err != nil {
		return protocol.SubagentList{}, err
	}
	return view.list(func(row *ranked) bool {
		return row.State == protocol.StateActive || row.State == protocol.StateShadowed || row.State == protocol.StateOverLimit
	}), nil
}

// ReadSubagent returns any row, even an invalid one, with its body as it is in the file.
func (s *Store) ReadSubagent(params protocol.SubagentParams, p *profile.Profile) (protocol.SubagentDocument, error) {
	view, rows, err := s.subagents.find(params, p)
	if err != nil {
		return protocol.SubagentDocument{}, err
	}
	body := rows[0].definition.text
	if document, err := frontmatter.Parse(body, definitionKeys()); err == nil {
		body = document.Body
	}
	return protocol.SubagentDocument{
		SubagentResult: view.result(rows[0]), Body: body,
		IgnoredTools: rows[0].definition.ignoredTools, IgnoredDisallowedTools: rows[0].definition.ignoredBans,
	}, nil
}

// RevealSubagent returns the path of a row's file.
func (s *Store) RevealSubagent(params protocol.SubagentParams, p *profile.Profile) (protocol.Revealed, error) {
	_, rows, err := s.subagents.find(params, p)
	if err != nil {
		return protocol.Revealed{}, err
	}
	if rows[0].Path == "" {
		return protocol.Revealed{}, rows[0].readOnlyFault()
	}
	return protocol.Revealed{Path: rows[0].Path}, nil
}

// open is view for a settings page, which must not take withheld rows for an empty folder.
func (s *subagentShelf) open(projectPath string, p *profile.Profile) (*subagentView, error) {
	project, err := ProjectRoot(projectPath)
	if err != nil {
		return nil, err
	}
	view := s.view(project, p)
	if view.state.Fault != nil {
		return nil, view.state.Fault
	}
	return view, nil
}

// find returns at least one row, the likeliest to be meant first.
func (s *subagentShelf) find(params protocol.SubagentParams, p *profile.Profile) (*subagentView, []*ranked, error) {
	view, err := s.open(params.ProjectPath, p)
	if err != nil {
		return nil, nil, err
	}
	rows, err := view.matching(params)
	slices.SortStableFunc(rows, func(a, b *ranked) int { return cmp.Compare(a.remoteness(), b.remoteness()) })
	return view, rows, err
}

// remoteness puts the user's own rows before the others.
func (r *ranked) remoteness() int {
	if r.ReadOnly {
		return 3 + r.standing()
	}
	return r.standing()
}

// standing puts the row that runs first, and an invalid one last.
func (r *ranked) standing() int {
	switch r.State {
	case protocol.StateActive:
		return 0
	case protocol.StateInvalid:
		return 2
	default:
		return 1
	}
}

// matching returns at least one row, strongest first. An id is compared, never made into a path.
func (v *subagentView) matching(params protocol.SubagentParams) ([]*ranked, error) {
	id := strings.TrimSpace(params.ID)
	if id == "" && params.Path == "" {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, `field "id" is required`).WithHint("give the id or the path of a row")
	}
	var byID, byName []*ranked
	var ids []string
	for _, row := range v.rows {
		if params.Source != "" && row.Source != params.Source || params.Path != "" && !sameEntry(row.Path, params.Path) {
			continue
		}
		if ids = append(ids, row.ID); id == "" || strings.EqualFold(row.ID, id) {
			byID = append(byID, row)
		} else if strings.EqualFold(row.DisplayName, id) {
			byName = append(byName, row)
		}
	}
	switch {
	case byID != nil:
		return byID, nil
	case byName != nil:
		return byName, nil
	case ids == nil && params.Path != "":
		return nil, protocol.Errorf(protocol.CodeNotFound, "no subagent has the path %s", protocol.Quote(params.Path)).
			WithHint("give a path from subagent/catalog, with the same projectPath")
	}
	fault := protocol.Errorf(protocol.CodeNotFound, "unknown subagent %s", protocol.Quote(id))
	if own := v.own(); own.listing != nil && own.listing.Err != nil {
		return nil, fault.WithHint("%s", readFault(protocol.CodeUnreadable, own.Path, own.listing.Err).Explain())
	}
	if ids == nil {
		return nil, fault.WithHint("no row has the source %s; a project's rows need projectPath", params.Source)
	}
	return nil, fault.WithHint("%s", protocol.Suggest(id, distinct(ids)))
}

// sameEntry follows links in the folders, but not in the file: a link is a row of its own.
func sameEntry(rowPath, given string) bool {
	if rowPath == "" || filepath.Base(rowPath) != filepath.Base(given) {
		return false
	}
	a, errA := existingPath(filepath.Dir(rowPath))
	b, errB := existingPath(filepath.Dir(given))
	return errA == nil && errB == nil && a == b
}

func (v *subagentView) list(keep func(*ranked) bool) protocol.SubagentList {
	list := protocol.SubagentList{Subagents: []protocol.Subagent{}, Diagnostics: []protocol.Diagnostic{}}
	own := v.own().Path
	paths := map[string]bool{own: true}
	for _, row := range v.rows {
		if !row.ReadOnly && keep(row) {
			list.Subagents, paths[row.Path] = append(list.Subagents, row.Subagent), true
		}
	}
	slices.SortStableFunc(list.Subagents, func(a, b protocol.Subagent) int { return cmp.Compare(a.Name, b.Name) })
	for _, diagnostic := range v.Diagnostics {
		if own != "" && paths[diagnostic.Path] {
			list.Diagnostics = append(list.Diagnostics, diagnostic)
		}
	}
	return list
}

func (v *subagentView) result(row *ranked) protocol.SubagentResult {
	result := protocol.SubagentResult{Subagent: row.Subagent, Diagnostics: []protocol.Diagnostic{}}
	for _, diagnostic := range v.Diagnostics {
		if row.Path != "" && diagnostic.Path == row.Path {
			result.Diagnostics = append(result.Diagnostics, diagnostic)
		}
	}
	return result
}

func (r *ranked) readOnlyFault() error {
	if r.Source == protocol.SourceReserved {
		return protocol.Errorf(protocol.CodeReadOnly, "%q is reserved, and has no file or settings", r.ID).
			WithHint("make your own with subagent/create, copyFrom %q and another name", r.ID)
	}
	if r.Path == "" {
		return protocol.Errorf(protocol.CodeReadOnly, "%q ships with subagentd, and has no file or settings", r.ID).
			WithHint("make your own with subagent/create and copyFrom %q", r.ID)
	}
	return protocol.Errorf(protocol.CodeReadOnly, "%q is another tool's file, %s", r.ID, r.Path).
		WithHint("edit it there, or make your own with subagent/create and copyFrom")
}
