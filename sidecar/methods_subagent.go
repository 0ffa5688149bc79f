package sidecar

import (
	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
)

func (s *server) subagentRoutes() []route {
	return []route{
		ordered(protocol.MethodSubagentCatalog, s.subagentCatalog),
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
