package runtime

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/panics"
	"github.com/subagentd/subagentd/runtime/internal/session"
	"github.com/subagentd/subagentd/runtime/internal/stopwatch"
	"github.com/subagentd/subagentd/runtime/internal/structured"
	"github.com/subagentd/subagentd/runtime/internal/tracing"
)

// item is one task of a run. Other goroutines may use only stop and ended until the run is over.
type item struct {
	index       int
	step        int
	task        string
	cwd         string
	agent       *catalog.Subagent
	model       profile.Model
	modelSource protocol.ModelSource
	thinking    protocol.Thinking
	images      []llm.Block
	history     history
	worktree    itemWorktree
	// schema is nil without an outputSchema.
	schema *structured.Schema
	// fallbacks are the models still to try, and failedModels those given up.
	fallbacks    []fallback
	failedModels []protocol.FailedModel
	// isolated says that agent.Body is the whole system prompt, and that there are no tools.
	isolated bool
	// lead is nil, except for the one item of a session/prompt.
	lead *lead
	// instance is nil, unless another product does the work. agent and model then hold only names.
	instance *profile.Instance

	// ctx exists from the run's start, so that a queued item can be aborted. A *protocol.Error
	// as its cause fails the item; any other cause aborts it.
	ctx   context.Context
	stop  context.CancelCauseFunc
	ended atomic.Bool
	// timeout is nil without timeoutMs.
	timeout *stopwatch.Timer
	// session is nil, and still usable, when nothing is recorded.
	session *session.Writer
	// span is nil, and still usable, with tracing off.
	span *tracing.Span

	// These grow as the child works, so that any ending keeps them.
	output      string
	data        []byte
	usage       protocol.Usage
	denials     []protocol.Denial
	diagnostics []protocol.Diagnostic

	result protocol.ItemResult
}

// outcome is how an item's work ended. err is nil only when it completed.
type outcome struct {
	status protocol.Status
	err    *protocol.Error
}

func completed() outcome { return outcome{status: protocol.StatusCompleted} }

func truncated(cause *protocol.Error) outcome { return outcome{protocol.StatusTruncated, cause} }

// failed blames the item's context first, since its end makes everything below it fail.
func (it *item) failed(err error) outcome {
	if cause := overBudget(cmp.Or(context.Cause(it.ctx), err)); cause != nil {
		return truncated(cause)
	}
	if it.ctx.Err() == nil {
		return outcome{protocol.StatusFailed, protocol.AsError(err)}
	}
	if cause, ok := errors.AsType[*protocol.Error](context.Cause(it.ctx)); ok && cause.Code != protocol.CodeAborted {
		return outcome{protocol.StatusFailed, cause}
	}
	return outcome{protocol.StatusAborted, protocol.Errorf(protocol.CodeAborted, "the task was aborted")}
}

func (r *run) carryOut(it *item) {
	if r.restore(it) {
		return
	}
	if err := it.ctx.Err(); err != nil {
		r.finishItem(it, it.failed(err), 0)
		return
	}
	if cause := r.spending.reached(); cause != nil && !it.history.attempt.Tasked {
		r.finishItem(it, outcome{protocol.StatusSkipped, cause}, 0)
		return
	}
	started := time.Now()
	if err := r.enterWorktree(it); err != nil {
		r.finishItem(it, it.failed(err), time.Since(started))
		return
	}
	r.startItemTrace(it)
	r.startSession(it)
	r.journalStart(it)
	r.events.send(protocol.Event{
		Type: protocol.EventItemStarted, Index: &it.index, Agent: it.agent.Name, Model: it.model.String(), ChildSession: it.session.Ref(),
	})
	r.engine.turnstile.Pass()
	if limit := r.params.TimeoutMs; limit > 0 {
		it.timeout = stopwatch.Start(time.Duration(limit)*time.Millisecond, func() {
			it.stop(protocol.Errorf(protocol.CodeTimeout, "the task took longer than %d ms", limit).
				WithHint("raise timeoutMs, or split the task"))
		})
		defer it.timeout.Pause()
	}
	var ending outcome
	if caught := panics.Catch(func() { ending = r.work(it) }); caught != nil {
		ending = r.panicked(it, caught)
	}
	r.finishItem(it, ending, time.Since(started))
}

func (r *run) work(it *item) outcome {
	if it.instance != nil {
		return r.workInProduct(it)
	}
	c := newChild(r, it)
	defer c.close()
	return c.converse(it.ctx)
}

func (r *run) finishItem(it *item, ending outcome, took time.Duration) {
	if r.restore(it) {
		return
	}
	it.leaveWorktree()
	it.endSession(ending)
	redact := r.profile.Redact
	it.result = protocol.ItemResult{
		Index: it.index, Step: it.step, Agent: it.agent.Name, AgentSource: it.agent.Source, Task: it.task,
		Status: ending.status, Output: redact(it.output), Data: it.data, ChildSession: it.session.Ref(),
		Model: it.model.String(), ModelSource: it.modelSource, FailedModels: it.failedModels,
		Usage: it.history.attempt.Usage.Add(it.usage), DurationMs: took.Milliseconds(), Denials: it.denials, Diagnostics: it.diagnostics,
	}
	it.result.Worktree = it.worktree.summary
	if it.instance != nil {
		it.result.Product = it.instance.Product
	}
	if it.thinking != "" {
		it.result.Thinking = &it.thinking
	}
	if ending.err != nil {
		it.result.Error = &protocol.Error{Code: ending.err.Code, Message: redact(ending.err.Message), Hint: redact(ending.err.Hint)}
	}
	it.span.EndChild(it.result)
	addResearch(&it.result)
	r.journalResult(it)
	r.announceEnd(it)
}

// announceEnd ends an item whose result is final.
func (r *run) announceEnd(it *item) {
	it.ended.Store(true)
	it.stop(context.Canceled)
	r.events.send(protocol.Event{
		Type: protocol.EventItemFinished, Index: &it.index, Status: it.result.Status, Error: it.result.Error, Usage: &it.result.Usage,
	})
}
