package runtime

import (
	"slices"
	"strings"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/disk"
	"github.com/subagentd/subagentd/protocol"
)

// ListRuns lists the active runs, and those ended ones that are still kept.
func (e *Engine) ListRuns(params protocol.RunListParams) (protocol.RunList, error) {
	root, err := catalog.ProjectRoot(params.ProjectPath)
	if err != nil {
		return protocol.RunList{}, err
	}
	list := protocol.RunList{Runs: []protocol.RunSummary{}}
	summaries := e.runSummaries()
	stored, diagnostics := e.journalled("")
	inScope := func(summary protocol.RunSummary) bool {
		return (root == "" || summary.ProjectPath == root) && (anonymous(params.Parent) || inSession(summary, params.Parent))
	}
	for _, other := range stored {
		// Its state takes reading its children's sessions.
		if inScope(other.Summary) {
			summaries = append(summaries, stateOfJournal(other).RunSummary)
		}
	}
	slices.SortStableFunc(summaries, func(a, b protocol.RunSummary) int { return strings.Compare(a.StartedAt, b.StartedAt) })
	list.Diagnostics = diagnostics
	for _, summary := range summaries {
		if inScope(summary) && (params.Status == "" || summary.Status == params.Status) {
			list.Runs = append(list.Runs, summary)
		}
	}
	return list, nil
}

func (e *Engine) runSummaries() (summaries []protocol.RunSummary) {
	for _, known := range e.runs.entries() {
		summaries = append(summaries, known.state().RunSummary)
	}
	return summaries
}

// RunStatus gives a run's state, without its approvals.
func (e *Engine) RunStatus(params protocol.RunStatusParams) (protocol.RunState, error) {
	found, known := e.runs.lookUp(params.RunID)
	if known {
		return found.state(), nil
	}
	stored, err := e.findJournal(params.RunID)
	if err != nil {
		return protocol.RunState{}, err
	}
	return stateOfJournal(stored), nil
}

func unknownRun(id string) error {
	return protocol.Errorf(protocol.CodeNotFound, "there is no run %s", protocol.Quote(id)).
		WithHint("run/list shows the runs; an old result is no longer kept, but session/list still has its children")
}

func anonymous(parent protocol.Parent) bool {
	return parent.SessionID == "" && parent.SessionFile == ""
}

// inSession compares ids when both sides have one, and files otherwise.
func inSession(summary protocol.RunSummary, parent protocol.Parent) bool {
	if summary.SessionID != "" && parent.SessionID != "" {
		return summary.SessionID == parent.SessionID
	}
	return summary.SessionFile != "" && parent.SessionFile != "" &&
		disk.RealPath(hostPath(summary.SessionFile, summary.ProjectPath)) == disk.RealPath(hostPath(parent.SessionFile, summary.ProjectPath))
}
