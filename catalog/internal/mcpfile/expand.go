package mcpfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/subagentd/subagentd/protocol"
)

// reference matches ${NAME} and ${NAME:-default}, and VS Code's ${env:NAME} and ${input:name}.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*|input:[\w.-]+)(:-[^}]*)?\}`)
})

// Expand returns a checked copy with only its transport's fields, and their variables replaced in
// one pass. places are variables that name folders; they come before getenv, and are no secret.
func Expand(config Config, places map[string]string, getenv func(string) string) (Config, Secrets, *protocol.Error) {
	e := expander{places: places, getenv: getenv, values: map[string]string{}}
	result := Config{ID: config.ID, Label: config.Label, Transport: config.Transport}
	if config.Transport == protocol.TransportStdio {
		result.Command, result.Cwd = e.text("command", config.Command), e.text("cwd", config.Cwd)
		clear(e.values) // Parts of a program's path belong in its error messages.
		for _, arg := range config.Args {
			result.Args = append(result.Args, e.text("args", arg))
		}
		result.Env = e.table("env", config.Env)
	} else {
		result.URL, result.Headers = e.text("url", config.URL), e.table("headers", config.Headers)
		for name, value := range result.Headers {
			// "${KEY:-}" is how people write an optional header.
			if result.Headers[name] = strings.TrimSpace(value); result.Headers[name] == "" {
				delete(result.Headers, name)
			}
		}
	}
	fault := e.fault
	if fault == nil {
		fault = Check(&result)
	}
	if fault == nil && result.URL != "" {
		fault = checkURL(result.URL)
	}
	if fault != nil {
		return Config{}, Secrets{}, fault
	}
	return result, Secrets{Possible: secretsOf(result, e.values, nil), Likely: likelySecrets(result, e.values, places)}, nil
}

type expander struct {
	places map[string]string
	getenv func(string) string
	// values came from the environment, under these names.
	values map[string]string
	fault  *protocol.Error
}

func (e *expander) table(field string, table map[string]string) map[string]string {
	result := maps.Clone(table)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		result[name] = e.text(field+"."+name, table[name])
	}
	return result
}

func (e *expander) text(field, text string) string {
	return reference().ReplaceAllStringFunc(text, func(match string) string {
		parts := reference().FindStringSubmatch(match)
		name := parts[1]
		if place := e.places[name]; place != "" {
			return place
		}
		if value := e.getenv(name); value != "" {
			if name != "HOME" && name != "USERPROFILE" && name != "PATH" {
				e.values[name] = value
			}
			return value
		}
		fallback, given := strings.CutPrefix(parts[2], ":-")
		if !given {
			e.fault = cmp.Or(e.fault, e.unset(field, name))
		}
		return fallback
	})
}

func (e *expander) unset(field, name string) *protocol.Error {
	fault := invalid("%s uses ${%s}, which is not set", field, name)
	if _, isPlace := e.places[name]; isPlace {
		return fault.WithHint("pass a projectPath, or write the folder out")
	}
	if strings.HasPrefix(name, "input:") {
		return fault.WithHint("only VS Code asks for inputs; use an environment variable, as ${NAME}")
	}
	return fault.WithHint("set it under env in the profile, or give a default as ${%s:-value}", name)
}
