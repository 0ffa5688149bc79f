package runtime

import (
	"context"
	"time"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/panics"
)

// start executes a run and gives its result. A background run is only set going, once replied
// is closed, so that the host has its id before anything else about it. Nil doesn't wait.
func (r *run) start(replied <-chan struct{}) (protocol.RunResult, error) {
	if len(r.checkouts) > 0 {
		if err := r.inspectCheckouts(); err != nil {
			r.withdraw(err)
			return protocol.RunResult{}, err
		}
		r.engine.runs.forgetEnded(r.id)
	}
	if !r.params.Background {
		return r.execute(), nil
	}
	accepted := r.resultSoFar()
	// The engine waits past execute's own end, so that a panic is logged before the process exits.
	r.engine.working.Add(1)
	go func() {
		defer r.engine.working.Done()
		if replied != nil {
			select {
			case <-replied:
			case <-r.engine.closing.Done():
			}
		}
		if caught := panics.Catch(func() { r.execute() }); caught != nil {
			r.engine.options.Logf("run %s panicked: %v\n%s", r.id, caught, caught.Stack())
		}
	}()
	return accepted, nil
}

// withdraw undoes accept, for a run that is refused before anything has started.
func (r *run) withdraw(cause error) {
	defer r.engine.working.Done()
	defer close(r.done)
	r.abort()
	r.releaseSessions()
	if r.recoveredKey != "" {
		r.journal.Release()
	} else {
		r.closeJournal()
	}
	r.kept.refusal = cause
	r.span.EndRun(protocol.RunResult{RunID: r.id, Mode: r.mode, Status: protocol.StatusFailed})
	r.engine.runs.remove(r)
}

// conclude keeps the result, then announces it: a host that hears of the end can ask about it.
func (r *run) conclude(result *protocol.RunResult) {
	if result.Status == "" {
		*result = r.resultSoFar()
		result.Status, result.Text = protocol.StatusFailed, "The run failed because of a bug in subagentd; its stderr has the stack."
	}
	final := r.state()
	final.Status, final.Usage, final.Result, final.EndedAt = result.Status, result.Usage, new(*result), timestamp(time.Now())
	encoded, _ := protocol.Marshal(final) // What can't be encoded fails the reply, and is reported there.
	r.kept.final, r.kept.bytes = final, len(encoded)
	r.engine.runs.retire(r)
	if r.params.Background {
		r.engine.options.Host.Notify(protocol.NotifyRunFinished.Name,
			protocol.RunFinished{RunResult: *result, SessionID: final.SessionID, ToolCallID: final.ToolCallID})
	}
}

// Wait gives a run's result when it has ended. Neither ctx nor the timeout stops the run.
func (e *Engine) Wait(ctx context.Context, params protocol.WaitParams) (func() (protocol.WaitResult, error), error) {
	if err := checkPatience(params.TimeoutMs); err != nil {
		return nil, err
	}
	found, known := e.runs.lookUp(params.RunID)
	if !known {
		return nil, e.whyNotHere(params.RunID, unknownRun(params.RunID))
	}
	return func() (protocol.WaitResult, error) { return found.wait(ctx, params.TimeoutMs) }, nil
}

func checkPatience(timeoutMs *int) error {
	if timeoutMs != nil && (*timeoutMs < 0 || *timeoutMs > maxTimeoutMs) {
		return invalid("timeoutMs cannot be %d", *timeoutMs).WithHint("give 0 to %d, or leave it out", maxTimeoutMs)
	}
	return nil
}

// after never fires for nil.
func after(timeoutMs *int) <-chan time.Time {
	if timeoutMs == nil {
		return nil
	}
	return time.After(time.Duration(*timeoutMs) * time.Millisecond)
}

func (e entry) wait(ctx context.Context, timeoutMs *int) (protocol.WaitResult, error) {
	if e.active != nil {
		select {
		case <-e.active.done:
		case <-after(timeoutMs):
		case <-ctx.Done():
		}
		select {
		case <-e.active.done:
		default:
			return protocol.WaitResult{RunResult: e.active.resultSoFar(), TimedOut: true}, ctx.Err()
		}
	}
	if e.refusal != nil {
		return protocol.WaitResult{}, e.refusal
	}
	return protocol.WaitResult{RunResult: *e.final.Result}, nil
}
