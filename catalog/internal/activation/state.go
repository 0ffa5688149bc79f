// Package activation keeps what the user decided about each capability, apart from its document.
package activation

import (
	"maps"

	"github.com/subagentd/subagentd/protocol"
)

// State is the content of one kind's file. One that [File.Read] returned is shared and immutable.
type State struct {
	Version int `json:"version"`
	// Global holds the user's own capabilities by key.
	Global map[string]Entry `json:"global,omitempty"`
	// Projects holds each project's own, by its real path and then by key.
	Projects map[string]map[string]Entry `json:"projects,omitempty"`
}

// Entry is what was decided about one capability. The zero value means nothing was.
type Entry struct {
	Enabled *bool `json:"enabled,omitempty"`
	// Overrides are projects' own switches for a global capability, by real path.
	Overrides map[string]bool `json:"overrides,omitempty"`
	// Scope is nil for a subagent that is offered everywhere.
	Scope *protocol.Scope `json:"scope,omitempty"`
	// Approved is the digest of the content that may run.
	Approved string `json:"approved,omitempty"`
}

// On reports whether the capability is switched on as project sees it.
func (e Entry) On(project string) bool {
	if on, overridden := e.Overrides[project]; overridden {
		return on
	}
	return e.Enabled == nil || *e.Enabled
}

// Override sets a project's own switch, or clears it with nil.
func (e *Entry) Override(project string, on *bool) {
	if on == nil {
		delete(e.Overrides, project)
	} else {
		e.Overrides = put(e.Overrides, project, *on)
	}
}

// Entries returns those that a project owns, or the global ones when owner is "".
func (s *State) Entries(owner string) map[string]Entry {
	if owner == "" {
		return s.Global
	}
	return s.Projects[owner]
}

// Edit changes one entry, and drops it if that leaves only defaults.
func (s *State) Edit(owner, key string, change func(*Entry)) {
	entry := s.Entries(owner)[key]
	change(&entry)
	if entry.Enabled != nil && *entry.Enabled {
		entry.Enabled = nil
	}
	if entry.Scope != nil && entry.Scope.Mode == protocol.ScopeGlobal {
		entry.Scope = nil
	}
	switch {
	case entry.Enabled == nil && len(entry.Overrides) == 0 && entry.Scope == nil && entry.Approved == "":
		s.Prune(owner, func(other string) bool { return other == key })
	case owner == "":
		s.Global = put(s.Global, key, entry)
	default:
		s.Projects = put(s.Projects, owner, put(s.Projects[owner], key, entry))
	}
}

// Prune drops an owner's entries that are gone, with every project's override of them.
func (s *State) Prune(owner string, gone func(key string) bool) {
	maps.DeleteFunc(s.Entries(owner), func(key string, _ Entry) bool { return gone(key) })
	if len(s.Projects[owner]) == 0 {
		delete(s.Projects, owner)
	}
}

func put[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}
