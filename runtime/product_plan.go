package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

const (
	// productsOwnModel stands for the id until a product has said which model its settings chose.
	productsOwnModel = "default"

	boundToolSchema = `{"type":"object","properties":{"task":{"type":"string"},"cwd":{"type":"string"}},"required":["task"],"additionalProperties":false}`
)

// boundInput holds exactly what boundToolSchema advertises.
type boundInput struct {
	Task string `json:"task"`
	Cwd  string `json:"cwd,omitempty"`
}

// chooseInstance plans an item that names a provider. The instance stands in for the definition and the model.
func (p *plan) chooseInstance(planned *item, request protocol.Item) error {
	instance, err := p.profile.Instance(request.Provider)
	if err != nil {
		return err
	}
	if err := cmp.Or(p.checkProductItem(request), checkProductPermission(instance, p.params.Permission)); err != nil {
		return err
	}
	name := instance.ProviderName
	planned.instance, planned.agent = instance, &catalog.Subagent{Subagent: protocol.Subagent{ID: name, Name: name}}
	planned.model.Endpoint.Name, planned.model.ID, planned.modelSource = name, productsOwnModel, protocol.ModelFromProvider
	if instance.Model != nil {
		planned.model.ID = *instance.Model
	}
	return nil
}

// checkProductItem refuses what a product would ignore. In a list, the call's model and thinking are for the other items.
func (p *plan) checkProductItem(request protocol.Item) error {
	if p.mode == protocol.ModeSingle {
		request = p.params.Item
	}
	name := protocol.Quote(request.Provider)
	switch {
	case request.Agent != "":
		return invalid("the item has both agent and provider").WithHint("give one of them")
	case request.Model != "" || request.Thinking != "":
		return invalid("provider %s takes no model or thinking from a run", name).WithHint("set model on the instance, or mount another one")
	case len(request.FallbackModels) > 0:
		return invalid("provider %s takes no fallbackModels", name).WithHint("the product chooses its own model; put fallbackModels on the items that name an agent")
	case request.SystemPrompt != "" || p.params.SystemPrompt != "":
		return invalid("provider %s takes no systemPrompt", name).WithHint("put the instructions in the task, and systemPrompt on the items that use it")
	case request.Resume != "":
		return invalid("provider %s cannot resume a child", name).WithHint("start a new task that says what is known")
	case cmp.Or(request.Context, p.params.Context) == protocol.ContextFork:
		return invalid("provider %s cannot start from the parent's conversation", name).WithHint("make the task self-contained, and put context on the items that use it")
	case p.outputSchemaOf(request) != nil:
		return invalid("provider %s takes no outputSchema", name).WithHint("put outputSchema on the items that use it, such as a later step that restates this one's answer")
	case len(request.Images) > 0 || request.Images == nil && len(p.params.Images) > 0:
		return invalid("provider %s takes no images", name).WithHint("name their files in the task, and put images on the items that use them")
	}
	return nil
}

func checkProductPermission(instance *profile.Instance, permission protocol.Permission) error {
	if permission != protocol.PermissionReadOnly || !instance.ModeWrites() {
		return nil
	}
	return protocol.Errorf(protocol.CodeReadOnly, "the run is read-only, but provider %s can write: its permissionMode is %s",
		protocol.Quote(instance.ProviderName), instance.PermissionMode).WithHint("use an instance with the default permissionMode, or widen permission")
}

// boundTools are the launch's tools that each run on one instance.
func (s *scope) boundTools() (tools []parentTool) {
	for _, bound := range s.profile.BoundTools {
		tools = append(tools, parentTool{
			name:     bound.Name,
			describe: func() protocol.Tool { return describeBound(bound) },
			start: func(e *Engine, ctx context.Context, call parentCall) (toolWork, error) {
				return e.callBound(ctx, call, bound.Instance)
			},
		})
	}
	return tools
}

// delegates says whether a tool of the launch starts a run.
func (s *scope) delegates(tool string) bool {
	return tool == delegateToolName || slices.ContainsFunc(s.profile.BoundTools, func(bound profile.BoundTool) bool { return bound.Name == tool })
}

func describeBound(bound profile.BoundTool) protocol.Tool {
	ability := "It can change files only if the user's own settings allow it."
	if bound.Instance.ModeWrites() {
		ability = "It can change files."
	}
	description := fmt.Sprintf("Delegate one task to %s (%s). It doesn't see this conversation, so make the task self-contained. %s "+
		"Set cwd (a folder in the project) only when needed.", bound.Instance.Title, bound.Instance.ProviderName, ability)
	return protocol.Tool{Name: bound.Name, Description: paragraphs(advertised(bound.Description), description), InputSchema: json.RawMessage(boundToolSchema)}
}

func (e *Engine) callBound(ctx context.Context, call parentCall, instance *profile.Instance) (toolWork, error) {
	if err := checkProductPermission(instance, call.Permission); err != nil {
		// No other input would help, so the model is not told to retry.
		result := protocol.ToolCallResult{Text: "Nothing was run: " + protocol.AsError(err).Explain(), IsError: true}
		return func() (protocol.ToolCallResult, error) { return result, nil }, nil
	}
	var input boundInput
	if err := protocol.Decode(call.Input, &input); err != nil {
		return retry(call, err)
	}
	return e.runForModel(ctx, call, protocol.RunParams{Item: protocol.Item{Provider: instance.ProviderName, Task: input.Task, Cwd: input.Cwd}})
}
