package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/internal/atomicfile"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

const definitionMode = 0o644

// CreateSubagent writes ~/.agents/subagents/<id>.md. It starts enabled, and in scope everywhere.
func (s *Store) CreateSubagent(params protocol.SubagentCreateParams, p *profile.Profile) (result protocol.SubagentResult, err error) {
	err = s.locked(func() error {
		view, err := s.subagents.open(params.ProjectPath, p)
		if err != nil {
			return err
		}
		data, id, err := view.draftNew(params)
		if err != nil {
			return err
		}
		path, err := view.vacantPath(id, "")
		if err != nil {
			return err
		}
		if err := view.checkRoom(); err != nil {
			return err
		}
		if err := s.subagents.setEntry(path, activation.Entry{}); err != nil {
			return err
		}
		if err := atomicfile.Create(path, data, definitionMode); err != nil {
			return writeFault(path, err)
		}
		result, err = s.subagents.resultAt(path, params.ProjectPath, p)
		return err
	})
	return result, err
}

func (v *subagentView) draftNew(params protocol.SubagentCreateParams) (data []byte, id string, err error) {
	fields, template := params.SubagentFields, ""
	if params.CopyFrom != "" {
		original, err := v.original(params.CopyFrom)
		if err != nil {
			return nil, "", err
		}
		fields, template = copyOf(original, fields), original.text
	}
	if handle(fields.Name.Value) == "" {
		fault := invalid("no handle can be made of the name %s", protocol.Quote(fields.Name.Value))
		if strings.TrimSpace(fields.Name.Value) == "" {
			fault = invalid("name is missing")
		}
		return nil, "", fault.WithHint("give a name that has a letter from a to z or a digit")
	}
	return draft("", []byte(template), fields)
}

// original finds what copyFrom names. An id means the row that runs, if one does.
func (v *subagentView) original(idOrPath string) (*definition, error) {
	params := protocol.SubagentParams{ID: idOrPath}
	if filepath.IsAbs(idOrPath) || strings.HasPrefix(idOrPath, "~") {
		params = protocol.SubagentParams{Path: idOrPath}
	}
	rows, err := v.matching(params)
	if err != nil {
		return nil, err
	}
	row := slices.MinFunc(rows, func(a, b *ranked) int { return cmp.Compare(a.standing(), b.standing()) })
	if fault := row.definition.fault(); fault != nil {
		return nil, invalid("cannot copy %s: %s", row.Path, fault.Message).WithHint("%s", fault.Hint)
	}
	return row.definition, nil
}

// UpdateSubagent changes the given fields of one of the user's own files. A new id moves the file
// and its state; formerID is the id that it had.
func (s *Store) UpdateSubagent(params protocol.SubagentUpdateParams, p *profile.Profile) (result protocol.SubagentResult, formerID string, err error) {
	result, err = s.subagents.mutate(params.SubagentParams, p, func(view *subagentView, rows []*ranked) (string, error) {
		row := rows[0]
		formerID = row.ID
		saved, err := textfile.ReadRaw(row.Path, scan.MaxBytes)
		if err != nil {
			return "", readFault(protocol.CodeSubagentInvalid, row.Path, err)
		}
		data, id, err := redraft(row.definition, saved, params.SubagentFields)
		if err != nil {
			return "", err
		}
		path := row.Path
		if id != row.ID {
			if path, err = view.vacantPath(id, row.Path); err != nil {
				return "", err
			}
		}
		if !slices.Equal(data, saved) {
			if err := atomicfile.Write(row.Path, data, definitionMode); err != nil {
				return "", writeFault(row.Path, err)
			}
		}
		if path == row.Path {
			return path, nil
		}
		return path, s.subagents.move(row.Path, path, view.state.Global[stateKey(row.Path)], p)
	})
	return result, formerID, err
}

// move has the state under both names while it renames, so a crash at any step switches nothing on.
func (s *subagentShelf) move(from, to string, entry activation.Entry, p *profile.Profile) error {
	if err := s.setEntry(to, entry); err != nil {
		return err
	}
	if err := atomicfile.Move(from, to); err != nil {
		return writeFault(to, err)
	}
	return s.prune(p)
}

// RemoveSubagent deletes one of the user's own files, or only the link if it is one, and returns
// the id that it had.
func (s *Store) RemoveSubagent(params protocol.SubagentParams, p *profile.Profile) (id string, err error) {
	_, err = s.subagents.mutate(params, p, func(_ *subagentView, rows []*ranked) (string, error) {
		if id = rows[0].ID; len(rows) > 1 {
			return "", protocol.Errorf(protocol.CodeConflict, "both %s and %s have the id %q", rows[0].Path, rows[1].Path, id).
				WithHint("give the path of the one to remove")
		}
		if err := atomicfile.Remove(rows[0].Path); err != nil {
			return "", writeFault(rows[0].Path, err)
		}
		return "", s.subagents.prune(p)
	})
	return id, err
}

// vacantPath returns where a definition with this id belongs. current is where it is now, or "".
func (v *subagentView) vacantPath(id, current string) (string, error) {
	own := v.own()
	switch {
	case own.listing == nil:
		return "", protocol.Errorf(protocol.CodeWriteFailed, "there is no home folder to keep subagents in").
			WithHint("start subagentd with HOME set, or USERPROFILE on Windows")
	case own.listing.Err != nil:
		return "", readFault(protocol.CodeWriteFailed, own.Path, own.listing.Err)
	case !filepath.IsLocal(id):
		return "", invalid("%q cannot be a file's name on this system", id).WithHint("choose another name")
	}
	taken := func(by string) error {
		return invalid("the name %q is taken by %s", id, by).WithHint("choose another name, or update that subagent")
	}
	for _, row := range v.rows {
		if row.Source == protocol.SourceReserved && row.ID == id {
			return "", invalid("the name %q is reserved", id).WithHint("choose another name")
		}
		if !row.ReadOnly && row.Path != current && (row.ID == id || strings.EqualFold(stateKey(row.Path), id)) {
			return "", taken(row.Path)
		}
	}
	if current != "" && strings.EqualFold(stateKey(current), id) {
		return current, nil
	}
	path := filepath.Join(own.Path, id+".md")
	if _, err := os.Lstat(path); err == nil {
		return "", taken(path)
	}
	return path, nil
}

// checkRoom counts rows that are off too, so that switching one on never drops another.
func (v *subagentView) checkRoom() error {
	ids := map[string]bool{}
	for _, row := range v.rows {
		if !row.ReadOnly && row.State != protocol.StateInvalid {
			ids[row.ID] = true
		}
	}
	if limit := v.profile.Limits.MaxSubagents; len(ids) >= limit {
		return protocol.Errorf(protocol.CodeLimitExceeded, "the limit is %d user subagents, and there are %d", limit, len(ids)).
			WithHint("remove one, or raise limits.maxSubagents in the profile")
	}
	return nil
}
