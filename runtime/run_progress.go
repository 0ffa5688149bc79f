package runtime

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
)

// progress is what a run's events add up to, kept even when none is sent.
// Its lock is never held while the host is written to, so a query never waits for one.
type progress struct {
	mu    sync.Mutex
	seq   int
	items []itemProgress
}

type itemProgress struct {
	protocol.ItemState
	modelSource protocol.ModelSource
}

func newProgress(items []*item) *progress {
	p := &progress{items: make([]itemProgress, len(items))}
	for i, it := range items {
		p.items[i] = itemProgress{protocol.ItemState{
			Index: i, Agent: it.agent.Name, Task: startOf(it.task), Model: it.model.String(), Status: protocol.StatusQueued,
		}, it.modelSource}
	}
	return p
}

// startOf copies, so that what is kept doesn't hold on to the whole text.
func startOf(text string) string { return strings.Clone(clip.Head(text, previewBytes)) }

func (p *progress) apply(event protocol.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seq = event.Seq
	if event.Index == nil {
		return
	}
	state := &p.items[*event.Index]
	switch {
	case event.Type == protocol.EventItemStarted:
		state.Status, state.ChildSession = protocol.StatusRunning, event.ChildSession
	case event.Type == protocol.EventToolStarted:
		state.Tools = append(state.Tools, protocol.ActiveTool{Tool: event.Tool, CallID: event.CallID})
	case event.Type == protocol.EventToolFinished:
		state.Tools = slices.DeleteFunc(state.Tools, func(call protocol.ActiveTool) bool { return call.CallID == event.CallID })
	case event.Type != protocol.EventItemFinished && event.Usage != nil:
		state.Usage = state.Usage.Add(*event.Usage)
	}
}

// state is safe to call from any goroutine. It has no approvals, which only the connection knows.
func (r *run) state() protocol.RunState {
	p := r.events.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	state := protocol.RunState{Seq: p.seq, Items: make([]protocol.ItemState, len(p.items)), RunSummary: protocol.RunSummary{
		Origin: r.events.origin, SessionFile: r.parent.SessionFile, ProjectPath: r.root, Mode: r.mode,
		Status: protocol.StatusRunning, Background: r.params.Background, StartedAt: timestamp(r.startedAt),
		Agent: p.items[0].Agent, Task: p.items[0].Task, ItemCount: len(p.items),
	}}
	for i, it := range r.items {
		shown := p.items[i].ItemState
		shown.Tools = slices.Clone(shown.Tools)
		if it.ended.Load() {
			ended := &it.result
			shown.Status, shown.Model, shown.Usage, shown.Error = ended.Status, ended.Model, ended.Usage, ended.Error
			shown.Output, shown.ChildSession, shown.Tools = startOf(ended.Output), ended.ChildSession, nil
			state.EndedCount++
		}
		state.Items[i], state.Usage = shown, state.Usage.Add(shown.Usage)
	}
	return state
}

// resultSoFar has the whole result of each item that has ended, and the state of the others.
func (r *run) resultSoFar() protocol.RunResult {
	state := r.state()
	result := protocol.RunResult{
		RunID: r.id, Mode: r.mode, Status: state.Status, Text: describeRun(state), Usage: state.Usage,
		Results: make([]protocol.ItemResult, len(state.Items)),
	}
	for i, shown := range state.Items {
		if !unfinished(shown.Status) {
			result.Results[i] = r.items[i].result
			continue
		}
		result.Results[i] = protocol.ItemResult{
			Index: i, Step: r.items[i].step, Agent: shown.Agent, Task: shown.Task, Status: shown.Status, Usage: shown.Usage,
			Model: shown.Model, ModelSource: r.events.progress.items[i].modelSource, ChildSession: shown.ChildSession,
		}
	}
	return result
}

func unfinished(status protocol.Status) bool {
	return status == protocol.StatusQueued || status == protocol.StatusRunning
}

func timestamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }
