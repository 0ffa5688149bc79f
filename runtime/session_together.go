package runtime

import (
	"context"
	"sync"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/panics"
)

// leadingDelegations counts the first calls that can run side by side. Models often ask for
// parallel work with several calls in one turn, rather than with tasks.
func (c *child) leadingDelegations(calls []llm.Block) (count int) {
	for c.lead != nil && count < min(len(calls), c.run.profile.Limits.BatchSize) && c.run.delegates(calls[count].Name) {
		count++
	}
	return count
}

// delegateTogether starts and records the calls in order. Only their waiting overlaps; see await.
func (c *child) delegateTogether(ctx context.Context, calls []llm.Block) {
	answers, details := make([]llm.Message, len(calls)), make([]*protocol.RunResult, len(calls))
	baton := new(sync.Mutex)
	c.lead.baton = baton
	var group panics.Group
	for i, call := range calls {
		baton.Lock()
		group.Go(func() {
			defer baton.Unlock()
			answers[i] = c.answerCall(ctx, call)
			details[i], c.lead.details = c.lead.details, nil
		})
	}
	group.Wait()
	c.lead.baton = nil
	for i, answer := range answers {
		c.lead.details = details[i]
		c.append(answer)
	}
}

// await does a call's slow half, and lets the turn's other delegations go on meanwhile.
func (l *lead) await(work toolWork) (protocol.ToolCallResult, error) {
	if baton := l.baton; baton != nil {
		baton.Unlock()
		defer baton.Lock()
	}
	return work()
}
