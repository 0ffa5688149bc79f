package catalog

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/atomicfile"
	"github.com/subagentd/subagentd/catalog/internal/mcpfile"
	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// privateFile is the mode of a file that may hold secrets.
const privateFile = 0o600

// changeServer runs change under the lock, and returns the row that it names as it is afterwards.
func (s *Store) changeServer(
	level protocol.LevelParams, p *profile.Profile, change func(column[serverDocument]) (protocol.CapabilityParams, error),
) (row protocol.MCPServer, err error) {
	// A request that is refused anyway makes no lock file.
	if _, err := s.servers.column(level, p); err != nil {
		return row, err
	}
	err = s.locked(func() error {
		c, err := s.servers.column(level, p)
		if err != nil {
			return err
		}
		changed, err := change(c)
		if err == nil {
			row, err = s.ServerRow(changed, p)
		}
		return err
	})
	return row, err
}

// CreateServer writes a new MCP server's file. In a project, that approves it.
func (s *Store) CreateServer(params protocol.MCPCreateParams, p *profile.Profile) (protocol.MCPServer, error) {
	config := params.Server
	config.Label = strings.TrimSpace(config.Label)
	config.ID = cmp.Or(config.ID, handle(config.Label))
	return s.changeServer(params.LevelParams, p, func(c column[serverDocument]) (protocol.CapabilityParams, error) {
		path, err := s.createServer(c, config)
		return protocol.CapabilityParams{LevelParams: params.LevelParams, ID: config.ID, Path: path}, err
	})
}

func (s *Store) createServer(c column[serverDocument], config protocol.MCPServerConfig) (path string, err error) {
	if err := checkID(protocol.CodeMCPInvalid, config.ID); err != nil {
		return "", err
	}
	if fault := mcpfile.CheckNew(&config); fault != nil {
		return "", aboutServer(config.ID, fault)
	}
	root, err := s.servers.ownRoot(c)
	if err != nil {
		return "", err
	}
	for _, other := range c.records {
		if other.root == root && foldName(other.ID) == foldName(config.ID) {
			return "", duplicateServer("id", config.ID, other)
		}
	}
	if err := checkLabel(c, root, config); err != nil {
		return "", err
	}
	path = filepath.Join(root.Path, config.ID+".json")
	data, err := mcpfile.New(config)
	if err != nil {
		return "", err
	}
	content, err := readBack(data, path, config.ID)
	if err != nil {
		return "", err
	}
	if err := s.servers.forget(root, config.ID); err != nil {
		return "", err
	}
	if err := atomicfile.Create(path, data, privateFile); errors.Is(err, fs.ErrExist) {
		return "", protocol.Errorf(protocol.CodeMCPInvalid, "%s already exists, and does not define %s", path, protocol.Quote(config.ID)).
			WithHint("choose another id, or rename that file")
	} else if err != nil {
		return "", writeFault(path, err)
	}
	return path, s.approve(root, config.ID, content)
}

// checkLabel refuses a label that another server in root has.
func checkLabel(c column[serverDocument], root Root, config protocol.MCPServerConfig) error {
	label := cmp.Or(config.Label, config.ID)
	for _, other := range c.records {
		if other.root == root && other.ID != config.ID && foldName(cmp.Or(other.name, other.ID)) == foldName(label) {
			return duplicateServer("label", label, other)
		}
	}
	return nil
}

func duplicateServer(field, value string, other *serverRecord) error {
	return protocol.Errorf(protocol.CodeMCPInvalid, "an mcp server with the %s %s already exists at level %s", field, protocol.Quote(value), other.Level).
		WithHint("choose another %s, or edit the one in %s", field, other.Path)
}

// readBack proves that data will load, and returns the content hash of the server in it. An
// approval is taken from these bytes, never from the disk, where someone else may have written since.
func readBack(data []byte, path, id string) (string, error) {
	if len(data) > scan.MaxBytes {
		return "", protocol.Errorf(protocol.CodeLimitExceeded, "the file of mcp server %s would be over %d KiB", protocol.Quote(id), scan.MaxBytes>>10).
			WithHint("keep long values in a file of their own, and pass its path")
	}
	entry, err := entryIn(string(data), path, id)
	if err == nil && entry.Fault != nil {
		err = protocol.Errorf(protocol.CodeMCPInvalid, "mcp server %s: %s", protocol.Quote(id), entry.Fault.Message).WithHint("%s", entry.Fault.Hint)
	}
	return contentHash(entry.Config), err
}

