package runtime

import (
	"cmp"
	"strings"
	"time"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/product"
	"github.com/subagentd/subagentd/runtime/internal/product/claude"
	"github.com/subagentd/subagentd/runtime/internal/product/codex"
	"github.com/subagentd/subagentd/runtime/internal/tracing"
)

func productDrivers() map[protocol.Product]product.Driver {
	return map[protocol.Product]product.Driver{
		protocol.ProductClaudeCode: claude.Run,
		protocol.ProductCodex:      codex.Run,
	}
}

// productChild is an item at work in another product. The driver's goroutine owns it.
type productChild struct {
	*item
	run            *run
	text, thinking redactedDeltas
	// open are the tool calls that have no result yet, oldest first.
	open  []productCall
	meter productMeter
}

type productCall struct {
	id, tool string
	span     *tracing.Span
}

// workInProduct is work for an item that has an instance.
func (r *run) workInProduct(it *item) outcome {
	drive := productDrivers()[it.instance.Product]
	if drive == nil {
		return it.failed(protocol.Errorf(protocol.CodeInternal, "this build cannot run %s", it.instance.Title))
	}
	c := &productChild{
		item: it, run: r, meter: productMeter{budget: r.spending, stop: it.stop},
		text:     redactedDeltas{send: r.events.deltas(protocol.EventTextDelta, it.index), redact: r.profile.RedactStream},
		thinking: redactedDeltas{send: r.events.deltas(protocol.EventThinkingDelta, it.index), redact: r.profile.RedactStream},
	}
	it.session.Message(llm.UserText(it.task))
	result, err := drive(it.ctx, c.job(), product.Observer{Text: c.text.write, Thinking: c.thinking.write, Message: c.observe, Usage: c.meter.total})
	c.meter.stop = nil
	c.keep(result)
	switch {
	case err != nil:
		return it.failed(err)
	case result.Truncated != nil:
		return truncated(result.Truncated)
	case strings.TrimSpace(result.Output) == "":
		return it.failed(protocol.Errorf(protocol.CodeEmptyAnswer, "provider %s ended without an answer", protocol.Quote(it.agent.Name)).
			WithHint("try again, or reword the task"))
	}
	return completed()
}

func (c *productChild) job() product.Job {
	instance := c.instance
	job := product.Job{
		Instance: instance.ProviderName, Command: append([]string{instance.Command}, instance.Args...),
		Env: c.run.profile.InstanceEnviron(instance), Cwd: c.cwd, Task: c.task,
		PermissionMode: instance.PermissionMode, ReadOnly: c.run.params.Permission == protocol.PermissionReadOnly,
		ProjectSettings: instance.ProjectSettings, Grace: time.Duration(instance.DisposeGraceMs) * time.Millisecond,
		StartTimeout: time.Duration(instance.StartTimeoutMs) * time.Millisecond,
		Instructions: func() string { return c.run.projectInstructions(c.item) },
	}
	if instance.Model != nil {
		job.Model = *instance.Model
	}
	return job
}

// observe turns a product's message into what a native child leaves: a session entry, events and spans.
func (c *productChild) observe(message llm.Message) {
	c.thinking.flush()
	c.text.flush()
	if message.Role == llm.RoleAssistant {
		message.Provider, message.Model = c.instance.ProviderName, cmp.Or(message.Model, c.model.ID)
	}
	if message.Role == llm.RoleToolResult {
		message.ToolName = cmp.Or(c.finishCall(message.ToolCallID, message.Text(), message.IsError), message.ToolName)
	}
	c.session.Message(message)
	c.meter.saw(message.Role)
	for _, call := range message.ToolCalls() {
		c.open = append(c.open, productCall{call.ID, call.Name, c.span.StartToolCall(call)})
		c.run.events.send(protocol.Event{
			Type: protocol.EventToolStarted, Index: &c.index, Tool: call.Name, CallID: call.ID, Input: c.run.shownInput(call),
		})
	}
}

// finishCall returns the name of the call's tool, or "" when no such call is open.
func (c *productChild) finishCall(id, result string, isError bool) string {
	for i, call := range c.open {
		if call.id != id {
			continue
		}
		c.open = append(c.open[:i], c.open[i+1:]...)
		call.span.EndToolCall(result, isError)
		c.run.events.send(protocol.Event{
			Type: protocol.EventToolFinished, Index: &c.index, Tool: call.tool, CallID: id,
			IsError: &isError, Preview: clip.Head(c.run.profile.Redact(result), previewBytes),
		})
		return call.tool
	}
	return ""
}

// keep takes over what the job gave, however it ended.
func (c *productChild) keep(result product.Result) {
	c.thinking.flush()
	c.text.flush()
	for len(c.open) > 0 {
		c.observe(llm.Message{
			Role: llm.RoleToolResult, ToolCallID: c.open[0].id, IsError: true,
			Content: []llm.Block{llm.Text("no result: the product ended first")},
		})
	}
	redact := c.run.profile.Redact
	c.output, c.usage, c.model.ID = result.Output, result.Usage, cmp.Or(redact(result.Model), c.model.ID)
	c.meter.total(result.Usage)
	for _, denial := range result.Denials {
		denial.Reason = redact(denial.Reason)
		c.denials = append(c.denials, denial)
	}
	for _, d := range result.Diagnostics {
		d.Message, d.Hint = redact(d.Message), redact(d.Hint)
		c.diagnostics = append(c.diagnostics, d)
	}
	if result.Usage.TotalTokens != nil {
		// Products give usage for the whole task, so one event stands for all turns.
		c.run.events.send(protocol.Event{Type: protocol.EventTurnFinished, Index: &c.index, Turn: result.Usage.Turns, Usage: &result.Usage})
	}
}
