package runtime

import (
	"cmp"
	"context"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tracing"
)

func (r *run) startTrace() {
	r.span = r.engine.traces.StartRun(tracing.Run{ID: r.id, Mode: r.mode, Parent: r.parent, Redact: r.profile.Redact})
}

func (r *run) startItemTrace(it *item) {
	it.diagnostics = append(it.diagnostics, r.engine.traces.Diagnostics(r.parent.Traceparent)...)
	it.diagnostics = append(it.diagnostics, r.span.Outage()...)
	it.span = r.span.StartChild(it.index, it.agent.Name, it.model)
}

// parentTrace is the parent's traceparent, when it is one.
func (r *run) parentTrace() string {
	if r.parent.Traceparent == "" || !tracing.Valid(r.parent.Traceparent) {
		return ""
	}
	return r.parent.Traceparent
}

// delegatedTrace is the traceparent for a run that a tool call of this one starts.
func (r *run) delegatedTrace(ctx context.Context) string {
	return cmp.Or(tracing.Traceparent(ctx), r.parentTrace())
}

// tracedTurn is one model's part of callModel.
func (c *child) tracedTurn(ctx context.Context, request llm.Request, observer llm.Observer) (llm.Response, error) {
	span := c.span.StartModelCall(c.model, request)
	response, err := c.run.engine.models.Turn(ctx, c.model, request, observer)
	var fault *protocol.Error
	if err != nil {
		fault = c.failed(err).err
	}
	span.EndModelCall(response, fault)
	return response, err
}

// flushTraces sends the last spans while the rest shuts down, so that the two waits don't add up.
func (e *Engine) flushTraces() (wait func()) {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		e.traces.Close()
	}()
	return func() { <-flushed }
}
