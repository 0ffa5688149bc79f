package catalog

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/mcpfile"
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
