package runtime

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/report"
	"github.com/subagentd/subagentd/runtime/internal/tracing"
)

// run is a plan that has been accepted.
type run struct {
	*plan
	engine *Engine
	id     string
	// key names the run on disk. Unlike id, it is unique for ever and safe in a path.
	key       string
	requestID json.RawMessage
	events    *emitter
	// ctx ends when the run does, or is stopped.
	ctx  context.Context
	stop context.CancelCauseFunc
	// span is nil, and still usable, with tracing off.
	span *tracing.Span
	// done is closed when the run has ended.
	done      chan struct{}
	startedAt time.Time
	// inboxes are by item index.
	inboxes []inbox
	kept    *record
}

// Run checks every item and registers the run, so that an Abort made right after finds it.
// When ctx ends the run is aborted, and still gives its result. A background run instead
// begins then, so ctx must end once the host has its reply.
func (e *Engine) Run(ctx context.Context, requestID json.RawMessage, params protocol.RunParams) (func() (protocol.RunResult, error), error) {
	if err := checkRunOptions(params); err != nil {
		return nil, err
	}
	s, err := e.workScope(params.ProjectPath, params.Parent)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(s, params, false)
	if err != nil {
		return nil, err
	}
	r, err := e.accept(ctx, requestID, p)
	if err != nil {
		return nil, err
	}
	return func() (protocol.RunResult, error) { return r.start(ctx.Done()) }, nil
}

// accept registers a run, which must then be executed.
func (e *Engine) accept(ctx context.Context, requestID json.RawMessage, p *plan) (*run, error) {
	r := &run{plan: p, engine: e, key: cmp.Or(p.recoveredKey, strings.ToLower(rand.Text()[:16])), requestID: requestID, done: make(chan struct{})}
	r.id = cmp.Or(p.params.RunID, "run_"+r.key)
	r.startedAt, r.inboxes = time.Now(), make([]inbox, len(p.items))
	r.kept = &record{ofModel: p.fromModel, ofPrompt: p.items[0].lead != nil}
	r.events = &emitter{
		progress: newProgress(p.items),
		host:     e.options.Host,
		level:    cmp.Or(p.params.Events, protocol.EventsProgress),
		origin:   protocol.Origin{RunID: r.id, SessionID: p.parent.SessionID, ToolCallID: p.parent.ToolCallID},
	}
	if p.params.Background {
		ctx = context.WithoutCancel(ctx)
	}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	for _, it := range p.items {
		it.ctx, it.stop = context.WithCancelCause(r.ctx)
		if it.history.stopped {
			it.stop(context.Canceled)
		}
	}
	if err := r.register(); err != nil {
		r.abort()
		return nil, err
	}
	e.working.Add(1)
	r.startTrace()
	return r, nil
}

func (r *run) execute() (result protocol.RunResult) {
	defer r.engine.working.Done()
	defer close(r.done)
	defer r.conclude(&result)
	defer r.closeJournal()
	defer r.abort()
	defer context.AfterFunc(r.engine.closing, r.interrupt)()

	r.announce()
	r.runSteps()
	result = r.result()
	r.span.EndRun(result)
	return result
}

func (r *run) abort() { r.stop(context.Canceled) }

func (r *run) interrupt() { r.stop(ErrShutdown) }

func (r *run) announce() {
	planned := make([]protocol.PlannedItem, len(r.items))
	for i, it := range r.items {
		planned[i] = protocol.PlannedItem{Index: i, Step: it.step, Agent: it.agent.Name, Task: it.task, Model: it.model.String()}
	}
	r.events.send(protocol.Event{Type: protocol.EventRunStarted, RequestID: r.requestID, Mode: r.mode, Items: planned})
}

func (r *run) result() protocol.RunResult {
	result := protocol.RunResult{RunID: r.id, Mode: r.mode, Results: make([]protocol.ItemResult, len(r.items))}
	for i, it := range r.items {
		result.Results[i] = it.result
		r.noteUndelivered(&result.Results[i])
		result.Usage = result.Usage.Add(it.result.Usage)
	}
	result.Status = overallStatus(result.Results)
	result.Text = report.Text(result, r.saveOutput)
	return result
}

func overallStatus(results []protocol.ItemResult) protocol.Status {
	for _, status := range []protocol.Status{protocol.StatusAborted, protocol.StatusFailed, protocol.StatusTruncated} {
		if slices.ContainsFunc(results, func(result protocol.ItemResult) bool { return result.Status == status }) {
			return status
		}
	}
	if slices.ContainsFunc(results, cutByBudget) {
		return protocol.StatusTruncated
	}
	return protocol.StatusCompleted
}

// Abort stops a run or one of its items. The run still replies, with what it has.
func (e *Engine) Abort(params protocol.AbortParams) (protocol.AbortResult, error) {
	r, err := e.runs.find(params.RunID)
	if err != nil {
		return e.discard(params, err)
	}
	return r.stopWork(params.Index)
}

func (r *run) stopWork(index *int) (protocol.AbortResult, error) {
	if index == nil {
		r.abort()
		return protocol.AbortResult{Aborted: true}, nil
	}
	it, err := r.item(*index)
	if err != nil {
		return protocol.AbortResult{}, err
	}
	ended := it.ended.Load()
	it.stop(context.Canceled)
	if !ended {
		_ = r.journal.Stopped(it.index) // A fault shows on the item, when its result is written.
	}
	return protocol.AbortResult{Aborted: !ended}, nil
}

func (r *run) item(index int) (*item, error) {
	if index < 0 || index >= len(r.items) {
		return nil, invalid("run %s has no item %d", protocol.Quote(r.id), index).WithHint("index is 0 to %d", len(r.items)-1)
	}
	return r.items[index], nil
}
