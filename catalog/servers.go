package catalog

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/mcpfile"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// serverDocument is one parsed server. It is the zero value for a file that can't be read.
type serverDocument struct {
	ignoredKeys      []string
	config, redacted protocol.MCPServerConfig
	// content is the hash that an approval is tied to. It never goes on the wire.
	content string
	off     bool
	fault   *protocol.Error
}

type serverRecord = record[serverDocument]

func newServerShelf(store *Store) *shelf[serverDocument] {
	return newShelf(store, shelfKind[serverDocument]{
		kind: protocol.KindMCP, noun: "mcp server", invalid: protocol.CodeMCPInvalid,
		pick: pickServerFile, parse: parseServers, idOf: serverStem, bundles: true,
	})
}

func pickServerFile(entry fs.DirEntry) string {
	if extension := filepath.Ext(entry.Name()); strings.EqualFold(extension, ".json") || strings.EqualFold(extension, ".jsonc") {
		return entry.Name()
	}
	return ""
}

func serverStem(path string) string {
	return strings.TrimPrefix(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), ".")
}

func parseServers(_ Root, path, text string) []document[serverDocument] {
	var documents []document[serverDocument]
	for _, entry := range mcpfile.Parse(text, serverStem(path)) {
		id := entry.Config.ID
		doc := document[serverDocument]{id: id, name: entry.Config.Label, off: entry.Off, value: serverDocument{
			config: entry.Config, redacted: mcpfile.Redact(entry.Config), content: contentHash(entry.Config), off: entry.Off,
			ignoredKeys: entry.IgnoredKeys,
		}}
		if entry.Fault != nil {
			doc.invalid, doc.value.fault = true, entry.Fault.Error
			doc.diagnostics = append(doc.diagnostics, diagnose(protocol.SeverityError, path, entry.Fault.Line, aboutServer(id, entry.Fault.Error)))
		}
		for _, warning := range entry.Warnings {
			doc.diagnostics = append(doc.diagnostics, diagnose(protocol.SeverityWarning, path, warning.Line, aboutServer(id, warning.Error)))
		}
		if entry.Off {
			doc.diagnostics = append(doc.diagnostics, diagnose(protocol.SeverityInfo, path, 0, offInFile(id, path)))
		}
		documents = append(documents, doc)
	}
	return documents
}

func offInFile(id, path string) *protocol.Error {
	return protocol.Errorf(protocol.CodeConflict, "mcp server %s is switched off in its own file", protocol.Quote(id)).
		WithHint(`remove "disabled": true or "enabled": false from %s`, path)
}

func newServer(r *serverRecord, project string) *Server {
	server := &Server{MCPServer: rowOf(r, r.value.redacted), Project: project, config: r.value.config}
	if r.State == protocol.StateInvalid {
		server.fault = serverFault(r)
	}
	return server
}

func serverFault(r *serverRecord) *protocol.Error {
	return cmp.Or(r.value.fault, protocol.Errorf(protocol.CodeMCPInvalid, "cannot read %s", r.Path).WithHint("mcp/list says why, in its diagnostics"))
}

func rowOf(r *serverRecord, config protocol.MCPServerConfig) protocol.MCPServer {
	row := serverRow(config)
	row.Capability, row.Label, row.Approved = r.Capability, cmp.Or(config.Label, r.ID), isApproved(r)
	return row
}

func activeServers(view *shelfView[serverDocument], project string) []*Server {
	servers := make([]*Server, len(view.active))
	for i, r := range view.active {
		servers[i] = newServer(r, project)
	}
	return servers
}

// ServerRows returns the active MCP servers as a launch sends them.
func (s *Snapshot) ServerRows() []protocol.MCPServer {
	rows := make([]protocol.MCPServer, len(s.Servers))
	for i, server := range s.Servers {
		rows[i] = server.MCPServer
	}
	return rows
}

// Server finds a saved MCP server, whether or not it is in effect.
func (s *Store) Server(params protocol.CapabilityParams, p *profile.Profile) (*Server, error) {
	r, err := s.findServer(params, p)
	if err != nil {
		return nil, err
	}
	project, err := ProjectRoot(params.ProjectPath)
	if err != nil {
		return nil, err
	}
	return newServer(r, project), nil
}

// ListServers returns one level's MCP servers, and prunes the state of those that are gone.
func (s *Store) ListServers(params protocol.LevelParams, p *profile.Profile) (protocol.MCPServerList, error) {
	records, diagnostics, err := s.servers.list(params, p)
	return protocol.MCPServerList{Servers: s.serverRows(records...), Diagnostics: diagnostics}, err
}

// ActiveServers returns the MCP servers that are in effect for a project.
func (s *Store) ActiveServers(params protocol.ProjectParams, p *profile.Profile) (protocol.MCPServerList, error) {
	c, err := s.servers.column(protocol.LevelParams{ProjectPath: params.ProjectPath}, p)
	if err != nil {
		return protocol.MCPServerList{}, err
	}
	return protocol.MCPServerList{Servers: s.serverRows(c.active...), Diagnostics: append([]protocol.Diagnostic{}, c.diagnostics...)}, nil
}

// ReadServer returns an MCP server as it is written, with its secrets.
func (s *Store) ReadServer(params protocol.CapabilityParams, p *profile.Profile) (protocol.MCPServer, error) {
	r, err := s.findServer(params, p)
	if err != nil {
		return protocol.MCPServer{}, err
	}
	row := rowOf(r, r.value.config)
	row.Digest = digestOf(r, s.digestKey())
	return row, nil
}

// ServerRow returns an MCP server as a list shows it.
func (s *Store) ServerRow(params protocol.CapabilityParams, p *profile.Profile) (protocol.MCPServer, error) {
	return s.shownServer(s.findServer(params, p))
}

// SetServerEnabled switches an MCP server. One that its own file switches off can be switched on
// only as a project's override.
func (s *Store) SetServerEnabled(params protocol.SwitchParams, p *profile.Profile) (protocol.MCPServer, error) {
	r, err := s.servers.find(params.CapabilityParams, p)
	if err != nil {
		return protocol.MCPServer{}, err
	}
	override := r.Level == protocol.LevelGlobal && params.ProjectPath != ""
	if on := params.Enabled.On; r.value.off && !override && on != nil && *on {
		return protocol.MCPServer{}, offInFile(r.ID, r.Path)
	}
	return s.shownServer(s.servers.setEnabled(params, p))
}

func (s *Store) shownServer(r *serverRecord, err error) (protocol.MCPServer, error) {
	if err != nil {
		return protocol.MCPServer{}, err
	}
	return s.serverRows(r)[0], nil
}

func (s *Store) serverRows(records ...*serverRecord) []protocol.MCPServer {
	rows := make([]protocol.MCPServer, len(records))
	if len(records) == 0 {
		return rows
	}
	key := s.digestKey()
	for i, r := range records {
		rows[i] = rowOf(r, r.value.redacted)
		rows[i].Digest = digestOf(r, key)
	}
	return rows
}
