package runtime

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

const maxCachedLaunches = 16

// Launch says what a conversation's model may use. The result is an encoded protocol.Launch,
// which the caller must not change: it is kept for as long as its inputs stay the same.
func (e *Engine) Launch(params protocol.LaunchParams) (json.RawMessage, error) {
	s, err := e.queryScope(params.ProjectPath, params.Parent)
	if err != nil {
		return nil, err
	}
	instructions, diagnostics := e.options.Catalog.Instructions(s.root, s.root)
	key := launchKey{s.profile, s.catalog, s.parent.Model, s.parent.Thinking, instructions, fmt.Sprint(diagnostics)}
	launch, cached := e.launches.get(key)
	if !cached {
		if launch, err = encodeLaunch(s.launch(instructions, slices.Concat(diagnostics, e.traces.Diagnostics("")))); err != nil {
			return nil, err
		}
		e.launches.put(key, launch)
	}
	if params.IfRevision == launch.revision {
		return fmt.Appendf(nil, `{"revision":%q,"unchanged":true}`, launch.revision), nil
	}
	return launch.encoded, nil
}

func (s *scope) launch(instructions string, instructionDiagnostics []protocol.Diagnostic) protocol.Launch {
	launch := protocol.Launch{
		Instructions: instructions,
		Subagents:    s.catalog.Catalog().Subagents,
		Skills:       s.skillRows(),
		MCPServers:   s.catalog.ServerRows(),
		Tools:        []protocol.Tool{},
		Diagnostics:  append([]protocol.Diagnostic{}, slices.Concat(s.profile.Diagnostics, s.catalog.Diagnostics, instructionDiagnostics)...),
	}
	for _, offered := range s.parentTools() {
		launch.Tools = append(launch.Tools, offered.describe())
	}
	if level := s.parent.Thinking; level != "" && level != protocol.ThinkingInherit {
		launch.Thinking = &level
	}
	model, diagnostics := s.conversationModel()
	if model != "" {
		launch.Model = &model
	}
	launch.Diagnostics = append(launch.Diagnostics, diagnostics...)
	return launch
}

// conversationModel keeps a name that doesn't resolve here, since the host may serve that model itself.
func (s *scope) conversationModel() (string, []protocol.Diagnostic) {
	name := cmp.Or(s.parent.Model, s.profile.DefaultModel)
	if name == "" {
		return "", []protocol.Diagnostic{{
			Severity: protocol.SeverityWarning, Code: protocol.CodeModelNotConfigured, Message: "no model is set",
			Hint: `set defaultModel to "provider/model-id" in the profile or with sidecar/configure, or pass parent.model`,
		}}
	}
	if canonical, err := s.profile.Canonical(name); err == nil {
		name = canonical
	}
	if _, err := s.profile.ResolveModel(name); err != nil {
		fault := protocol.AsError(err)
		return name, []protocol.Diagnostic{{
			Severity: protocol.SeverityWarning, Code: fault.Code, Hint: fault.Hint,
			Message: "subagents cannot use the conversation's model: " + fault.Message,
		}}
	}
	return name, nil
}

type encodedLaunch struct {
	revision string
	encoded  json.RawMessage
}

func encodeLaunch(launch protocol.Launch) (encodedLaunch, error) {
	content, err := protocol.Marshal(launch)
	if err != nil {
		return encodedLaunch{}, err
	}
	digest := sha256.Sum256(content)
	launch.Revision = hex.EncodeToString(digest[:12])
	encoded, err := protocol.Marshal(launch)
	return encodedLaunch{launch.Revision, encoded}, err
}

// launchKey is everything that a launch depends on. Profiles and snapshots keep their
// identity while nothing changes on disk.
type launchKey struct {
	profile                              *profile.Profile
	catalog                              *catalog.Snapshot
	model                                string
	thinking                             protocol.Thinking
	instructions, instructionDiagnostics string
}

type launchCache struct {
	mu      sync.Mutex
	entries map[launchKey]encodedLaunch
}

func (c *launchCache) get(key launchKey) (encodedLaunch, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	launch, found := c.entries[key]
	return launch, found
}

func (c *launchCache) put(key launchKey, launch encodedLaunch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxCachedLaunches {
		c.entries = map[launchKey]encodedLaunch{}
	}
	c.entries[key] = launch
}
