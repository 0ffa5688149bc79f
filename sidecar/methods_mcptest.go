package sidecar

import "github.com/subagentd/subagentd/protocol"

func (s *server) mcpTestRoutes() []route {
	return []route{slow(protocol.MethodMCPTest, s.engine.TestMCP), slow(protocol.MethodMCPTools, s.engine.MCPTools)}
}
