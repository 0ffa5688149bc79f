package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/frontmatter"
	"github.com/subagentd/subagentd/catalog/internal/mcpfile"
	"github.com/subagentd/subagentd/catalog/internal/toolrule"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// readServers reads mcpServers: names, a mapping from names to servers, or a list of both.
func (p parser) readServers() {
	field, found := p.field("mcpServers")
	if !found {
		return
	}
	items, ok := field.Items()
	if !ok {
		items = []frontmatter.Field{field}
	}
	for _, item := range items {
		entries, inline := item.Entries()
		for _, entry := range entries {
			p.readInlineServer(entry)
		}
		if !inline {
			names, err := item.List()
			if err != nil {
				p.warn(item.Line, invalid("%v; it is ignored", err).WithHint("write it as `%s: one, another`", item.Key))
			}
			p.MCPServers = append(p.MCPServers, names...)
		}
	}
	p.MCPServers = distinct(p.MCPServers)
}

func (p parser) readInlineServer(field frontmatter.Field) {
	if field.Blank() {
		p.MCPServers = append(p.MCPServers, field.Key)
		return
	}
	doc := serverDocument{config: protocol.MCPServerConfig{ID: field.Key}}
	text, err := field.JSON()
	if err != nil {
		doc.fault = protocol.Errorf(protocol.CodeMCPInvalid, "%v", err).WithHint("keep only command, args, env, url and headers")
	} else if entries := mcpfile.Parse(text, field.Key); len(entries) != 1 || entries[0].Config.ID != field.Key {
		doc.fault = protocol.Errorf(protocol.CodeMCPInvalid, "it is not one server").WithHint("give it a command or a url")
	} else if entries[0].Off {
		return
	} else if doc.config = entries[0].Config; entries[0].Fault != nil {
		doc.fault = entries[0].Fault.Error
	}
	if doc.fault != nil {
		p.warn(field.Line, aboutServer(field.Key, doc.fault))
	}
	doc.redacted, doc.content = mcpfile.Redact(doc.config), contentHash(doc.config)
	p.MCPServers, p.inlineServers = append(p.MCPServers, field.Key), append(p.inlineServers, doc)
}

// inlineRecords are approved like a project's server files when the definition is a project's.
func (s *Store) inlineRecords(agent *Subagent, project string) []*serverRecord {
	var records []*serverRecord
	for _, doc := range agent.inlineServers {
		r := &serverRecord{value: doc, root: inlineRoot(agent, project), Capability: protocol.Capability{
			ID: doc.config.ID, Source: agent.Source, Path: agent.Path, ReadOnly: true, Enabled: true, State: protocol.StateActive,
		}}
		r.Level = r.root.Level
		if state := s.states[protocol.KindMCP].Read(); state.Fault == nil {
			r.approved = state.Entries(r.root.owner())[r.root.key(r.ID)].Approved
		}
		if doc.fault != nil {
			r.State = protocol.StateInvalid
		}
		records = append(records, r)
	}
	return records
}

// findServer also finds a server that is written in a definition, by that definition's path.
func (s *Store) findServer(params protocol.CapabilityParams, p *profile.Profile) (*serverRecord, error) {
	r, missing := s.servers.find(params, p)
	if missing == nil || params.Path == "" || protocol.AsError(missing).Code != protocol.CodeNotFound {
		return r, missing
	}
	project, err := ProjectRoot(params.ProjectPath)
	if err != nil {
		return nil, err
	}
	snapshot, err := s.Snapshot(project, p)
	if err != nil {
		return nil, err
	}
	for _, agent := range snapshot.Subagents {
		if agent.Path != filepath.Clean(params.Path) {
			continue
		}
		for _, r := range s.inlineRecords(agent, project) {
			if r.ID == params.ID {
				return r, nil
			}
		}
	}
	return nil, missing
}

// ServersFor returns the servers that a subagent's rules choose from: those that its definition
// spells out, then those of the snapshot that have other names.
func (s *Store) ServersFor(agent *Subagent, snapshot *Snapshot, project string) []*Server {
	var servers []*Server
	add := func(server *Server) {
		if !slices.ContainsFunc(servers, func(other *Server) bool { return strings.EqualFold(other.ID, server.ID) }) {
			servers = append(servers, server)
		}
	}
	for _, r := range s.inlineRecords(agent, project) {
		add(newServer(r, project))
	}
	for _, server := range snapshot.Servers {
		add(server)
	}
	return servers
}

// ServerAccess says which tools of one MCP server a subagent may call.
type ServerAccess struct {
	// Named says that the definition asks for this server by name.
	Named           bool
	allowed, denied []string
	agent           *Subagent
}

// ServerAccess applies the definition to the server with these spellings. Naming a server under
// mcpServers allows all of its tools, unless tools picks some.
func (s *Subagent) ServerAccess(spellings ...string) ServerAccess {
	access := ServerAccess{agent: s}
	listed := false
	for _, name := range spellings {
		access.allowed = append(access.allowed, toolrule.OfServer(s.Tools, name)...)
		access.denied = append(access.denied, toolrule.OfServer(s.DisallowedTools, name)...)
		listed = listed || slices.ContainsFunc(s.MCPServers, func(other string) bool { return strings.EqualFold(other, name) })
	}
	access.Named = listed || len(access.allowed) > 0
	if toolrule.CoversServers(s.Tools) || listed && len(access.allowed) == 0 {
		access.allowed = []string{toolrule.All}
	}
	if toolrule.CoversServers(s.DisallowedTools) {
		access.denied = []string{toolrule.All}
	}
	return access
}

// Any reports whether some tool of the server may be allowed.
func (a ServerAccess) Any() bool {
	return len(a.allowed) > 0 && !slices.Contains(a.denied, toolrule.All)
}

// Allows takes a tool's full name as a model sees it, and the spellings of its own name.
func (a ServerAccess) Allows(shown string, spellings ...string) bool {
	matches := func(full, own []string) bool {
		return slices.Contains(full, shown) || slices.ContainsFunc(spellings, func(name string) bool { return toolrule.Covers(own, name) })
	}
	return matches(a.agent.Tools, a.allowed) && !matches(a.agent.DisallowedTools, a.denied)
}

// inlineRoot files a definition's approvals under keys that no folder of servers owns, and so prunes.
func inlineRoot(agent *Subagent, project string) Root {
	root := Root{Kind: protocol.KindMCP, Level: protocol.LevelGlobal, Source: protocol.OptInSource("subagent:" + agent.Name), Path: agent.Path}
	if agent.Source == protocol.SourceProject {
		root.Level, root.base = protocol.LevelProject, project
	}
	return root
}
