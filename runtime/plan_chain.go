package runtime

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/subagentd/subagentd/protocol"
)

// countItems counts the items of a parallel run or a chain, flat.
func countItems(params protocol.RunParams) int {
	count := len(params.Tasks)
	for _, step := range params.Chain {
		count += max(len(step.Tasks), 1)
	}
	return count
}

func (p *plan) addChainStep(step protocol.Step) error {
	alone := reflect.ValueOf(step.Item).IsZero()
	switch {
	case len(step.Tasks) > 0 && alone:
		return p.addStep("tasks", step.Tasks...)
	case len(step.Tasks) > 0:
		return invalid("a step with tasks takes no other field").WithHint("put the agent, task and settings on each of its tasks")
	case step.Tasks != nil && alone:
		return invalid("tasks is empty").WithHint("give at least one {agent, task}")
	}
	return p.addStep("", step.Item)
}

// handedOn is an item's output, and where its changes are when they are not in the project.
func handedOn(result protocol.ItemResult) string {
	tree := result.Worktree
	if tree == nil || !tree.Changed {
		return result.Output
	}
	return fmt.Sprintf("%s\n\n[The changes are on the git branch %s, since commit %s, and in the folder %s.]", result.Output, tree.Branch, tree.Base, tree.Path)
}

// outputOf is what <previous> stands for after a step: one item's output as it is, or several under labels.
func outputOf(step []*item) string {
	if len(step) == 1 {
		return handedOn(step[0].result)
	}
	parts := make([]string, len(step))
	for i, it := range step {
		parts[i] = fmt.Sprintf("## Task %d of %d (%s): %s\n\n%s", i+1, len(step), it.result.Agent, it.result.Status, handedOn(it.result))
	}
	return strings.Join(parts, "\n\n")
}
