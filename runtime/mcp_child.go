package runtime

import (
	"context"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/mcppool"
	"github.com/subagentd/subagentd/runtime/internal/tool"
)

// childMCP is a child's share of the MCP servers. Its zero value has none yet.
type childMCP struct {
	opened  bool
	servers leasedServers
	access  map[*catalog.Server]catalog.ServerAccess
	search  toolSearch
}

// refreshMCP runs before each turn. The first waits for the servers; the later ones take up what
// the servers have changed and what tool_search has found.
func (c *child) refreshMCP(ctx context.Context) {
	m := &c.mcp
	first := !m.opened
	if first {
		m.opened = true
		m.servers = c.run.engine.leaseServers(ctx, c.run.scope, c.reachableServers())
	}
	if len(m.servers) == 0 {
		return
	}
	for _, server := range m.servers {
		if server.err == nil && server.lease.Outdated(server.listing) {
			server.list(ctx)
		}
	}
	for _, diagnostic := range m.servers.diagnostics() {
		if ctx.Err() == nil && !slices.Contains(c.diagnostics, diagnostic) {
			c.diagnostics = append(c.diagnostics, diagnostic)
		}
	}

	var allowed []mcppool.Tool
	var callable []tool.Tool
	var advised *leasedServer
	m.servers.each(func(server *leasedServer, t mcppool.Tool) {
		if m.access[server.Server].Allows(t.Name, t.Original, mcppool.Sanitize(t.Original)) {
			allowed, callable = append(allowed, t), append(callable, server.callable(t))
			// The system prompt stays as the first turn had it, since caches and signed thinking depend on it.
			if first && server != advised && server.listing.Instructions != "" {
				advised = server
				c.system = paragraphs(c.system, "# Notes from the MCP server "+server.ID+" on its tools", server.listing.Instructions)
			}
		}
	})
	if !slices.Contains(c.agent.DisallowedTools, toolSearchName) && crowded(allowed, c.run.profile.Limits.ToolSearchAbove) {
		callable = m.search.hide(allowed, callable)
	}
	c.tools = append(slices.DeleteFunc(c.tools, func(t tool.Tool) bool {
		return t.Name == toolSearchName || strings.HasPrefix(t.Name, mcppool.Prefix)
	}), callable...)
}

// reachableServers are those of which the definition may allow a tool.
func (c *child) reachableServers() (reachable []*catalog.Server) {
	servers := c.run.engine.options.Catalog.ServersFor(c.agent, c.run.catalog, c.run.root)
	c.mcp.access = map[*catalog.Server]catalog.ServerAccess{}
	var known []string
	for _, server := range servers {
		spellings := serverSpellings(server.ID, servers)
		known = append(known, spellings...)
		switch access := c.agent.ServerAccess(spellings...); {
		case !access.Any():
		case c.permission != protocol.PermissionReadOnly:
			reachable, c.mcp.access[server] = append(reachable, server), access
		case access.Named:
			c.noteServer(protocol.SeverityInfo, invalid("mcp server %s is not started, because the permission is read-only", protocol.Quote(server.ID)).
				WithHint("run with a wider permission"))
		}
	}
	c.noteUnknownServers(known)
	return reachable
}

// serverSpellings adds the forms that tool names give an id, unless another server has that id.
func serverSpellings(id string, servers []*catalog.Server) []string {
	spellings := []string{id}
	for _, alias := range []string{mcppool.Sanitize(id), mcppool.ShortServer(id)} {
		if !slices.ContainsFunc(servers, func(other *catalog.Server) bool { return strings.EqualFold(other.ID, alias) }) {
			spellings = append(spellings, alias)
		}
	}
	return spellings
}

func (c *child) noteUnknownServers(known []string) {
	wanted := slices.Clone(c.agent.MCPServers)
	for _, rule := range c.agent.Tools {
		if rest, ok := strings.CutPrefix(rule, mcppool.Prefix); ok && rest != "*" {
			wanted = append(wanted, rest)
		}
	}
	var missing []string
	for _, name := range wanted {
		exists := func(id string) bool { return strings.HasPrefix(strings.ToLower(name+"__"), strings.ToLower(id+"__")) }
		if id, _, _ := strings.Cut(name, "__"); !slices.ContainsFunc(known, exists) && !slices.Contains(missing, id) {
			missing = append(missing, id)
			c.noteServer(protocol.SeverityWarning, protocol.Errorf(protocol.CodeNotFound, "mcp server %s is not active in this project", protocol.Quote(id)).
				WithHint("add it or switch it on; %s", protocol.Suggest(id, known)))
		}
	}
}

func (c *child) noteServer(severity protocol.Severity, fault *protocol.Error) {
	c.diagnostics = append(c.diagnostics, protocol.Diagnostic{
		Severity: severity, Code: fault.Code, Message: fault.Message, Hint: fault.Hint, Path: c.agent.Path,
	})
}
