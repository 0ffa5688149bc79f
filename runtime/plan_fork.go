package runtime

import (
	"fmt"
	"slices"

	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/session"
)

const (
	pendingInParent = "This call is still in progress in the parent's conversation."
	forkPrompt      = "The conversation so far is that of the agent who delegates to you, and is only background. " +
		"You are its subagent, with your own tools. Do only the task that follows."
)

// parentConversation reads the parent's session once for all items, as it is when the call arrives.
func (p *plan) parentConversation() (_ *session.Context, err error) {
	if p.forked != nil {
		return p.forked, nil
	}
	var path string
	switch {
	case p.parent.SessionFile != "":
		path = hostPath(p.parent.SessionFile, p.root)
	case p.parent.SessionID != "":
		path, err = p.sessions().Find(p.parent.SessionID, "")
	default:
		return nil, invalid("context is fork, but the call names no parent conversation").
			WithHint("the host must pass parent.sessionFile; or leave context out, and make the task self-contained")
	}
	var stored *session.File
	if err == nil {
		stored, err = session.Read(path)
	}
	if err != nil {
		return nil, fmt.Errorf("context is fork, but the parent's conversation is unavailable: %w", err)
	}
	past := stored.RedactedContext(p.profile.Redact)
	if len(past.Messages) == 0 {
		return nil, invalid("context is fork, but %s holds no messages", path).
			WithHint("the host must save the conversation first; or leave context out, and make the task self-contained")
	}
	// The delegation itself is one of these.
	for _, call := range past.Unanswered {
		past.Messages = append(past.Messages, llm.Message{
			Role: llm.RoleToolResult, ToolCallID: call.ID, ToolName: call.Name, Content: []llm.Block{llm.Text(pendingInParent)},
		})
	}
	p.forked = &session.Context{Messages: slices.Concat(past.Messages, []llm.Message{llm.UserText(forkPrompt)})}
	p.forkDiagnostics = stored.Diagnostics
	return p.forked, nil
}

// inherit copies the parent's conversation into the item's session, which can then be resumed by itself.
func (r *run) inherit(it *item) {
	if forked := it.history.forked; forked != nil {
		it.history.past = it.session.Inherit(forked.Messages, startOf(r.profile.Redact(it.task)))
		it.diagnostics = append(it.diagnostics, r.forkDiagnostics...)
	}
}
