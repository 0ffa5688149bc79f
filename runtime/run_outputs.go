package runtime

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subagentd/subagentd/runtime/internal/outputs"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
)

func (e *Engine) outputsRoot() string { return filepath.Join(e.realDataDir(), "outputs") }

// outputFolder holds the whole of what was cut from this run's tool results and report.
// It is made on first use.
func (r *run) outputFolder() string { return filepath.Join(r.engine.outputsRoot(), r.key) }

// readable says whether a real path outside the project counts as inside it, for reading.
func (r *run) readable(path string) bool {
	return files.Within(r.outputFolder(), path) || r.catalog.InSkill(path)
}

func (r *run) createOutputFile() (*os.File, error) {
	defer r.engine.pruneOutputs()
	return outputs.Create(r.outputFolder())
}

func (r *run) saveOutput(text string) (path string, err error) {
	defer r.engine.pruneOutputs()
	return outputs.Save(r.outputFolder(), r.profile.Redact(text))
}

// fitOutput makes a tool result fit to be shown. A file or a command can hold a key, which must
// reach neither the host nor another endpoint; keys go first, since a cut could leave half of one.
func (r *run) fitOutput(text string) string { return outputs.Cut(r.profile.Redact(text), r.saveOutput) }

// fitResult is like [run.fitOutput], within what the child's context window allows.
func (c *child) fitResult(text string) string {
	return outputs.CutTo(c.run.profile.Redact(text), c.resultBytes(), c.run.saveOutput)
}

// fitOutput is like [run.fitOutput], for a tool/call that makes no run.
func (e *Engine) fitOutput(s *scope, text string) string {
	return outputs.Cut(s.profile.Redact(text), func(whole string) (string, error) {
		defer e.pruneOutputs()
		return outputs.Save(filepath.Join(e.outputsRoot(), strings.ToLower(rand.Text()[:16])), whole)
	})
}

// pruneOutputs follows a save, so that a process which saves nothing never looks at the folder.
func (e *Engine) pruneOutputs() {
	inUse := func(key string) bool {
		return slices.ContainsFunc(e.runs.all(), func(active *run) bool { return active.key == key })
	}
	e.pruner.Start(e.outputsRoot(), inUse, func(err error) { e.options.Logf("cannot prune saved outputs: %v", err) })
}
