package runtime

import (
	"cmp"
	"context"
	"fmt"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/journal"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/session"
)

const restartPrompt = "An earlier attempt at this task was interrupted and its outcome is unknown: " +
	"it may have been done in full, in part or not at all. Check before you repeat anything.\n\n"

// ResumeRun finishes an interrupted run, as Run would have. A refusal leaves the journal as it was.
func (e *Engine) ResumeRun(ctx context.Context, requestID json.RawMessage, params protocol.RunResumeParams) (func() (protocol.RunResult, error), error) {
	known, isKnown := e.runs.lookUp(params.RunID)
	if known.active != nil {
		return nil, protocol.Errorf(protocol.CodeConflict, "run %s is running", protocol.Quote(params.RunID)).WithHint("run/wait gives its result")
	}
	listed, err := e.findJournal(params.RunID)
	if err != nil && isKnown {
		return nil, protocol.Errorf(protocol.CodeNotFound, "run %s is not interrupted: it has ended, with the status %s", protocol.Quote(params.RunID), known.final.Status).
			WithHint("run/wait gives its result, and resume on an item continues one of its children")
	} else if err != nil {
		return nil, err
	}
	s, err := e.workScope(listed.Params.ProjectPath, listed.Params.Parent)
	if err != nil {
		return nil, err
	}
	writer, stored, err := journal.Take(listed, s.profile.Redact)
	if err != nil {
		return nil, err
	}
	var r *run
	p, err := planRemainder(s, stored, params)
	if err == nil {
		p.journal = writer
		r, err = e.accept(ctx, requestID, p)
	}
	if err != nil {
		writer.Release()
		return nil, fmt.Errorf("run %s cannot be resumed as things are: %w", protocol.Quote(params.RunID), err)
	}
	return func() (protocol.RunResult, error) { return r.start(ctx.Done()) }, nil
}

// planRemainder plans the whole request again, then tells each item how far it had come.
func planRemainder(s *scope, stored *journal.Run, now protocol.RunResumeParams) (*plan, error) {
	params := stored.Params
	params.RunID, params.Background = now.RunID, now.Background
	params.Permission, params.Events = cmp.Or(now.Permission, params.Permission), cmp.Or(now.Events, params.Events)
	p, err := newPlan(s, params, stored.FromModel)
	if err != nil {
		return nil, err
	}
	p.recoveredKey = stored.Key
	for i, it := range p.items {
		if ended := stored.Finished[i]; ended != nil {
			it.history = history{result: ended}
			p.spending.charge(ended.Usage)
			continue
		}
		if start, started := stored.Started[i]; started || stored.Gaps {
			it.pickUp(start, stored.Gaps)
			p.spending.charge(it.history.attempt.Usage)
		}
		it.history.stopped = stored.Stopped[i]
	}
	return p, nil
}

func (it *item) pickUp(start journal.Start, gaps bool) {
	attempt, continues := attemptOf(start)
	reason := "had no session to go on from"
	if continues {
		it.history = history{path: start.Session.Path, attempt: attempt}
	}
	switch {
	case gaps:
		reason, attempt = "may have done work that could not be recorded", session.Attempt{Usage: attempt.Usage}
		attempt.Usage.Incomplete = true
	case attempt.Superseded:
		reason = "has since been given another task"
	case continues:
		return
	}
	it.history.attempt, it.task = attempt, restartPrompt+it.task
	it.diagnostics = append(it.diagnostics, protocol.Diagnostic{
		Severity: protocol.SeverityWarning, Code: protocol.CodeRestarted,
		Message: "the interrupted child " + reason + ", so it started again, and was told to check what is already done",
	})
}

// restore gives an item the result that it had before the crash, and says whether there was one.
func (r *run) restore(it *item) bool {
	if it.history.result == nil {
		return false
	}
	it.result = *it.history.result
	it.result.Task = it.task
	r.announceEnd(it)
	return true
}

// carryOn puts a child back where the crash found it. An answer that was already paid for is
// set aside for the loop, which takes it as the next turn's.
func (c *child) carryOn() {
	attempt := c.history.attempt
	c.turn, c.output = attempt.Turns, attempt.Output
	if last := len(c.messages) - 1; attempt.Final != "" && c.messages[last].Role == llm.RoleAssistant {
		c.history.unread = &llm.Response{Message: c.messages[last], Stop: attempt.Final}
		c.messages, c.turn = c.messages[:last], c.turn-1
	}
}

func (c *child) takeUnread() (llm.Response, bool) {
	unread := c.history.unread
	if unread == nil {
		return llm.Response{}, false
	}
	c.history.unread, c.turn = nil, c.turn+1
	return *unread, true
}
