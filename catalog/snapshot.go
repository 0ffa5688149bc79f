package catalog

import (
	"strings"

	"github.com/subagentd/subagentd/catalog/internal/toolrule"
	"github.com/subagentd/subagentd/protocol"
)

// Snapshot is the catalog of one project at one moment. It is shared: change nothing in it.
type Snapshot struct {
	// Subagents are those that can run, sorted by name.
	Subagents []*Subagent
	// Inactive are the rows that lost, sorted by name; each one's State says why.
	Inactive []protocol.Subagent
	// Skills are those in effect, sorted by id.
	Skills []*Skill
	// Servers are the MCP servers in effect, sorted by id, approved or not.
	Servers     []*Server
	Diagnostics []protocol.Diagnostic

	// skillPaths is worked out when a child first reads outside its project.
	skillPaths func() map[string]bool
}

// Subagent is a definition that can run.
type Subagent struct {
	protocol.Subagent
	// Body is the child's instructions.
	Body string
	// Models are the names under the model key, as written. Model is the first that resolves.
	Models []string
	// Skills and MCPServers are the names under those keys, as written.
	Skills, MCPServers []string
	// inlineServers are those of MCPServers that the definition spells out.
	inlineServers []serverDocument
}

// Allows reports whether the child may call tool. When it allows bash, each line must still pass
// [Subagent.AllowsCommand].
func (s *Subagent) Allows(tool string) bool {
	return toolrule.Allows(s.Tools, s.DisallowedTools, tool)
}

// AllowsCommand reports whether the child may give line to bash. Under a rule such as
// Bash(git:*), every command of a chain must match, and substitutions, variables and redirections
// to files are refused.
func (s *Subagent) AllowsCommand(line string) bool {
	return toolrule.AllowsCommand(s.Tools, s.DisallowedTools, line)
}

// Catalog returns the snapshot as subagent/catalog sends it.
func (s *Snapshot) Catalog() protocol.SubagentCatalog {
	rows := make([]protocol.Subagent, len(s.Subagents))
	for i, subagent := range s.Subagents {
		rows[i] = subagent.Subagent
	}
	return protocol.SubagentCatalog{
		Subagents:   rows,
		Inactive:    append([]protocol.Subagent{}, s.Inactive...),
		Diagnostics: append([]protocol.Diagnostic{}, s.Diagnostics...),
	}
}

// Subagent finds a subagent by its name or display name, in any letter case. The error is
// NOT_FOUND, and names the nearest subagent or says why this one is inactive.
func (s *Snapshot) Subagent(name string) (*Subagent, error) {
	name = strings.TrimSpace(name)
	// Names as written come before handles: "C++ Expert" must not run "C# Expert".
	for _, matches := range []func(*protocol.Subagent) bool{
		func(row *protocol.Subagent) bool { return strings.EqualFold(row.Name, name) },
		func(row *protocol.Subagent) bool { return strings.EqualFold(row.DisplayName, name) },
		func(row *protocol.Subagent) bool { return strings.EqualFold(row.Name, strings.Map(hyphenate, name)) },
	} {
		for _, subagent := range s.Subagents {
			if matches(&subagent.Subagent) {
				return subagent, nil
			}
		}
		for i := range s.Inactive {
			if name != "" && matches(&s.Inactive[i]) {
				return nil, s.inactiveError(name, &s.Inactive[i])
			}
		}
	}
	names := make([]string, len(s.Subagents))
	for i, subagent := range s.Subagents {
		names[i] = subagent.Name
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "unknown agent %s", protocol.Quote(name)).
		WithHint("%s", protocol.Suggest(name, names))
}

func hyphenate(r rune) rune {
	if r == ' ' || r == '_' {
		return '-'
	}
	return r
}

func (s *Snapshot) inactiveError(name string, row *protocol.Subagent) error {
	err := protocol.Errorf(protocol.CodeNotFound, "agent %s is %s", protocol.Quote(name), row.State)
	for _, diagnostic := range s.Diagnostics {
		if diagnostic.Path == row.Path && explains(diagnostic, row.State) {
			return protocol.Errorf(err.Code, "%s: %s: %s", err.Message, row.Path, diagnostic.Message).WithHint("%s", diagnostic.Hint)
		}
	}
	switch row.State {
	case protocol.StateDisabled:
		return err.WithHint("switch it on with subagent/setEnabled")
	case protocol.StateOutOfScope:
		return err.WithHint("give a projectPath that its scope covers, or change that with subagent/setScope")
	}
	return err.WithHint("subagent/catalog lists it under inactive")
}

func explains(diagnostic protocol.Diagnostic, state protocol.State) bool {
	return state == protocol.StateInvalid && diagnostic.Severity == protocol.SeverityError ||
		state == protocol.StateShadowed && diagnostic.Code == protocol.CodeConflict ||
		state == protocol.StateOverLimit && diagnostic.Code == protocol.CodeLimitExceeded
}
