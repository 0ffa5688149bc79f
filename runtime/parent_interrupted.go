package runtime

import (
	"fmt"
	"slices"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/journal"
)

const interruptedGuide = "The run was cut short when the application stopped. To go on with a child, call " +
	delegateToolName + " with resume and its id. The action stop forgets the run."

// interruptedRuns gives the conversation's runs with that id, or all of them, oldest first.
func (e *Engine) interruptedRuns(call parentCall, runID string) []*journal.Run {
	runs, _ := e.journalled(runID) // An unreadable journal has no known owner; run/list names it.
	return slices.DeleteFunc(runs, func(stored *journal.Run) bool { return stored.Live || !call.ownsRun(stored.Summary, stored.FromModel) })
}

// controlInterrupted gives a model the finished work. Only the host can resume the run, whose permission and budget it set.
func (e *Engine) controlInterrupted(call parentCall, stored *journal.Run, input controlInput) (toolWork, error) {
	switch {
	case input.Action == "wait":
		parts := []string{describeRun(stateOfJournal(stored)), interruptedGuide}
		for i := range stored.Items {
			if ended := stored.Finished[i]; ended != nil {
				parts = append(parts, fmt.Sprintf("## Index %d (%s): %s", i, ended.Agent, ended.Status), handedOn(*ended))
			}
		}
		return say(e.fitOutput(call.scope, paragraphs(parts...))), nil
	case input.Action == "stop" && input.Index == nil:
		return say("The run was interrupted, and is now forgotten."), discardJournal(stored)
	}
	return nil, protocol.Errorf(protocol.CodeConflict, "run %s was interrupted, so no child is running", protocol.Quote(input.RunID)).
		WithHint("the action wait gives what it had done")
}
