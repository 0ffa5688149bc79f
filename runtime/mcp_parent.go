package runtime

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/mcppool"
	"github.com/subagentd/subagentd/runtime/internal/stopwatch"
	"github.com/subagentd/subagentd/runtime/internal/tool"
)

// MCPTools serves mcp/tools. A server that doesn't work is a diagnostic, not an error.
func (e *Engine) MCPTools(ctx context.Context, _ json.RawMessage, params protocol.ProjectParams) (func() (protocol.MCPToolList, error), error) {
	s, err := e.workScope(params.ProjectPath, protocol.Parent{})
	if err != nil {
		return nil, err
	}
	e.working.Add(1)
	return func() (protocol.MCPToolList, error) {
		defer e.working.Done()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(e.closing, cancel)()

		servers := e.leaseServers(ctx, s, s.catalog.Servers)
		defer servers.release()
		list := protocol.MCPToolList{Tools: []protocol.Tool{}, Diagnostics: servers.diagnostics()}
		servers.each(func(_ *leasedServer, t mcppool.Tool) { list.Tools = append(list.Tools, t.Tool) })
		for _, diagnostic := range s.catalog.Diagnostics {
			if diagnostic.Code == protocol.CodeMCPInvalid || diagnostic.Code == protocol.CodeStateUnreadable {
				list.Diagnostics = append(list.Diagnostics, diagnostic)
			}
		}
		return list, nil
	}, nil
}

// callMCP serves a tool/call to an MCP tool. It is registered as a run, so that
// run/abort and shutdown reach it.
func (e *Engine) callMCP(ctx context.Context, call parentCall) (toolWork, error) {
	params := protocol.RunParams{Permission: call.Permission, RunID: call.RunID, TimeoutMs: call.TimeoutMs}
	if err := checkRunOptions(params); err != nil {
		return nil, err
	}
	// The caller stands where a child would, so the one permission table applies to it.
	caller := &item{agent: &catalog.Subagent{}, cwd: call.scope.root}
	r, err := e.accept(ctx, call.requestID, &plan{scope: call.scope, params: params, items: []*item{caller}})
	if err != nil {
		return nil, err
	}
	return func() (protocol.ToolCallResult, error) {
		defer e.working.Done()
		defer close(r.done)
		defer e.runs.remove(r)
		defer r.abort()
		defer context.AfterFunc(e.closing, r.abort)()

		if call.TimeoutMs > 0 {
			caller.timeout = stopwatch.Start(time.Duration(call.TimeoutMs)*time.Millisecond, func() {
				caller.stop(protocol.Errorf(protocol.CodeTimeout, "the call took longer than %d ms", call.TimeoutMs).WithHint("raise timeoutMs"))
			})
			defer caller.timeout.Pause()
		}
		c := &child{item: caller, run: r, permission: cmp.Or(call.Permission, protocol.PermissionAsk)}
		block := llm.Block{ID: call.Parent.ToolCallID, Name: call.Name, Arguments: strings.TrimSpace(string(call.Input))}
		if block.Arguments == "" || block.Arguments == "null" {
			block.Arguments = "{}"
		}
		defer r.span.EndRun(protocol.RunResult{Status: protocol.StatusCompleted})
		span := r.span.StartToolCall(block)
		result := c.executeMCP(block)
		if err := caller.ctx.Err(); err != nil && result.IsError {
			result.Text = caller.failed(err).err.Explain()
		}
		reply := protocol.ToolCallResult{Text: r.fitOutput(result.Text), IsError: result.IsError}
		span.EndToolCall(reply.Text, reply.IsError)
		for _, image := range result.Images {
			reply.Images = append(reply.Images, protocol.ToolImage{MIMEType: image.MIMEType, Data: image.Data})
		}
		return reply, nil
	}, nil
}

// executeMCP starts only the servers that the name can belong to, and none under read-only.
func (c *child) executeMCP(call llm.Block) tool.Result {
	if c.permission == protocol.PermissionReadOnly {
		return tool.Failf("%s", c.permit(c.ctx, call, tool.Call{Access: tool.Outside}))
	}
	owners := slices.DeleteFunc(slices.Clone(c.run.catalog.Servers), func(server *catalog.Server) bool {
		return !mcppool.MayOwn(server.ID, call.Name)
	})
	servers := c.run.engine.leaseServers(c.ctx, c.run.scope, owners)
	defer servers.release()
	var names []string
	servers.each(func(server *leasedServer, t mcppool.Tool) {
		c.tools, names = append(c.tools, server.callable(t)), append(names, t.Name)
	})
	if slices.Contains(names, call.Name) {
		return c.executeTool(c.ctx, call)
	}
	for _, server := range servers {
		if server.err != nil {
			return tool.Failf("%s", protocol.AsError(server.err).Explain())
		}
	}
	if len(names) == 0 {
		return tool.Failf("there is no tool %s: no active mcp server offers it", protocol.Quote(call.Name))
	}
	return tool.Failf("there is no tool %s; %s", protocol.Quote(call.Name), protocol.Suggest(call.Name, names))
}
