package sidecar

import (
	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
)

func (s *server) subagentRoutes() []route {
	return []route{
		ordered(protocol.MethodSubagentCatalog, s.subagentCatalog),
		ordered(protocol.MethodSubagentList, underProfile(s, s.catalog.ListSubagents)),
		ordered(protocol.MethodSubagentActive, underProfile(s, s.catalog.ActiveSubagents)),
		ordered(protocol.MethodSubagentRead, underProfile(s, s.catalog.ReadSubagent)),
		ordered(protocol.MethodSubagentReveal, underProfile(s, s.catalog.RevealSubagent)),
		ordered(protocol.MethodSubagentCreate, announcingSubagent(s, s.catalog.CreateSubagent)),
		ordered(protocol.MethodSubagentUpdate, announcingSubagent(s, s.updateSubagent)),
		ordered(protocol.MethodSubagentRemove, underProfile(s, s.removeSubagent)),
		ordered(protocol.MethodSubagentSetEnabled, announcingSubagent(s, s.catalog.SetSubagentEnabled)),
		ordered(protocol.MethodSubagentSetScope, announcingSubagent(s, s.catalog.SetSubagentScope)),
	}
}

func (s *server) subagentCatalog(params protocol.ProjectParams) (protocol.SubagentCatalog, error) {
	snapshot, err := s.snapshot(params.ProjectPath)
	if err != nil {
		return protocol.SubagentCatalog{}, err
	}
	return snapshot.Catalog(), nil
}

// snapshot is the catalog of a project as the host names it, under the current profile.
func (s *server) snapshot(projectPath string) (*catalog.Snapshot, error) {
	root, err := catalog.ProjectRoot(projectPath)
	if err != nil {
		return nil, err
	}
	current, err := s.profiles.Current()
	if err != nil {
		return nil, err
	}
	return s.catalog.Snapshot(root, current)
}
