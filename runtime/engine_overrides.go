package runtime

import (
	"cmp"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/overrides"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/session"
)

const maxOverrideModelBytes = 1024

// overrideFile is an engine's way to the overrides database.
type overrideFile struct {
	overrides.Store
	dataDir  string
	sessions func() *session.Store
}

func (s *scope) overridesPath() string { return overrides.Path(s.overrides.dataDir, s.profile) }

func (s *scope) place() overrides.Place { return s.placeOf(s.parent) }

// placeOf knows the file of a session that we store, so that its id alone reaches all of its overrides.
func (s *scope) placeOf(parent protocol.Parent) overrides.Place {
	if parent.SessionFile != "" {
		parent.SessionFile = hostPath(parent.SessionFile, s.root)
	} else if parent.SessionID != "" {
		parent.SessionFile = s.overrides.sessions().OwnFile(parent.SessionID)
	}
	return overrides.Locate(s.root, parent)
}

// SetOverride stores the model of an agent that exists, even one that is switched off.
func (e *Engine) SetOverride(params protocol.SetOverrideParams) (none protocol.Override, err error) {
	s, err := e.queryScope(params.ProjectPath, params.Parent)
	if err != nil {
		return none, err
	}
	place := s.place()
	if err := requireScope(place, params.Scope); err != nil {
		return none, err
	}
	agent, err := s.overridable(params.Agent)
	if err != nil {
		return none, err
	}
	model := strings.TrimSpace(params.Model)
	switch {
	case model == "":
		return none, invalid("model is empty").WithHint(`name a model or "inherit"; override/clear removes an override`)
	case len(model) > maxOverrideModelBytes:
		return none, protocol.Errorf(protocol.CodeLimitExceeded, "model has %d bytes", len(model)).WithHint("use at most %d", maxOverrideModelBytes)
	case strings.EqualFold(model, "inherit"):
		model = "inherit"
	}
	if err := s.checkOverrideModel(model); err != nil {
		return none, err
	}
	return s.overrides.Set(s.overridesPath(), place, params.Scope, agent, model)
}

// ClearOverride removes and returns a scope's overrides for an agent, which need not exist any more.
func (e *Engine) ClearOverride(params protocol.ClearOverrideParams) ([]protocol.Override, error) {
	s, err := e.queryScope(params.ProjectPath, params.Parent)
	if err != nil {
		return nil, err
	}
	ids := []string{params.ScopeID}
	if params.ScopeID == "" {
		place := s.place()
		if err := requireScope(place, params.Scope); err != nil {
			return nil, err
		}
		ids = place.ScopeIDs(params.Scope)
	}
	matches, unknown := s.overridesNamed(params.Agent)
	removed, err := s.overrides.Clear(s.overridesPath(), params.Scope, ids, matches)
	if err != nil || len(removed) == 0 {
		return nil, cmp.Or(err, unknown)
	}
	s.useHandles(removed)
	return removed, nil
}

// ListOverrides returns the stored overrides, and says which can no longer take effect.
func (e *Engine) ListOverrides(params protocol.ListOverridesParams) (none protocol.OverrideList, err error) {
	s, err := e.queryScope(params.ProjectPath, params.Parent)
	if err != nil {
		return none, err
	}
	place, list := s.place(), protocol.OverrideList{Overrides: []protocol.Override{}, Path: s.overridesPath()}
	var rows []protocol.Override
	if params.All {
		rows, err = s.overrides.All(list.Path)
	} else if err = requireScope(place, cmp.Or(params.Scope, protocol.OverrideGlobal)); err == nil {
		rows, err = s.overrides.At(list.Path, place)
	}
	if err != nil {
		return none, err
	}
	if params.Agent != "" {
		matches, unknown := s.overridesNamed(params.Agent)
		rows = slices.DeleteFunc(rows, func(row protocol.Override) bool { return !matches(row) })
		if len(rows) == 0 && unknown != nil {
			return none, unknown
		}
	}
	s.useHandles(rows)
	for _, row := range rows {
		if params.Scope == "" || row.Scope == params.Scope {
			row.Problem = s.overrideProblem(row, place)
			list.Overrides = append(list.Overrides, row)
		}
	}
	strength := protocol.OverrideScope("").Values()
	slices.SortStableFunc(list.Overrides, func(a, b protocol.Override) int {
		return cmp.Or(slices.Index(strength, string(a.Scope))-slices.Index(strength, string(b.Scope)), cmp.Compare(a.Agent, b.Agent))
	})
	return list, nil
}

func requireScope(place overrides.Place, scope protocol.OverrideScope) error {
	switch {
	case len(place.ScopeIDs(scope)) > 0:
		return nil
	case scope == protocol.OverrideProject:
		return invalid("scope project needs a project").WithHint("pass projectPath")
	case scope == protocol.OverrideSession:
		return invalid("scope session needs a session").WithHint("pass parent.sessionId or parent.sessionFile")
	}
	return invalid("scope cannot be %s", protocol.Quote(string(scope))).WithHint("use global, project or session")
}

// overridable finds an agent that runs now, or would once it is switched on.
func (s *scope) overridable(name string) (*protocol.Subagent, error) {
	active, err := s.catalog.Subagent(name)
	if err == nil {
		return &active.Subagent, nil
	}
	name = strings.TrimSpace(name)
	for i := range s.catalog.Inactive {
		row := &s.catalog.Inactive[i]
		usable := row.State != protocol.StateShadowed && row.State != protocol.StateInvalid
		if usable && (strings.EqualFold(row.Name, name) || strings.EqualFold(row.DisplayName, name)) {
			return row, nil
		}
	}
	return nil, err
}

// overridesNamed matches rows by name. unknown is the error to give when no row has the name either.
func (s *scope) overridesNamed(name string) (matches func(protocol.Override) bool, unknown error) {
	agent, unknown := s.overridable(name)
	return func(row protocol.Override) bool {
		return overrides.Names(row, name) || agent != nil && (overrides.Names(row, agent.DisplayName) || overrides.Applies(row, agent))
	}, unknown
}

// useHandles replaces the names in keys, which are as a file wrote them, with the catalog's.
func (s *scope) useHandles(rows []protocol.Override) {
	for i := range rows {
		if agent, err := s.overridable(strings.Trim(rows[i].Agent, `"'`)); err == nil {
			rows[i].Agent = agent.Name
		}
	}
}

// checkOverrideModel needs no key, since a host may pass that later.
func (s *scope) checkOverrideModel(name string) error {
	if s.profile.CheckModel(name) == nil {
		return nil
	}
	// CheckModel's hint is for the author of a definition.
	_, err := s.profile.Canonical(name)
	return err
}

func (s *scope) overrideProblem(row protocol.Override, place overrides.Place) *protocol.Error {
	// Another project has its own catalog, so only the model of its rows can be judged here.
	if slices.Contains(place.ScopeIDs(row.Scope), row.ScopeID) {
		agent, err := s.overridable(row.Agent)
		if err != nil {
			return protocol.AsError(err)
		}
		if !overrides.Applies(row, agent) {
			return protocol.Errorf(protocol.CodeNotFound, "it was set for another definition of %s", protocol.Quote(agent.Name)).
				WithHint("set it again for the one in use, or remove it with override/clear")
		}
	}
	if err := s.checkOverrideModel(row.Model); err != nil {
		return protocol.AsError(err)
	}
	return nil
}
