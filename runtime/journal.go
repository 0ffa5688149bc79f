package runtime

import (
	"path/filepath"
	"slices"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/journal"
	"github.com/subagentd/subagentd/runtime/internal/panics"
)

func (e *Engine) journalFolder() string { return filepath.Join(e.realDataDir(), "runs") }

// openJournal comes before the reply that names a background run. Without a journal the work still goes on.
func (r *run) openJournal() {
	if r.journal != nil || r.items[0].lead != nil || r.bareCall() {
		return // A prompt's session is all of its state, and a bare call can't be resumed.
	}
	e, state := r.engine, r.state()
	header := journal.Header{Key: r.key, FromModel: r.fromModel, Params: r.params, Summary: state.RunSummary, Items: state.Items}
	header.Params.ProjectPath = r.root
	for i, it := range r.items {
		// Cut after redacting, since a cut could leave half of a key.
		header.Items[i].Task = startOf(r.profile.Redact(it.task))
	}
	header.Summary.Task = header.Items[0].Task
	var err error
	if r.journal, err = journal.Create(e.journalFolder(), header, r.profile.Redact); err != nil {
		r.items[0].noteJournalFault(err)
		return
	}
	e.pruneJournals.Do(func() {
		e.working.Go(func() {
			if err := panics.AsError(func() error { return journal.Prune(e.journalFolder()) }); err != nil {
				e.options.Logf("cannot prune the journals of runs: %v", err)
			}
		})
	})
}

func (r *run) journalStart(it *item) {
	start := journal.Start{Index: it.index}
	if it.instance == nil {
		start.Session, start.Since = it.session.Ref(), it.session.Leaf()
	}
	it.noteJournalFault(r.journal.Started(start))
}

// interrupted says that a shutdown cut the item short, or kept it from starting.
func (it *item) interrupted() bool {
	return it.result.Status == protocol.StatusAborted && cutByShutdown(it.ctx)
}

// journalResult leaves out a skipped item, which follows from the others, and one that has yet to be finished.
func (r *run) journalResult(it *item) {
	if it.result.Status != protocol.StatusSkipped && !it.interrupted() {
		it.diagnostics = it.result.Diagnostics
		it.noteJournalFault(r.journal.Finished(it.result))
		it.result.Diagnostics = it.diagnostics
	}
}

func (r *run) closeJournal() {
	if slices.ContainsFunc(r.items, (*item).interrupted) {
		r.journal.Release()
	} else if err := r.journal.End(); err != nil {
		r.engine.options.Logf("cannot remove the journal of run %s: %v", r.id, err)
	}
}

func (it *item) noteJournalFault(err error) {
	if err != nil {
		it.diagnostics = append(it.diagnostics, protocol.Diagnostic{
			Severity: protocol.SeverityWarning, Code: protocol.CodeWriteFailed,
			Message: "cannot write the run's journal, so a crash would lose track of this work: " + err.Error(),
			Hint:    "make the data folder writable, or free some disk space",
		})
	}
}
