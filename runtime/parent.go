package runtime

import (
	"bytes"
	"context"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/mcppool"
)

// toolWork is the slow half of a call to a parentTool.
type toolWork = func() (protocol.ToolCallResult, error)

// parentTool is a tool that the launch offers to the host's model.
type parentTool struct {
	name     string
	describe func() protocol.Tool
	// start returns an error only for the host's faults. The model's are results; see retry.
	start func(e *Engine, ctx context.Context, call parentCall) (toolWork, error)
}

// parentCall is one tool/call. Its Input has been unwrapped.
type parentCall struct {
	protocol.ToolCallParams
	scope     *scope
	requestID json.RawMessage
	// replied is closed when the host has the result. It is nil for a call of session/prompt's model.
	replied <-chan struct{}
}

func (call parentCall) ofPrompt() bool { return call.replied == nil }

// parentTools is the one list that both the launch and tool/call read.
func (s *scope) parentTools() []parentTool {
	return slices.Concat([]parentTool{{name: delegateToolName, describe: s.describeDelegation, start: (*Engine).delegate}}, s.skillTool(), s.boundTools(),
		[]parentTool{controlTool()})
}

// CallTool executes a model's call to one of the launch's tools.
func (e *Engine) CallTool(ctx context.Context, requestID json.RawMessage, params protocol.ToolCallParams) (func() (protocol.ToolCallResult, error), error) {
	s, err := e.workScope(params.ProjectPath, params.Parent)
	if err != nil {
		return nil, err
	}
	params.Input = unwrapInput(params.Input)
	call := parentCall{params, s, requestID, ctx.Done()}
	if strings.HasPrefix(params.Name, mcppool.Prefix) {
		return e.callMCP(ctx, call)
	}
	var names []string
	for _, offered := range s.parentTools() {
		if offered.name == params.Name {
			return offered.start(e, ctx, call)
		}
		names = append(names, offered.name)
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "there is no tool %s", protocol.Quote(params.Name)).
		WithHint("%s", protocol.Suggest(params.Name, names))
}

// unwrapInput accepts arguments as OpenAI's APIs deliver them: JSON in a string.
func unwrapInput(input json.RawMessage) json.RawMessage {
	var inner string
	if bytes.HasPrefix(bytes.TrimSpace(input), []byte(`"`)) && json.Unmarshal(input, &inner) == nil {
		return json.RawMessage(inner)
	}
	return input
}

// retry answers a bad input with a result that tells the model what to change.
func retry(call parentCall, fault error) (toolWork, error) {
	return func() (protocol.ToolCallResult, error) { return refusedInput(call, fault), nil }, nil
}

func refusedInput(call parentCall, fault error) protocol.ToolCallResult {
	text := "Nothing was run: " + protocol.AsError(fault).Explain() + "\nCorrect the input and call " + call.Name + " again."
	return protocol.ToolCallResult{Text: call.scope.profile.Redact(text), IsError: true}
}
