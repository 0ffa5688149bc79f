package runtime

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/mcp"
)

const maxMCPTestMs = 10 * 60 * 1000

// TestMCP serves mcp/test, on a connection of its own. A server that is found
// but doesn't work is a result, not an error.
func (e *Engine) TestMCP(ctx context.Context, _ json.RawMessage, params protocol.MCPTestParams) (func() (protocol.MCPTestResult, error), error) {
	if params.TimeoutMs < 0 || params.TimeoutMs > maxMCPTestMs {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, "timeoutMs cannot be %d", params.TimeoutMs).
			WithHint("give 1 to %d, or leave it out for %v", maxMCPTestMs, mcp.ConnectTimeout)
	}
	current, err := e.options.Profiles.Current()
	if err != nil {
		return nil, err
	}
	server, err := e.serverToTest(params, current)
	if err != nil {
		return nil, err
	}
	target, err := e.mcpTarget(server, current)
	e.working.Add(1)
	return func() (protocol.MCPTestResult, error) {
		defer e.working.Done()
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(params.TimeoutMs)*time.Millisecond, mcp.ConnectTimeout))
		defer cancel()
		defer context.AfterFunc(e.closing, cancel)()

		began := time.Now()
		result := protocol.MCPTestResult{Tools: []protocol.MCPTool{}}
		if err == nil {
			err = listMCPTools(ctx, target, &result)
		}
		result.OK, result.DurationMs = err == nil, time.Since(began).Milliseconds()
		if err != nil {
			result.Error = protocol.AsError(err)
		}
		if failure, ok := errors.AsType[*mcp.Failure](err); ok {
			result.Stderr = failure.Stderr
		}
		return result, nil
	}, nil
}

func (e *Engine) serverToTest(params protocol.MCPTestParams, current *profile.Profile) (*catalog.Server, error) {
	if (params.ID == "") == (params.Server == nil) {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, `exactly one of "id" and "server" is needed`).
			WithHint(`give "id" for a saved server, or "server" for one that is not saved`)
	}
	if params.Server == nil {
		return e.options.Catalog.Server(
			protocol.CapabilityParams{LevelParams: params.LevelParams, ID: params.ID, Source: params.Source, Path: params.Path}, current)
	}
	draft, err := catalog.DraftServer(*params.Server)
	if err != nil {
		return nil, err
	}
	draft.Project, err = catalog.ProjectRoot(params.ProjectPath)
	return draft, err
}

// mcpTarget says how to reach a server. Without a project, a process works in the home folder.
func (e *Engine) mcpTarget(server *catalog.Server, current *profile.Profile) (mcp.Target, error) {
	config, secrets, err := server.Connection(current.Getenv)
	if err != nil {
		return mcp.Target{}, err
	}
	dir := config.Cwd
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(e.options.Home, dir)
	}
	return mcp.Target{
		Config: config, Dir: dir, Environ: current.Environ(),
		Secrets: secrets.Possible, ResultSecrets: secrets.Likely, Redact: current.Redact,
	}, nil
}

func listMCPTools(ctx context.Context, target mcp.Target, result *protocol.MCPTestResult) error {
	conn, err := mcp.Connect(ctx, target)
	if err != nil {
		return err
	}
	defer conn.Close()
	result.ServerInfo = new(conn.Info())
	tools, err := conn.Tools(ctx)
	result.Tools = append(result.Tools, tools...)
	return err
}
