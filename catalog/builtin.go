package catalog

import (
	"embed"
	"sync"

	"github.com/subagentd/subagentd/catalog/internal/textfile"
)

//go:embed builtin/*.md
var builtinFiles embed.FS

// builtins are parsed like anyone's documents, on first use.
var builtins = sync.OnceValue(func() []*definition {
	var definitions []*definition
	for _, name := range []string{"explorer", "code-reviewer", "test-runner"} {
		text, err := builtinFiles.ReadFile("builtin/" + name + ".md")
		if err != nil {
			definitions = append(definitions, unreadableDefinition(name, err))
			continue
		}
		definitions = append(definitions, parseDefinition("", textfile.Decode(text), parseOptions{}))
	}
	return definitions
})
