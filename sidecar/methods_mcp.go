package sidecar

import (
	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

func (s *server) mcpRoutes() []route {
	return []route{
		ordered(protocol.MethodMCPList, mcpCall(s, (*catalog.Store).ListServers)),
		ordered(protocol.MethodMCPActive, mcpCall(s, (*catalog.Store).ActiveServers)),
		ordered(protocol.MethodMCPRead, mcpQuery(s, (*catalog.Store).ReadServer)),
		ordered(protocol.MethodMCPSetScope, mcpQuery(s, (*catalog.Store).ServerRow)),
		ordered(protocol.MethodMCPReveal, s.mcpReveal),
		ordered(protocol.MethodMCPParse, catalog.ParseServerFile),
		ordered(protocol.MethodMCPCreate, func(params protocol.MCPCreateParams) (protocol.MCPServerResult, error) {
			return mcpMutate(s, (*catalog.Store).CreateServer, params, params.ProjectPath, false)
		}),
		ordered(protocol.MethodMCPUpdate, func(params protocol.MCPUpdateParams) (protocol.MCPServerResult, error) {
			return mcpMutate(s, (*catalog.Store).UpdateServer, params, params.ProjectPath, false)
		}),
		ordered(protocol.MethodMCPApprove, func(params protocol.MCPApproveParams) (protocol.MCPServerResult, error) {
			return mcpMutate(s, (*catalog.Store).ApproveServer, params, params.ProjectPath, false)
		}),
		ordered(protocol.MethodMCPSetEnabled, func(params protocol.SwitchParams) (protocol.MCPServerResult, error) {
			return mcpMutate(s, (*catalog.Store).SetServerEnabled, params, params.ProjectPath, true)
		}),
		ordered(protocol.MethodMCPRemove, s.mcpRemove),
	}
}

// storeMethod is a method of the catalog that depends on the profile.
type storeMethod[P, R any] func(*catalog.Store, P, *profile.Profile) (R, error)

func mcpCall[P, R any](s *server, method storeMethod[P, R]) func(P) (R, error) {
	return func(params P) (result R, err error) {
		current, err := s.profiles.Current()
		if err != nil {
			return result, err
		}
		return method(s.catalog, params, current)
	}
}

func mcpQuery[P any](s *server, method storeMethod[P, protocol.MCPServer]) func(P) (protocol.MCPServerResult, error) {
	return func(params P) (protocol.MCPServerResult, error) {
		row, err := mcpCall(s, method)(params)
		return protocol.MCPServerResult{Server: row}, err
	}
}

func mcpMutate[P any](s *server, method storeMethod[P, protocol.MCPServer], params P, projectPath string, isSwitch bool) (protocol.MCPServerResult, error) {
	result, err := mcpQuery(s, method)(params)
	if err == nil {
		s.mcpChanged(result.Server.Capability, projectPath, isSwitch)
	}
	return result, err
}

func (s *server) mcpReveal(params protocol.CapabilityParams) (protocol.Revealed, error) {
	row, err := mcpCall(s, (*catalog.Store).ServerRow)(params)
	return protocol.Revealed{Path: row.Path}, err
}

func (s *server) mcpRemove(params protocol.CapabilityParams) (protocol.Empty, error) {
	removed, err := mcpCall(s, (*catalog.Store).RemoveServer)(params)
	if err == nil {
		s.mcpChanged(removed, params.ProjectPath, false)
	}
	return protocol.Empty{}, err
}

// mcpChanged names the project for a global server only when its switch there changed.
func (s *server) mcpChanged(row protocol.Capability, projectPath string, isSwitch bool) {
	change := protocol.PluginChange{Kind: protocol.KindMCP, ID: row.ID, Level: row.Level}
	if isSwitch || row.Level == protocol.LevelProject {
		change.ProjectPath, _ = catalog.ProjectRoot(projectPath) // The change has just resolved it.
	}
	s.changed(change)
}
