package mcpfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/protocol"
)

// Apply returns old with the patch's fields, checked. Editors that show a row send its hidden values
// back as they got them, and those keep what is stored.
func Apply(old Config, patch protocol.MCPServerPatch) (Config, *protocol.Error) {
	next, shown := old, Redact(old)
	assign(&next.Label, patch.Label, old.Label)
	assign(&next.Cwd, patch.Cwd, old.Cwd)
	assign(&next.Command, patch.Command, shown.Command)
	assign(&next.URL, patch.URL, shown.URL)
	next.Label = strings.TrimSpace(next.Label)
	if patch.Args != nil && !slices.Equal(*patch.Args, shown.Args) {
		next.Args = *patch.Args
	}
	if patch.Env != nil {
		next.Env = restore(*patch.Env, old.Env)
	}
	if patch.Headers != nil {
		next.Headers = restore(*patch.Headers, old.Headers)
	}
	// A new address of the other kind must not be stored and then ignored.
	stdio := old.Transport == protocol.TransportStdio
	if patch.Transport != "" || stdio && next.URL != old.URL && next.URL != "" || !stdio && next.Command != old.Command && next.Command != "" {
		next.Transport = patch.Transport
	}
	return next, CheckNew(&next)
}

// CheckNew is [Check] for what is about to be written.
func CheckNew(config *Config) *protocol.Error {
	if strings.Contains(fmt.Sprint(config.Command, config.Args, config.Env, config.URL, config.Headers), Redacted) {
		return invalid("a value holds %q, which would take a secret's place", Redacted).WithHint("edit the values that mcp/read gives")
	}
	return Check(config)
}

func assign(field, given *string, shown string) {
	if given != nil && *given != shown {
		*field = *given
	}
}

func restore(given, stored map[string]string) map[string]string {
	result := maps.Clone(given)
	for name, value := range stored {
		if given[name] == Redacted {
			result[name] = value
		}
	}
	return result
}
