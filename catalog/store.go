package catalog

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"sync"

	"github.com/subagentd/subagentd/catalog/internal/activation"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// Store reads and changes one user's documents and their state. It is safe for concurrent use.
type Store struct {
	home     string
	realHome func() string
	dataDir  string
	states   map[protocol.Kind]*activation.File

	subagents *subagentShelf
	skills    *shelf[skillHeader]
	servers   *shelf[serverDocument]
	// tracked has the shelf of each kind.
	tracked map[protocol.Kind]tracked
	// migrateLegacy must have run before subagents are read, and cannot first run under the lock.
	migrateLegacy func() []protocol.Diagnostic

	// newDigestKey gives one key for the process, so digests stay the same where it can't be stored.
	newDigestKey func() string

	snapshots cache[string, composed]
}

// views hold each kind as one project sees it. Each pointer stays the same while its kind does.
type views struct {
	subagents *subagentView
	skills    *shelfView[skillHeader]
	servers   *shelfView[serverDocument]
}

// composed is a snapshot and what it was made from.
type composed struct {
	views    views
	snapshot *Snapshot
}

// NewStore does no I/O. With an empty home, nothing loads from the global level.
func NewStore(home, dataDir string) *Store {
	s := &Store{home: home, dataDir: dataDir, tracked: map[protocol.Kind]tracked{}}
	s.newDigestKey = sync.OnceValue(rand.Text)
	s.realHome = sync.OnceValue(func() string {
		path, _ := ProjectRoot(home)
		return path
	})
	s.states = map[protocol.Kind]*activation.File{
		protocol.KindSubagent: activation.Open(s.stateFile("subagents.json")),
		protocol.KindSkill:    activation.Open(s.stateFile("skills.json")),
		protocol.KindMCP:      activation.Open(s.stateFile("mcp.json")),
	}
	s.subagents = newSubagentShelf(s)
	s.tracked[protocol.KindSubagent] = s.subagents
	s.skills = newSkillShelf(s)
	s.migrateLegacy = sync.OnceValue(s.migrateOnce)
	s.servers = newServerShelf(s)
	return s
}

func (s *Store) stateFile(name string) string {
	return filepath.Join(s.dataDir, "agent-capabilities", name)
}

// switchesFile is the file that holds the switches of one kind. It need not exist.
func (s *Store) switchesFile(kind protocol.Kind) string {
	if file := s.states[kind]; file != nil {
		return file.Path
	}
	return ""
}

// Snapshot reads the disk as it is now. projectPath is "" or a result of [ProjectRoot]. While the
// documents, their state and the profile pointer stay the same, it returns the same pointer.
func (s *Store) Snapshot(projectPath string, p *profile.Profile) (*Snapshot, error) {
	if projectPath != "" && !filepath.IsAbs(projectPath) {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, "projectPath %s is not absolute", protocol.Quote(projectPath)).
			WithHint("resolve it with ProjectRoot")
	}
	now := views{
		subagents: s.subagents.view(projectPath, p),
		skills:    s.skills.view(projectPath, p),
		servers:   s.servers.view(projectPath, p),
	}
	return s.snapshots.get(projectPath,
		func(old composed) bool { return old.views == now },
		func() composed { return composed{now, s.compose(now, projectPath)} },
	).snapshot, nil
}

func (s *Store) compose(v views, project string) *Snapshot {
	skills := s.activeSkills(v.skills)
	return &Snapshot{
		skillPaths: sync.OnceValue(func() map[string]bool { return realSkillPaths(skills) }),
		Subagents:  v.subagents.Subagents,
		Inactive:   v.subagents.Inactive,
		Skills:     skills,
		Servers:    activeServers(v.servers, project),
		Diagnostics: slices.Concat(
			v.subagents.Diagnostics,
			v.skills.diagnostics,
			v.servers.diagnostics,
		),
	}
}

// withheld says why no document of a kind is in effect. Guessing could switch a disabled one on.
func (s *Store) withheld(kind protocol.Kind, fault *protocol.Error) protocol.Diagnostic {
	diagnostic := diagnose(protocol.SeverityError, s.switchesFile(kind), 0, fault)
	diagnostic.Message = "no " + string(kind) + " file is loaded: " + fault.Message
	return diagnostic
}
