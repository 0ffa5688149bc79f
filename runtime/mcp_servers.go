package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/mcp"
	"github.com/subagentd/subagentd/runtime/internal/mcppool"
	"github.com/subagentd/subagentd/runtime/internal/panics"
	"github.com/subagentd/subagentd/runtime/internal/tool"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
)

// maxMCPImages bounds the images of one result, since APIs bound those of a whole conversation.
const maxMCPImages = 8

// leasedServer is a server in the hands of one child or request.
type leasedServer struct {
	*catalog.Server
	// lease is nil for a server that may not be started, and listing for one that did not start.
	lease   *mcppool.Lease
	listing *mcppool.Listing
	err     error
}

type leasedServers []*leasedServer

// leaseServers starts servers side by side, and waits until each has listed its tools or failed.
func (e *Engine) leaseServers(ctx context.Context, s *scope, servers []*catalog.Server) leasedServers {
	limits := s.profile.Limits
	timeouts := mcppool.Timeouts{
		Start: time.Duration(limits.MCPStartMs) * time.Millisecond,
		Call:  time.Duration(limits.MCPCallMs) * time.Millisecond,
		Idle:  time.Duration(limits.MCPIdleMs) * time.Millisecond,
	}
	leased := make(leasedServers, len(servers))
	var starting panics.Group
	for i, server := range servers {
		target, err := e.mcpTarget(server, s.profile)
		held := &leasedServer{Server: server, err: err}
		if leased[i] = held; err == nil {
			held.lease = e.servers.Lease(mcppool.Slot{Project: s.root, Path: server.Path, ID: server.ID}, target, timeouts)
			starting.Go(func() { held.list(ctx) })
		}
	}
	starting.Wait()
	return leased
}

// StopInactiveServers stops the MCP servers that have been removed, switched off or are no longer
// approved. One that a child holds ends with that child.
func (e *Engine) StopInactiveServers() {
	for _, slot := range e.servers.Slots() {
		s, err := e.queryScope(slot.Project, protocol.Parent{})
		if err != nil {
			continue // It stops when idle, and the next request reports the fault.
		}
		configured := slices.ContainsFunc(s.catalog.Servers, func(server *catalog.Server) bool {
			return server.Path == slot.Path && server.ID == slot.ID && server.Approved
		})
		inline := slices.ContainsFunc(s.catalog.Subagents, func(agent *catalog.Subagent) bool { return agent.Path == slot.Path })
		if !configured && !inline {
			e.servers.Dismiss(slot)
		}
	}
}

func (servers leasedServers) release() {
	for _, server := range servers {
		if server.lease != nil {
			server.lease.Release()
		}
	}
}

// list keeps the earlier listing when it fails.
func (s *leasedServer) list(ctx context.Context) {
	listing, err := s.lease.Tools(ctx)
	if s.err = nil; err != nil {
		s.err = s.fault(err)
		return
	}
	s.listing = listing
}

func (s *leasedServer) tools() []mcppool.Tool {
	if s.listing == nil {
		return nil
	}
	return s.listing.Tools
}

func (s *leasedServer) fault(err error) *protocol.Error {
	cause := protocol.AsError(err)
	fault := &protocol.Error{Code: cause.Code, Message: "mcp server " + protocol.Quote(s.ID) + ": " + cause.Message, Hint: cause.Hint}
	if failure, ok := errors.AsType[*mcp.Failure](err); ok && failure.Stderr != "" && strings.Contains(cause.Message, "the server ended") {
		fault.Message += "; its stderr: " + failure.Stderr
	}
	return fault
}

func (servers leasedServers) diagnostics() []protocol.Diagnostic {
	diagnostics := []protocol.Diagnostic{}
	for _, server := range servers {
		if server.err != nil {
			fault := protocol.AsError(server.err)
			diagnostics = append(diagnostics, protocol.Diagnostic{
				Severity: protocol.SeverityWarning, Code: fault.Code, Message: fault.Message, Hint: fault.Hint, Path: server.Path,
			})
		}
	}
	return diagnostics
}

// each visits every tool. Should a server's name for one equal another's hashed name, the first stays.
func (servers leasedServers) each(visit func(*leasedServer, mcppool.Tool)) {
	seen := map[string]bool{}
	for _, server := range servers {
		for _, t := range server.tools() {
			if !seen[t.Name] {
				seen[t.Name] = true
				visit(server, t)
			}
		}
	}
}

// callable ignores a tool's claim to be read-only, since the server makes that claim itself.
func (s *leasedServer) callable(t mcppool.Tool) tool.Tool {
	return tool.Tool{
		Tool: llm.Tool{Name: t.Name, Description: t.Description, Schema: t.InputSchema},
		Prepare: func(input []byte) (tool.Call, error) {
			if !json.Valid(input) || !strings.HasPrefix(strings.TrimSpace(string(input)), "{") {
				return tool.Call{}, invalid("the input is not a JSON object").WithHint("give the arguments by name")
			}
			return tool.Call{
				Access: tool.Outside, Reason: "a call to the MCP server " + protocol.Quote(s.ID),
				Run: func(ctx context.Context) tool.Result { return s.call(ctx, t.Original, input) },
			}, nil
		},
	}
}

func (s *leasedServer) call(ctx context.Context, name string, input []byte) tool.Result {
	answer, err := s.lease.Call(ctx, name, input)
	if err != nil {
		return tool.Failf("%s", s.fault(err).Explain())
	}
	result := tool.Result{IsError: answer.IsError}
	notes := []string{answer.Text}
	for _, image := range answer.Images {
		block, err := files.Image(image.Data)
		if len(result.Images) == maxMCPImages {
			err = fmt.Errorf("a result may have %d", maxMCPImages)
		}
		if err != nil {
			notes = append(notes, fmt.Sprintf("[image left out: %v]", err))
			continue
		}
		notes, result.Images = append(notes, "[image: "+block.MIMEType+"]"), append(result.Images, block)
	}
	if result.Text = strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "\n"); result.Text == "" {
		result.Text = "[no output]"
	}
	return result
}
