package runtime

import (
	"context"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/panics"
)

// runItem always leaves a result on the item: a panic fails it, and its siblings and the process go on.
func (r *run) runItem(it *item) {
	caught := panics.Catch(func() { r.carryOut(it) })
	if caught == nil {
		return
	}
	ending := r.panicked(it, caught)
	if !it.ended.Load() {
		_ = panics.Catch(func() { r.finishItem(it, ending, 0) }) // It can only be the same bug again.
	}
	if !it.ended.Load() {
		it.result = protocol.ItemResult{
			Index: it.index, Step: it.step, Agent: it.agent.Name, Task: it.task, Status: ending.status, Usage: it.usage, Error: ending.err,
		}
		it.ended.Store(true)
		it.stop(context.Canceled)
	}
}

func (r *run) panicked(it *item, caught *panics.Panic) outcome {
	r.engine.options.Logf("item %d of run %s panicked: %v\n%s", it.index, r.id, caught, caught.Stack())
	return outcome{protocol.StatusFailed, protocol.Errorf(protocol.CodeInternal, "internal error: %s", r.profile.Redact(caught.Error())).
		WithHint("this is a bug in subagentd; its stderr has the stack")}
}
