package sidecar

import (
	"context"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
)

func (s *server) controlRoutes() []route {
	return []route{
		ordered(protocol.MethodRunList, s.engine.ListRuns),
		ordered(protocol.MethodRunStatus, s.runStatus),
		slow(protocol.MethodWait, func(ctx context.Context, _ json.RawMessage, params protocol.WaitParams) (func() (protocol.WaitResult, error), error) {
			return s.engine.Wait(ctx, params)
		}),
		slow(protocol.MethodSteer, func(ctx context.Context, _ json.RawMessage, params protocol.SteerParams) (func() (protocol.SteerResult, error), error) {
			return s.engine.Steer(ctx, params)
		}),
	}
}

func (s *server) runStatus(params protocol.RunStatusParams) (protocol.RunState, error) {
	state, err := s.engine.RunStatus(params)
	state.Approvals = s.host.pendingApprovals(params.RunID)
	return state, err
}
