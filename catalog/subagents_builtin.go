package catalog

import (
	"embed"
	"sync"

	"github.com/subagentd/subagentd/catalog/internal/textfile"
)

//go:embed builtin/*.md
var builtinFiles embed.FS

// builtins are parsed like anyone's documents, on first use.
var builtins = sync.OnceValue(func() []*definition { return bundled("explorer", "code-reviewer", "test-runner") })

// reserved outrank every file, since hosts depend on the form of their answers.
var reserved = sync.OnceValue(func() []*definition { return bundled("researcher") })

func bundled(names ...string) []*definition {
	var definitions []*definition
	for _, name := range names {
		text, err := builtinFiles.ReadFile("builtin/" + name + ".md")
		if err != nil {
			definitions = append(definitions, unreadableDefinition(name, err))
			continue
		}
		definitions = append(definitions, parseDefinition("", textfile.Decode(text), parseOptions{}))
	}
	return definitions
}
