package catalog

import (
	"cmp"
	"slices"

	"github.com/subagentd/subagentd/catalog/internal/mcpfile"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// ResolveTest makes a test of an editor's form name the saved server that the form stands for, if
// any. An editor is filled from a row, so its form must neither start a project's unapproved
// server nor send hidden values in place of the real ones.
func (s *Store) ResolveTest(params protocol.MCPTestParams, p *profile.Profile) (protocol.MCPTestParams, error) {
	if params.Server == nil {
		return params, nil
	}
	form := *params.Server
	form.ID = cmp.Or(form.ID, params.ID)
	params.ID, params.Server = "", &form
	if form.ID != "" && form.Command == "" && form.URL == "" {
		params.ID, params.Server = form.ID, nil
		return params, nil
	}
	c, err := s.servers.column(params.LevelParams, p)
	if err != nil {
		// Without a project there is no approval to check, so damaged state need not stop a draft.
		if params.ProjectPath == "" && params.Level != protocol.LevelProject {
			return params, nil
		}
		return params, err
	}
	for _, r := range c.records {
		if params.Level != "" && r.Level != params.Level {
			continue
		}
		if standsFor(form, r) {
			params.Level, params.ID, params.Source, params.Path, params.Server = r.Level, r.ID, "", r.Path, nil
			break
		}
	}
	return params, nil
}

func standsFor(form protocol.MCPServerConfig, r *serverRecord) bool {
	saved := r.value.config
	if !isApproved(r) {
		return foldName(form.ID) == foldName(r.ID) ||
			form.URL != "" && form.URL == saved.URL ||
			form.Command != "" && form.Command == saved.Command && slices.Equal(form.Args, saved.Args)
	}
	form.Label, form.Transport = saved.Label, cmp.Or(form.Transport, saved.Transport)
	return contentHash(form) == contentHash(mcpfile.Redact(saved))
}
