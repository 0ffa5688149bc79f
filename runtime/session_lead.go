package runtime

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tool"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
)

const leadPrompt = `You are an assistant working in the user's project. Use your tools to find things out and to make the changes ` +
	`that the user asks for. Delegate work that is self-contained or can be done in parallel to subagents. Answer concisely.`

// lead is what makes an item the conversation's own agent rather than a subagent. The item's goroutine owns it.
type lead struct {
	history        []llm.Message
	childTimeoutMs int
	runs           []protocol.RunResult
	// details belong to the tool result that is recorded next.
	details *protocol.RunResult
	// baton is set while delegations run side by side. Whoever holds it owns the child.
	baton *sync.Mutex
}

// takeDetails moves the last tool call's run to runs, and is nil when that call made none.
func (l *lead) takeDetails() any {
	if l == nil || l.details == nil {
		return nil
	}
	details := l.details
	l.details = nil
	// A background run is met twice: when it starts, and when it is waited for.
	if started := slices.IndexFunc(l.runs, func(known protocol.RunResult) bool { return known.RunID == details.RunID }); started >= 0 {
		l.runs[started] = *details
	} else {
		l.runs = append(l.runs, *details)
	}
	return details
}

// role is the part of the system prompt that says who the model is.
func (c *child) role() string {
	switch {
	case c.lead == nil:
		return basePrompt
	case strings.TrimSpace(c.agent.Body) == "":
		return leadPrompt
	}
	return ""
}

// cacheKey is the same for all prompts of a conversation, which share their prefix.
func (c *child) cacheKey() string {
	if c.lead != nil {
		return c.run.parent.SessionID
	}
	return c.run.key
}

// readable adds, for a lead, the saved outputs that its children and earlier prompts pointed it to.
func (c *child) readable(path string) bool {
	if c.run.readable(path) {
		return true
	}
	if c.lead == nil || !files.Within(c.run.engine.outputsRoot(), path) || !strings.HasSuffix(path, ".txt") {
		return false
	}
	return slices.ContainsFunc(c.messages, func(said llm.Message) bool {
		return said.Role == llm.RoleToolResult && !said.IsError && strings.Contains(said.Text(), path)
	})
}

// takeLead gives a lead its conversation so far, and those of the launch's tools that a child lacks.
func (c *child) takeLead() {
	if c.lead == nil {
		return
	}
	c.messages = c.lead.history
	for _, offered := range c.run.parentTools() {
		if slices.ContainsFunc(c.tools, func(held tool.Tool) bool { return held.Name == offered.name }) {
			continue
		}
		described := offered.describe()
		c.tools = append(c.tools, tool.Tool{
			Tool: llm.Tool{Name: described.Name, Description: described.Description, Schema: described.InputSchema},
			// Delegating touches nothing: each child's calls meet the permission table themselves.
			Prepare: func(input []byte) (tool.Call, error) {
				return tool.Call{Access: tool.ReadInside, Run: func(ctx context.Context) tool.Result {
					return c.callParentTool(ctx, offered, input)
				}}, nil
			},
		})
	}
}

// callParentTool is tool/call, made for this conversation. ctx carries the abort and the trace.
func (c *child) callParentTool(ctx context.Context, offered parentTool, input []byte) tool.Result {
	s := *c.run.scope
	s.parent.Model, s.parent.Thinking = c.model.String(), c.thinking // A fallback may have taken over.
	s.parent.ToolCallID, s.parent.Traceparent = c.callID, c.run.delegatedTrace(ctx)
	work, err := offered.start(c.run.engine, ctx, parentCall{
		ToolCallParams: protocol.ToolCallParams{
			Name: offered.name, Input: unwrapInput(input), ProjectPath: s.root, Parent: s.parent,
			Permission: c.permission, Events: c.run.params.Events, TimeoutMs: c.lead.childTimeoutMs,
		},
		scope: &s, requestID: c.run.requestID,
	})
	var result protocol.ToolCallResult
	if err == nil {
		result, err = c.lead.await(work)
	}
	if err != nil {
		return tool.Failf("%s", protocol.AsError(err).Explain())
	}
	c.lead.details = result.Details
	return tool.Result{Text: result.Text, IsError: result.IsError}
}
