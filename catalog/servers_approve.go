package catalog

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/internal/atomicfile"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// contentHash covers every field that we act on, so reformatting a file, or editing another
// server in it, keeps an approval. fmt prints maps in key order.
func contentHash(c protocol.MCPServerConfig) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%+q", []any{c.ID, c.Label, c.Transport, c.Command, c.Args, c.Env, c.Cwd, c.URL, c.Headers}))
	return hex.EncodeToString(hash[:])
}

func isApproved(r *serverRecord) bool {
	return r.Level == protocol.LevelGlobal || r.approved != "" && r.approved == r.value.content
}

// digestOf is keyed: a row shows all of a server but its secrets, so a plain hash would let
// whoever sees the row test guesses at them.
func digestOf(r *serverRecord, key []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(r.value.content))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// digestKey is made on first use, and shared by the processes of one data folder.
func (s *Store) digestKey() []byte {
	const maxKeyBytes = 1024
	path := s.stateFile("digest.key")
	key, err := textfile.Read(path, maxKeyBytes)
	if err != nil {
		key = s.newDigestKey()
		// Where no key can be stored no approval can be either, and the list should still show.
		if atomicfile.Create(path, []byte(key), privateFile) != nil {
			if theirs, err := textfile.Read(path, maxKeyBytes); err == nil {
				key = theirs
			}
		}
	}
	return []byte(key)
}

// ApproveServer allows a project's MCP server to run for as long as its content stays the same.
// The error is CONFLICT unless the digest is that of the content now on disk.
func (s *Store) ApproveServer(params protocol.MCPApproveParams, p *profile.Profile) (protocol.MCPServer, error) {
	if params.Level == "" && params.ProjectPath != "" {
		params.Level = protocol.LevelProject
	}
	return s.changeServer(params.LevelParams, p, func(column[serverDocument]) (protocol.CapabilityParams, error) {
		r, err := s.findServer(params.CapabilityParams, p)
		switch {
		case err != nil:
		case r.State == protocol.StateInvalid:
			err = aboutServer(r.ID, serverFault(r))
		case params.Digest != digestOf(r, s.digestKey()):
			err = protocol.Errorf(protocol.CodeConflict, "the digest is not that of mcp server %s as it is now", protocol.Quote(r.ID)).
				WithHint("review it again with mcp/read, and pass the digest that comes with it")
		default:
			err = s.approve(r.root, r.ID, r.value.content)
		}
		return params.CapabilityParams, err
	})
}

// approve records content as allowed to run. The caller holds the lock.
func (s *Store) approve(root Root, id, content string) error {
	if root.Level == protocol.LevelGlobal {
		return nil
	}
	return s.servers.edit(root, id, func(entry *activation.Entry) { entry.Approved = content })
}
