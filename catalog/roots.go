package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// Root is a place where documents of one kind live. It need not exist.
type Root struct {
	Kind  protocol.Kind
	Level protocol.Level
	// Source is the tool whose place this is, or "" for .agents, the only one that is written to.
	Source protocol.OptInSource
	Path   string
	// File says that Path is one file, not a folder.
	File bool
	// Off says that the profile does not name Source, so nothing loads from here.
	Off bool

	// base is the home folder or the project, or the folder above the project that holds the root.
	base string
}

// place is one row of the table of roots.
type place struct {
	kind     protocol.Kind
	level    protocol.Level
	source   protocol.OptInSource
	relative string
}

// places are strongest first within each kind.
var places = [...]place{
	{protocol.KindSubagent, protocol.LevelProject, protocol.OptInPi, ".pi/agents"},
	{protocol.KindSubagent, protocol.LevelProject, protocol.OptInClaude, ".claude/agents"},
	{protocol.KindSubagent, protocol.LevelProject, protocol.OptInCopilot, ".github/agents"},
	{protocol.KindSubagent, protocol.LevelGlobal, "", ".agents/subagents"},
	{protocol.KindSubagent, protocol.LevelGlobal, protocol.OptInPi, ".pi/agent/agents"},
	{protocol.KindSubagent, protocol.LevelGlobal, protocol.OptInClaude, ".claude/agents"},

	{protocol.KindSkill, protocol.LevelProject, "", ".agents/skills"},
	{protocol.KindSkill, protocol.LevelProject, protocol.OptInClaude, ".claude/skills"},
	{protocol.KindSkill, protocol.LevelGlobal, "", ".agents/skills"},
	{protocol.KindSkill, protocol.LevelGlobal, protocol.OptInClaude, ".claude/skills"},

	{protocol.KindMCP, protocol.LevelProject, "", ".agents/servers"},
	{protocol.KindMCP, protocol.LevelProject, protocol.OptInClaude, ".mcp.json"},
	{protocol.KindMCP, protocol.LevelGlobal, "", ".agents/servers"},
}

// Roots lists every place that a project's catalog draws on, strongest first within each kind.
// projectPath is a result of [ProjectRoot], or "" for the global places alone.
func (s *Store) Roots(projectPath string, p *profile.Profile) []Root {
	return slices.Concat(
		s.roots(protocol.KindSubagent, projectPath, p),
		s.roots(protocol.KindSkill, projectPath, p),
		s.roots(protocol.KindMCP, projectPath, p),
	)
}

func (s *Store) roots(kind protocol.Kind, project string, p *profile.Profile) []Root {
	var roots []Root
	for _, place := range places {
		if place.kind != kind {
			continue
		}
		if base := s.baseOf(place, project); base != "" {
			roots = append(roots, Root{
				Kind: kind, Level: place.level, Source: place.source,
				Path: filepath.Join(base, place.relative), File: strings.HasSuffix(place.relative, ".json"),
				Off:  place.source != "" && !slices.Contains(p.Sources, place.source),
				base: base,
			})
		}
	}
	return roots
}

// baseOf returns the folder that holds a place, or "" when the place does not apply.
func (s *Store) baseOf(at place, project string) string {
	asGlobal := at
	asGlobal.level = protocol.LevelGlobal
	switch {
	case at.level == protocol.LevelGlobal:
		return s.home
	case project == "":
		return ""
	case slices.Contains(places[:], asGlobal) && project == s.realHome():
		return ""
	case at.source == protocol.OptInPi:
		return nearestHolding(project, at.relative)
	}
	return project
}

// nearestHolding returns the closest folder at or above start that holds relative, or else start.
func nearestHolding(start, relative string) string {
	for folder := start; ; folder = filepath.Dir(folder) {
		if info, err := os.Stat(filepath.Join(folder, relative)); err == nil && info.IsDir() {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return start
		}
	}
}

// rowSource is the source of the rows that come from r.
func (r Root) rowSource() protocol.Source {
	if r.Level == protocol.LevelProject {
		return protocol.SourceProject
	}
	return protocol.SourceUser
}

// owner is whose state r's documents have: a project's, or "" for the user's.
func (r Root) owner() string {
	if r.Level == protocol.LevelProject {
		return r.base
	}
	return ""
}

// key names a document in the state file. Another tool's has state of its own, even under one id.
func (r Root) key(id string) string {
	if r.Source == "" {
		return id
	}
	return string(r.Source) + "/" + id
}

// ownsKey reports whether key could name a document of r.
func (r Root) ownsKey(key string) bool {
	source, _, foreign := strings.Cut(key, "/")
	return foreign && source == string(r.Source) || !foreign && r.Source == ""
}
