package sidecar

import (
	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
)

func (s *server) overrideRoutes() []route {
	return []route{
		ordered(protocol.MethodOverrideSet, s.setOverride),
		ordered(protocol.MethodOverrideClear, s.clearOverride),
		ordered(protocol.MethodOverrideList, s.engine.ListOverrides),
		ordered(protocol.MethodSubagentResolve, s.engine.Resolve),
		ordered(protocol.MethodSessionFork, s.engine.ForkSession),
	}
}

func (s *server) setOverride(params protocol.SetOverrideParams) (protocol.SetOverrideResult, error) {
	stored, err := s.engine.SetOverride(params)
	if err == nil {
		s.overrideChanged(stored, params.ProjectPath)
	}
	return protocol.SetOverrideResult{Override: stored}, err
}

func (s *server) clearOverride(params protocol.ClearOverrideParams) (protocol.ClearOverrideResult, error) {
	removed, err := s.engine.ClearOverride(params)
	if len(removed) > 0 {
		s.overrideChanged(removed[0], params.ProjectPath)
	}
	return protocol.ClearOverrideResult{Cleared: len(removed) > 0}, err
}

// overrideChanged says nothing of a session's override, which concerns only the conversation that asked.
func (s *server) overrideChanged(row protocol.Override, projectPath string) {
	change := protocol.PluginChange{Kind: protocol.KindSubagent, ID: row.Agent, Level: protocol.LevelGlobal}
	if row.Scope == protocol.OverrideProject {
		change.Level = protocol.LevelProject
		change.ProjectPath, _ = catalog.ProjectRoot(projectPath) // The engine has accepted it.
	}
	if row.Scope != protocol.OverrideSession {
		s.notifyChange(change)
	}
}
