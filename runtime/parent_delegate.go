package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
)

const (
	delegateToolName = "subagent"
	// maxDelegatedItems bounds what one call of a model can spend.
	maxDelegatedItems = 64
	// maxAdvertisedBytes bounds each description in the tool, which is paid for on every prompt.
	maxAdvertisedBytes = 1024
)

// delegatedItem and delegation hold exactly what delegationSchema advertises. They are apart from
// the host's types so that a field added there never becomes the model's to set.
type delegatedItem struct {
	Agent    string            `json:"agent,omitempty"`
	Task     string            `json:"task,omitempty"`
	Model    string            `json:"model,omitempty"`
	Thinking protocol.Thinking `json:"thinking,omitempty"`
	Cwd      string            `json:"cwd,omitempty"`
}

type delegatedStep struct {
	delegatedItem
	Tasks []delegatedItem `json:"tasks,omitempty"`
}

// delegation's own settings are not offered on each item, where the schema would hold them three more times.
type delegation struct {
	delegatedItem
	Tasks      []delegatedItem    `json:"tasks,omitempty"`
	Chain      []delegatedStep    `json:"chain,omitempty"`
	Background bool               `json:"background,omitempty"`
	Resume     string             `json:"resume,omitempty"`
	Context    protocol.Context   `json:"context,omitempty"`
	Isolation  protocol.Isolation `json:"isolation,omitempty"`
}

const (
	itemProperties = `"agent":{"type":"string"},"task":{"type":"string"},"model":{"type":"string"},"thinking":{"type":"string"},"cwd":{"type":"string"}`
	itemListSchema = `{"type":"array","items":{"type":"object","properties":{` + itemProperties + `},"required":["agent","task"],"additionalProperties":false}}`
	stepListSchema = `{"type":"array","items":{"type":"object","properties":{` + itemProperties + `,"tasks":` + itemListSchema + `},"additionalProperties":false}}`

	delegationSchema = `{"type":"object","properties":{` + itemProperties +
		`,"tasks":` + itemListSchema + `,"chain":` + stepListSchema +
		`,"background":{"type":"boolean"},"resume":{"type":"string"},"context":{"type":"string","enum":["fork"]},` +
		`"isolation":{"type":"string","enum":["worktree"]}},"additionalProperties":false}`

	delegationGuide = `Delegate work to subagents. They don't see this conversation, so make each task self-contained. ` +
		`Give one of: agent and task; tasks, run in parallel; chain, run in order, where <previous> in a task is the prior step's output, and a step may be tasks. ` +
		`Set model, thinking (off, low, medium, high, max) or cwd (a folder in the project) only when needed. ` +
		`background returns a runId at once. context fork shows them this conversation. isolation worktree gives each a git branch of its own. ` +
		`resume (a child id from ` + controlToolName + ` list) gives that child another task.`

	collectGuide = "It goes on in the background. To get its result, call " + controlToolName + " with the action wait and this runId."
)

func (s *scope) describeDelegation() protocol.Tool {
	var description strings.Builder
	description.WriteString(delegationGuide + "\n\nAgents:")
	for _, agent := range s.catalog.Subagents {
		fmt.Fprintf(&description, "\n- %s: %s", agent.Name, advertised(agent.Description))
	}
	return protocol.Tool{Name: delegateToolName, Description: description.String(), InputSchema: json.RawMessage(delegationSchema)}
}

// advertised puts a description on one line of bounded length.
func advertised(description string) string {
	line := strings.Join(strings.Fields(description), " ")
	if len(line) > maxAdvertisedBytes {
		return clip.Head(line, maxAdvertisedBytes) + "…"
	}
	return line
}

func (d delegatedItem) item() protocol.Item {
	return protocol.Item{Agent: d.Agent, Task: d.Task, Model: d.Model, Thinking: d.Thinking, Cwd: d.Cwd}
}

func hostItems(delegated []delegatedItem) (items []protocol.Item) {
	for _, d := range delegated {
		items = append(items, d.item())
	}
	return items
}

func hostSteps(delegated []delegatedStep) (steps []protocol.Step) {
	for _, d := range delegated {
		steps = append(steps, protocol.Step{Item: d.item(), Tasks: hostItems(d.Tasks)})
	}
	return steps
}

func (d delegation) count() int {
	count := len(d.Tasks)
	for _, step := range d.Chain {
		count += max(1, len(step.Tasks))
	}
	return count
}

func (e *Engine) delegate(ctx context.Context, call parentCall) (toolWork, error) {
	var input delegation
	if err := protocol.Decode(call.Input, &input); err != nil {
		return retry(call, err)
	}
	if count := input.count(); count > maxDelegatedItems {
		return retry(call, protocol.Errorf(protocol.CodeLimitExceeded, "the call has %d items", count).WithHint("give at most %d", maxDelegatedItems))
	}
	if input.Isolation == protocol.IsolationWorktree && call.Permission == protocol.PermissionReadOnly {
		return retry(call, protocol.Errorf(protocol.CodeReadOnly, "a read-only conversation cannot make a worktree").WithHint("leave isolation out"))
	}
	params := protocol.RunParams{Item: input.item(), Tasks: hostItems(input.Tasks), Chain: hostSteps(input.Chain), Background: input.Background}
	params.Resume, params.Context, params.Isolation = input.Resume, input.Context, input.Isolation
	return e.runForModel(ctx, call, params)
}

// runForModel runs the items that a model asked for, under the options that the host set.
func (e *Engine) runForModel(ctx context.Context, call parentCall, params protocol.RunParams) (toolWork, error) {
	params.ProjectPath, params.Parent, params.Permission = call.scope.root, call.Parent, call.Permission
	params.RunID, params.Events, params.TimeoutMs = call.RunID, call.Events, call.TimeoutMs
	if err := checkRunOptions(params); err != nil {
		return nil, err
	}
	p, err := newPlan(call.scope, params, true)
	if err != nil {
		return retry(call, err)
	}
	r, err := e.accept(ctx, call.requestID, p)
	if err != nil {
		return nil, err
	}
	return func() (protocol.ToolCallResult, error) {
		result, err := r.start(call.replied)
		if err != nil {
			return refusedInput(call, err), nil
		}
		return resultForModel(result), nil
	}, nil
}

func resultForModel(result protocol.RunResult) protocol.ToolCallResult {
	if result.Status == protocol.StatusRunning {
		return protocol.ToolCallResult{Text: result.Text + "\n" + collectGuide, Details: &result}
	}
	answered := slices.ContainsFunc(result.Results, func(it protocol.ItemResult) bool { return it.Status.Answered() })
	return protocol.ToolCallResult{Text: result.Text, IsError: !answered, Details: &result}
}