func entryIn(text, path, id string) (mcpfile.Entry, error) {
	entries := mcpfile.Parse(text, serverStem(path))
	if i := slices.IndexFunc(entries, func(entry mcpfile.Entry) bool { return entry.Config.ID == id }); i >= 0 {
		return entries[i], nil
	}
	return mcpfile.Entry{}, protocol.Errorf(protocol.CodeConflict, "mcp server %s can no longer be read from %s", protocol.Quote(id), path).
		WithHint("list the servers again")
}

// UpdateServer changes the given fields of an MCP server and keeps the rest of its file. An
// approved server stays approved, and an unapproved one unapproved.
func (s *Store) UpdateServer(params protocol.MCPUpdateParams, p *profile.Profile) (protocol.MCPServer, error) {
	target := protocol.CapabilityParams{LevelParams: params.LevelParams, ID: cmp.Or(params.ID, params.Server.ID), Source: params.Source, Path: params.Path}
	if target.ID == "" {
		return protocol.MCPServer{}, protocol.Errorf(protocol.CodeInvalidParams, `field "id" is required`)
	}
	return s.changeServer(params.LevelParams, p, func(c column[serverDocument]) (protocol.CapabilityParams, error) {
		r, err := s.servers.findOwn(target, p)
		if err != nil {
			return target, err
		}
		if id := params.Server.ID; id != "" && id != r.ID && id != target.ID {
			return target, protocol.Errorf(protocol.CodeMCPInvalid, "the id of mcp server %s cannot change", protocol.Quote(r.ID)).
				WithHint("change its label, or create a new server and remove this one")
		}
		target.Path = r.Path
		return target, s.updateServer(c, r, params.Server)
	})
}

func (s *Store) updateServer(c column[serverDocument], r *serverRecord, patch protocol.MCPServerPatch) error {
	text, err := textfile.Read(r.Path, scan.MaxBytes)
	if err != nil {
		return aboutServer(r.ID, readFault(protocol.CodeMCPInvalid, r.Path, err))
	}
	old, err := entryIn(text, r.Path, r.ID)
	if err != nil {
		return err
	}
	if old.Unreadable {
		return aboutServer(r.ID, old.Fault.Error)
	}
	next, fault := mcpfile.Apply(old.Config, patch)
	if fault != nil {
		return aboutServer(r.ID, fault)
	}
	if next.Label != old.Config.Label {
		if err := checkLabel(c, r.root, next); err != nil {
			return err
		}
	}
	data, fault := mcpfile.Update(text, old.Config, next)
	if fault != nil {
		return aboutServer(r.ID, fault)
	}
	content, err := readBack(data, r.Path, r.ID)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(r.Path, data, privateFile); err != nil {
		return writeFault(r.Path, err)
	}
	if r.approved != contentHash(old.Config) {
		return nil
	}
	return s.approve(r.root, r.ID, content)
}

// RemoveServer deletes an MCP server and its state, and returns the row that it had. Its file goes
// too unless something else is in it.
func (s *Store) RemoveServer(params protocol.CapabilityParams, p *profile.Profile) (removed protocol.Capability, err error) {
	if _, err := s.servers.findOwn(params, p); err != nil {
		return removed, err
	}
	err = s.locked(func() error {
		r, err := s.servers.findOwn(params, p)
		if err != nil {
			return err
		}
		if err := removeFromFile(r); err != nil {
			return err
		}
		removed = r.Capability
		level := protocol.LevelParams{Level: r.Level, ProjectPath: params.ProjectPath}
		c, err := s.servers.column(level, p)
		if err != nil {
			return err
		}
		// Another file may define the same id, and must not come on because this one went.
		if !slices.ContainsFunc(c.records, func(other *serverRecord) bool { return other.root == r.root && other.ID == r.ID }) {
			if err := s.servers.forget(r.root, r.ID); err != nil {
				return err
			}
		}
		return s.servers.prune(level, p)
	})
	return removed, err
}

func removeFromFile(r *serverRecord) error {
	var rest []byte
	// A row that stands for an unreadable file is removed with that file.
	if r.value.content != "" {
		text, err := textfile.Read(r.Path, scan.MaxBytes)
		if err != nil {
			return aboutServer(r.ID, readFault(protocol.CodeMCPInvalid, r.Path, err))
		}
		entry, err := entryIn(text, r.Path, r.ID)
		if err != nil {
			return err
		}
		if !entry.Unreadable {
			rest = mcpfile.Remove(text, r.ID)
		}
	}
	var err error
	if rest == nil {
		err = atomicfile.Remove(r.Path)
	} else {
		err = atomicfile.Write(r.Path, rest, privateFile)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return writeFault(r.Path, err)
	}
	return nil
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
