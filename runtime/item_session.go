package runtime

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/subagentd/subagentd/catalog/disk"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/session"
)

// newSessionStore finds pi's sessions where pi does.
func (e *Engine) newSessionStore() *session.Store {
	piFolder := cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), filepath.Join(e.options.Home, ".pi", "agent"))
	var others []string
	for _, folder := range []string{filepath.Join(piFolder, "sessions"), os.Getenv("PI_CODING_AGENT_SESSION_DIR")} {
		if filepath.IsAbs(folder) {
			others = append(others, disk.RealPath(folder))
		}
	}
	return session.NewStore(disk.RealPath(filepath.Join(e.realDataDir(), "sessions")), others...)
}

// startSession gives the item its session, or else a diagnostic: the work goes on either way.
func (r *run) startSession(it *item) {
	if it.lead != nil {
		return // Its session was opened with the request.
	}
	if it.history.claim != nil {
		r.reopenSession(it)
		return
	}
	marker := &protocol.SessionMarker{
		ParentSessionID: r.parent.SessionID, ToolCallID: r.parent.ToolCallID, Traceparent: r.parentTrace(),
		TraceID: it.span.TraceID(), SpanID: it.span.SpanID(),
		RunID: r.id, Index: &it.index, Agent: it.agent.Name, Isolated: it.isolated,
	}
	if it.instance != nil {
		marker.Product = it.instance.Product
	}
	start := session.Start{Cwd: it.cwd, Marker: marker, Redact: r.profile.Redact}
	if file := r.parent.SessionFile; file != "" {
		start.ParentSession = disk.RealPath(hostPath(file, r.root))
	}
	var err error
	if it.session, err = r.engine.sessions().Create(start); err != nil {
		it.diagnostics = append(it.diagnostics, session.Diagnostic("", err))
	}
	r.inherit(it)
	if it.model.ID != "" {
		it.session.Model(it.model.Endpoint.Name, it.model.ID, it.thinking)
	}
}

func (it *item) endSession(ending outcome) {
	it.history.claim.Release()
	if err := it.session.End(ending.status, ending.err, &it.usage); err != nil {
		it.diagnostics = append(it.diagnostics, session.Diagnostic(it.session.Ref().Path, err))
	}
}

// record stores what the model is told. Its own messages were stored by recordTurn.
func (it *item) record(message llm.Message) (entryID string) {
	if message.Role == llm.RoleAssistant {
		return message.EntryID
	}
	return it.session.ToolResult(message, it.lead.takeDetails())
}

// recordTurn stores a turn however it ended, before any of its tools runs.
func (it *item) recordTurn(response llm.Response, err error) (entryID string) {
	var fault *protocol.Error
	if err != nil {
		fault = it.failed(err).err
	}
	if said := &response.Message; said.Model == "" {
		said.API, said.Provider, said.Model = it.model.Endpoint.API, it.model.Endpoint.Name, it.model.ID
	}
	return it.session.Turn(response, fault)
}
