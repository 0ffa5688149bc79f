package catalog

import (
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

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
