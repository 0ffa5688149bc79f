package sidecar

import (
	"context"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
)

func (s *server) mcpTestRoutes() []route {
	return []route{slow(protocol.MethodMCPTest, s.mcpTest), slow(protocol.MethodMCPTools, s.engine.MCPTools)}
}

func (s *server) mcpTest(ctx context.Context, id json.RawMessage, params protocol.MCPTestParams) (func() (protocol.MCPTestResult, error), error) {
	params, err := mcpCall(s, (*catalog.Store).ResolveTest)(params)
	if err != nil {
		return nil, err
	}
	return s.engine.TestMCP(ctx, id, params)
}
