package runtime

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/journal"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/session"
)

// history is what a child knows before its task. It is empty for a fresh one.
type history struct {
	// path names the session to continue. The claim on it lasts from the run's acceptance to the item's start.
	path  string
	claim *session.Claim
	// forked is the parent's conversation, which all forks of a run share.
	forked *session.Context
	// keepsModel says that the model is the one that the session last used.
	keepsModel bool
	// past is loaded when the item starts, and handed to the child.
	past session.Context

	// The rest is set by run/resume. result is that of an item which had ended.
	result *protocol.ItemResult
	// stopped says that an item which had not was aborted on purpose, and attempt is what it had done.
	stopped bool
	attempt session.Attempt
	unread  *llm.Response
}

// histories is what the items of a plan share.
type histories struct {
	// resumed has the index of the item that continues each session, by its path.
	resumed         map[string]int
	forked          *session.Context
	forkDiagnostics []protocol.Diagnostic
	// journal is nil, and still usable, when the run has none. recoveredKey is set by run/resume.
	journal      *journal.Writer
	recoveredKey string
}

// planHistory checks resume and context. It returns the request with what a resumed child had filled in.
func (p *plan) planHistory(planned *item, request protocol.Item) (_ protocol.Item, err error) {
	switch {
	case p.mode == protocol.ModeSingle:
		request.Resume = p.params.Resume
	case p.params.Resume != "":
		return request, invalid("resume is beside tasks or chain").WithHint("put it on the item that continues that child")
	}
	switch {
	case request.Provider != "":
		return request, nil // checkProductItem refuses both.
	case request.Resume == "" && cmp.Or(request.Context, p.params.Context) == protocol.ContextFork:
		planned.history.forked, err = p.parentConversation()
		return request, err
	case request.Resume == "":
		return request, nil
	case request.Context == protocol.ContextFork || p.mode == protocol.ModeSingle && p.params.Context == protocol.ContextFork:
		return request, invalid("the item has both resume and context fork").WithHint("a resumed child has its own conversation; leave context out")
	}
	return p.recallChild(planned, request)
}

func (p *plan) recallChild(planned *item, request protocol.Item) (protocol.Item, error) {
	stored, err := p.findChild(strings.TrimSpace(request.Resume))
	if err != nil {
		return request, err
	}
	id, marker := protocol.Quote(stored.Header.ID), stored.Marker()
	if other, named := p.resumed[stored.Path]; named {
		return request, protocol.Errorf(protocol.CodeConflict, "item %d already resumes session %s", other, id).
			WithHint("a run can resume a child once; give it the next task in another run")
	}
	switch isolated := cmp.Or(request.SystemPrompt, p.params.SystemPrompt) != ""; {
	case marker.Product != "":
		return request, invalid("session %s ran in %s, and cannot be resumed", id, marker.Product).WithHint("start a new task that says what is known")
	case marker.Isolated && !isolated:
		return request, invalid("session %s ran under a systemPrompt", id).WithHint("the host must give its systemPrompt again")
	case strings.TrimSpace(request.Agent) != "":
		if named, err := p.catalog.Subagent(request.Agent); err == nil && named.Name != marker.Agent {
			return request, invalid("session %s is of %s, not %s", id, marker.Agent, named.Name).WithHint("leave agent out, or start a new child")
		}
	case !marker.Isolated || marker.Agent != isolatedName:
		request.Agent = marker.Agent
	}
	last := stored.Context()
	if strings.TrimSpace(request.Model+p.params.Model) == "" && last.Model != "" {
		request.Model, planned.history.keepsModel = last.Provider+"/"+last.Model, true
	}
	request.Thinking = cmp.Or(request.Thinking, p.params.Thinking, last.Thinking)
	request.Cwd = cmp.Or(request.Cwd, p.params.Cwd, planned.recallFolder(stored.Header.Cwd))
	if p.resumed == nil {
		p.resumed = map[string]int{}
	}
	planned.history.path, p.resumed[stored.Path] = stored.Path, planned.index
	return request, nil
}

// findChild reads a child's session. To a model, another conversation's child does not exist.
func (p *plan) findChild(id string) (*session.File, error) {
	if err := session.CheckID(id); err != nil {
		return nil, fmt.Errorf("resume: %w", err)
	}
	missing := protocol.Errorf(protocol.CodeNotFound, "there is no child %s to resume", protocol.Quote(id)).
		WithHint("give the id of an earlier result's child session, or leave resume out")
	path := p.sessions().OwnFile(id)
	if path == "" {
		return nil, missing
	}
	stored, err := session.Read(path)
	if err != nil {
		return nil, err
	}
	marker := stored.Marker()
	switch {
	case p.fromModel && (marker == nil || !p.isParentOf(marker)):
		return nil, missing
	case marker == nil:
		return nil, invalid("session %s is a conversation, not a child", protocol.Quote(id)).WithHint("session/prompt continues it")
	case stored.Live():
		return nil, childIsRunning(id)
	}
	return stored, nil
}

func (p *plan) isParentOf(child *protocol.SessionMarker) bool {
	return inSession(protocol.RunSummary{
		Origin: protocol.Origin{SessionID: child.ParentSessionID}, SessionFile: child.ParentSessionPath, ProjectPath: p.root,
	}, p.parent)
}

func childIsRunning(id string) error {
	return protocol.Errorf(protocol.CodeConflict, "child %s is running, so it cannot be resumed", protocol.Quote(id)).
		WithHint("steer it, wait for it to end, or stop its run")
}

// register takes all that a run must have to itself, or none of it.
func (r *run) register() error {
	if err := r.claimSessions(); err != nil {
		return err
	}
	if err := r.engine.runs.add(r); err != nil {
		r.releaseSessions()
		return err
	}
	r.openJournal()
	return nil
}

// claimSessions locks the sessions that the run continues: all of them, or none.
func (p *plan) claimSessions() (err error) {
	for _, it := range p.items {
		if it.history.path == "" {
			continue
		}
		if it.history.claim, err = session.Reserve(it.history.path); err != nil {
			p.releaseSessions()
			return fmt.Errorf("item %d: %w", it.index, err)
		}
	}
	return nil
}

func (p *plan) releaseSessions() {
	for _, it := range p.items {
		it.history.claim.Release()
	}
}

// reopenSession fails the item when it can't, since its task builds on what the session holds.
func (r *run) reopenSession(it *item) {
	writer, stored, err := it.history.claim.Open(r.profile.Redact)
	if err != nil {
		it.stop(protocol.AsError(err))
		return
	}
	it.session, it.history.past = writer, stored.Context()
	it.diagnostics = append(it.diagnostics, stored.Diagnostics...)
	writer.Settle(&it.history.past)
	writer.Model(it.model.Endpoint.Name, it.model.ID, it.thinking)
}

// begin gives the child its history, then its task.
func (c *child) begin() {
	past := c.history.past
	c.history.past = session.Context{}
	c.messages = append(c.messages, past.Messages...)
	if c.history.attempt.Tasked {
		c.carryOn()
		return
	}
	c.append(c.taskMessage())
}
