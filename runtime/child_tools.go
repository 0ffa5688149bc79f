package runtime

import (
	"context"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/session"
	"github.com/subagentd/subagentd/runtime/internal/tool"
)

const previewBytes = 512

func (c *child) offeredTools() []llm.Tool {
	offered := make([]llm.Tool, 0, len(c.tools))
	for _, t := range c.tools {
		if !t.Deferred {
			offered = append(offered, t.Tool)
		}
	}
	return offered
}

// callTools answers every call, in order, since a later call may depend on an earlier one's effect.
func (c *child) callTools(ctx context.Context, calls []llm.Block) {
	for len(calls) > 0 {
		count := max(c.leadingDelegations(calls), 1)
		if count > 1 {
			c.delegateTogether(ctx, calls[:count])
		} else {
			c.append(c.answerCall(ctx, calls[0]))
		}
		calls = calls[count:]
	}
}

func (c *child) answerCall(ctx context.Context, call llm.Block) llm.Message {
	result := tool.Failf("not run: the task was stopped")
	if ctx.Err() == nil {
		result = c.callTool(ctx, call)
	}
	return llm.Message{
		Role: llm.RoleToolResult, ToolCallID: call.ID, ToolName: call.Name, IsError: result.IsError,
		Content: append([]llm.Block{llm.Text(result.Text)}, result.Images...),
	}
}

func (c *child) callTool(ctx context.Context, call llm.Block) tool.Result {
	if strings.TrimSpace(call.Arguments) == "" {
		call.Arguments = "{}"
	}
	c.emit(protocol.Event{Type: protocol.EventToolStarted, Tool: call.Name, CallID: call.ID, Input: c.run.shownInput(call)})
	c.callID = call.ID
	span := c.span.StartToolCall(call)
	result := c.executeTool(span.Context(ctx), call)
	warning := c.repeats.note(c.turn, call, result, c.run.profile.Redact)
	result.Text = c.fitResult(result.Text + warning)
	span.EndToolCall(result.Text, result.IsError)
	c.emit(protocol.Event{
		Type: protocol.EventToolFinished, Tool: call.Name, CallID: call.ID,
		IsError: new(result.IsError), Preview: clip.Head(result.Text, previewBytes),
	})
	return result
}

func (c *child) executeTool(ctx context.Context, call llm.Block) tool.Result {
	found := slices.IndexFunc(c.tools, func(t tool.Tool) bool { return t.Name == call.Name })
	if found < 0 {
		return c.refuse(call, c.unavailable(call.Name))
	}
	if protocol.DeeperThan([]byte(call.Arguments), protocol.MaxValueDepth) {
		return tool.Failf("the arguments nest deeper than %d levels; call %s again with simpler ones", protocol.MaxValueDepth, call.Name)
	}
	if !json.Valid([]byte(call.Arguments)) {
		return tool.Failf("the arguments are not valid JSON; call %s again with one JSON object", call.Name)
	}
	prepared, err := c.tools[found].Prepare([]byte(call.Arguments))
	if err != nil {
		return tool.Failf("%s", protocol.AsError(err).Explain())
	}
	refusal := c.permit(ctx, call, prepared)
	switch {
	case ctx.Err() != nil:
		return tool.Failf("not run: the task was stopped")
	case refusal != "":
		return c.refuse(call, refusal)
	}
	result := prepared.Run(ctx)
	if result.IsError && cutByShutdown(ctx) {
		result.Text = paragraphs(result.Text, session.UnknownOutcome)
	}
	return result
}

func (c *child) unavailable(name string) string {
	names := make([]string, len(c.tools))
	for i, t := range c.tools {
		names[i] = t.Name
	}
	return "the tool " + protocol.Quote(name) + " is not among the tools of " + c.agent.Name + "; " + protocol.Suggest(name, names)
}

// shownInput is a call's arguments for the host: as they are, or as a string when they are no JSON.
func (r *run) shownInput(call llm.Block) json.RawMessage {
	arguments := r.profile.Redact(call.Arguments)
	if protocol.Embeddable([]byte(arguments)) {
		return json.RawMessage(arguments)
	}
	quoted, _ := json.Marshal(arguments) // A string always encodes.
	return quoted
}
