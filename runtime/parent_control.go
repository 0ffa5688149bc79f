package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
)

const (
	controlToolName = "subagent_control"
	controlGuide    = `Manage subagent runs: list them, wait for a result, steer a child with a message, or stop. index (from 0) picks one child.`
	controlSchema   = `{"type":"object","properties":{"action":{"type":"string","enum":["list","wait","steer","stop"]},"runId":{"type":"string"},` +
		`"index":{"type":"integer"},"message":{"type":"string"},"timeoutMs":{"type":"integer"}},"required":["action"],"additionalProperties":false}`

	// A model that names no timeout gets its turn back after these.
	defaultWaitMs  = 10 * 60 * 1000
	defaultSteerMs = 10 * 1000

	maxDescribedItems = 64
	maxListedRuns     = 32
	taskLineBytes     = 80
)

type controlAction string

func (controlAction) Values() []string { return []string{"list", "wait", "steer", "stop"} }

// controlInput holds exactly what controlSchema advertises.
type controlInput struct {
	Action    controlAction `json:"action"`
	RunID     string        `json:"runId,omitempty"`
	Index     *int          `json:"index,omitempty"`
	Message   string        `json:"message,omitempty"`
	TimeoutMs *int          `json:"timeoutMs,omitempty"`
}

func controlTool() parentTool {
	return parentTool{name: controlToolName, start: (*Engine).control, describe: func() protocol.Tool {
		return protocol.Tool{Name: controlToolName, Description: controlGuide, InputSchema: json.RawMessage(controlSchema)}
	}}
}

func (e *Engine) control(ctx context.Context, call parentCall) (toolWork, error) {
	work, err := e.startControl(ctx, call)
	if err != nil {
		return retry(call, err)
	}
	return func() (protocol.ToolCallResult, error) {
		result, err := work()
		result.Text = call.scope.profile.Redact(result.Text)
		return result, err
	}, nil
}

func (e *Engine) startControl(ctx context.Context, call parentCall) (toolWork, error) {
	var input controlInput
	if err := protocol.Decode(call.Input, &input); err != nil {
		return nil, err
	}
	if err := checkPatience(input.TimeoutMs); err != nil {
		return nil, err
	}
	switch {
	case input.Action == "":
		return nil, invalid("action is empty").WithHint("give list, wait, steer or stop")
	case input.Action == "list":
		return say(e.listForModel(call)), nil
	case input.RunID == "":
		return nil, invalid("%s needs a runId", input.Action).WithHint("give the one that %s returned", delegateToolName)
	}
	// Another conversation's run is answered like one that doesn't exist.
	found, known := e.runs.lookUp(input.RunID)
	if !known || !call.owns(found) {
		if stored := e.interruptedRuns(call, input.RunID); len(stored) > 0 {
			return e.controlInterrupted(call, stored[len(stored)-1], input)
		}
		return nil, protocol.Errorf(protocol.CodeNotFound, "this conversation has no run %s", protocol.Quote(input.RunID)).
			WithHint("the action list shows its runs")
	}
	switch {
	case input.Action == "wait":
		return func() (protocol.ToolCallResult, error) { return waitForModel(ctx, call, found, input) }, nil
	case found.active == nil:
		return nil, protocol.Errorf(protocol.CodeNotFound, "run %s has ended, with the status %s", protocol.Quote(input.RunID), found.final.Status).
			WithHint("the action wait gives its result")
	case input.Action == "steer":
		return steerForModel(ctx, call, found.active, input)
	}
	return stopForModel(found.active, input.Index)
}

func say(text string) toolWork {
	return func() (protocol.ToolCallResult, error) { return protocol.ToolCallResult{Text: text}, nil }
}

// owns leaves out the prompt itself, which would wait for ever on its own end. Conversations
// without a name can't be told apart, so there a model needs the id that it was given.
func (call parentCall) owns(known entry) bool {
	return !known.ofPrompt && call.ownsRun(known.state().RunSummary, known.ofModel)
}

func (call parentCall) ownsRun(summary protocol.RunSummary, ofModel bool) bool {
	if anonymous(call.Parent) {
		return ofModel && summary.SessionID == "" && summary.SessionFile == "" && summary.ProjectPath == call.scope.root
	}
	return inSession(summary, call.Parent)
}

func (e *Engine) listForModel(call parentCall) string {
	if anonymous(call.Parent) {
		return "Runs can't be listed, because the host gave this conversation no sessionId. Use the runId that " + delegateToolName + " returned."
	}
	var active, ended []string
	for _, stored := range e.interruptedRuns(call, "") {
		ended = append(ended, describeRun(stateOfJournal(stored)))
	}
	for _, known := range e.runs.entries() {
		if !call.owns(known) {
			continue
		}
		if state := known.state(); known.active != nil {
			active = append(active, describeRun(state))
		} else {
			ended = append(ended, describeRun(state))
		}
	}
	slices.Reverse(ended)
	runs := slices.Concat(active, ended)
	if len(runs) > maxListedRuns {
		runs = append(runs[:maxListedRuns], fmt.Sprintf("… and %d more", len(runs)-maxListedRuns))
	}
	return e.fitOutput(call.scope, cmp.Or(strings.Join(runs, "\n"), "This conversation has no runs."))
}

// describeRun words a run for a model.
func describeRun(state protocol.RunState) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Run %s: %s, %d of %d ended", state.RunID, state.Status, state.EndedCount, state.ItemCount)
	for _, it := range state.Items[:min(len(state.Items), maxDescribedItems)] {
		fmt.Fprintf(&text, "\n- index %d, %s: %s (%s)", it.Index, it.Agent, it.Status, taskLine(it.Task))
		if it.ChildSession != nil && !unfinished(it.Status) {
			text.WriteString(", child " + it.ChildSession.ID)
		}
	}
	if more := len(state.Items) - maxDescribedItems; more > 0 {
		fmt.Fprintf(&text, "\n… and %d more", more)
	}
	return text.String()
}

func taskLine(task string) string {
	return clip.Head(strings.Join(strings.Fields(task), " "), taskLineBytes)
}

func waitForModel(ctx context.Context, call parentCall, found entry, input controlInput) (protocol.ToolCallResult, error) {
	waited, err := found.wait(ctx, cmp.Or(input.TimeoutMs, new(defaultWaitMs)))
	if err != nil && ctx.Err() == nil {
		return refusedInput(call, err), nil
	} else if err != nil {
		return protocol.ToolCallResult{}, err
	}
	result := resultForModel(waited.RunResult)
	for _, it := range waited.Results {
		for _, diagnostic := range it.Diagnostics {
			if diagnostic.Code == protocol.CodeNotDelivered {
				result.Text += "\n\n[Not delivered: " + diagnostic.Message + "]"
			}
		}
	}
	// A prompt sums the usage in details, and must meet each run's only once.
	if call.ofPrompt() && (waited.TimedOut || !found.final.Background || found.counted.Swap(true)) {
		result.Details = nil
	}
	return result, nil
}

func steerForModel(ctx context.Context, call parentCall, r *run, input controlInput) (toolWork, error) {
	// Otherwise a conversation that was switched to read-only could still write, through an older child.
	if granted := cmp.Or(r.params.Permission, protocol.PermissionAsk); granted.Narrow(call.Permission) != granted {
		return nil, protocol.Errorf(protocol.CodeReadOnly, "run %s has the permission %s, but this conversation now has %s",
			protocol.Quote(r.id), granted, call.Permission).WithHint("wait for the run, or stop it")
	}
	message, err := r.steer(input.Index, input.Message)
	if err != nil {
		return nil, err
	}
	return func() (protocol.ToolCallResult, error) {
		switch result, waiting := message.await(ctx, after(cmp.Or(input.TimeoutMs, new(defaultSteerMs)))); {
		case waiting:
			return say(fmt.Sprintf("Queued: index %d gets the message before its next model call.", result.Index))()
		case result.Delivered:
			return say(fmt.Sprintf("Delivered to index %d.", result.Index))()
		default:
			return protocol.ToolCallResult{Text: "Not delivered: " + result.Reason + ".", IsError: true}, nil
		}
	}, nil
}

func stopForModel(r *run, index *int) (toolWork, error) {
	result, err := r.stopWork(index)
	switch {
	case err != nil:
		return nil, err
	case index == nil:
		return say("Stopped. The action wait gives what the run had done."), nil
	case result.Aborted:
		return say(fmt.Sprintf("Stopped index %d.", *index)), nil
	}
	return say(fmt.Sprintf("Index %d had already ended.", *index)), nil
}
