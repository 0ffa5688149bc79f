package runtime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tool"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
)

const (
	defaultHostToolMs = 10 * 60 * 1000
	maxHostImages     = 8
	noInputSchema     = `{"type":"object","properties":{}}`
)

func (c *child) hostTools() []tool.Tool {
	tools := make([]tool.Tool, len(c.run.profile.HostTools))
	for i, declared := range c.run.profile.HostTools {
		schema := declared.InputSchema
		if !isObject(schema) {
			schema = json.RawMessage(noInputSchema)
		}
		tools[i] = tool.Tool{
			Tool:    llm.Tool{Name: declared.Name, Description: declared.Description, Schema: schema},
			Prepare: func(input []byte) (tool.Call, error) { return c.prepareHostTool(declared, input) },
		}
	}
	return tools
}

func isObject(value []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(value), []byte("{")) }

func (c *child) prepareHostTool(declared protocol.HostTool, input []byte) (tool.Call, error) {
	shown := c.run.shownInput(llm.Block{Arguments: string(input)})
	if !isObject(shown) {
		return tool.Call{}, fmt.Errorf("the arguments are not an object; call %s again with one JSON object", declared.Name)
	}
	call := tool.Call{Access: tool.ReadInside, Run: func(ctx context.Context) tool.Result { return c.callHost(ctx, declared, shown) }}
	if !declared.ReadOnly {
		call.Access, call.Reason = tool.Outside, "it is a host tool that is not declared readOnly"
	}
	return call, nil
}

func (c *child) callHost(ctx context.Context, declared protocol.HostTool, input json.RawMessage) tool.Result {
	limit := cmp.Or(declared.TimeoutMs, defaultHostToolMs)
	waiting, cancel := context.WithTimeout(ctx, time.Duration(limit)*time.Millisecond)
	defer cancel()
	var answer hostAnswer
	err := c.run.engine.options.Host.Request(waiting, protocol.HostToolCall.Name, protocol.HostToolRequest{
		Origin: c.run.events.origin, Index: c.index, Agent: c.agent.Name, Tool: declared.Name, Input: input,
		CallID: c.callID, ProjectPath: c.run.root, Cwd: c.cwd,
	}, &answer)
	switch {
	case err == nil:
		return answer.result(c.model.Vision == nil || *c.model.Vision)
	case ctx.Err() == nil && waiting.Err() != nil:
		return tool.Failf("%s failed: the host did not answer within %d ms; the call may still have had its effect", declared.Name, limit)
	default:
		return tool.Failf("%s failed: %v", declared.Name, err)
	}
}

// hostAnswer is a protocol.HostToolResult, or a string that stands for its text.
type hostAnswer protocol.HostToolResult

func (a *hostAnswer) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &a.Text)
	}
	return protocol.Decode(data, (*protocol.HostToolResult)(a))
}

// result leaves out an image that an endpoint would refuse, which would fail every later turn.
func (a *hostAnswer) result(vision bool) tool.Result {
	result := tool.Result{Text: a.Text, IsError: a.IsError}
	if len(a.Images) > 0 && !vision {
		result.Text = paragraphs(a.Text, "[images left out: this model does not take images]")
		return result
	}
	for i, image := range a.Images {
		if i == maxHostImages {
			result.Text += fmt.Sprintf("\n[%d more images left out: the limit is %d]", len(a.Images)-i, maxHostImages)
			break
		}
		if block, err := hostImage(image.Data); err == nil {
			result.Images = append(result.Images, block)
		} else {
			result.Text += fmt.Sprintf("\n[image %d left out: %v]", i+1, err)
		}
	}
	if strings.TrimSpace(result.Text) == "" {
		result.Text = "[no text]"
	}
	return result
}

func hostImage(encoded string) (llm.Block, error) {
	if _, payload, isURL := strings.Cut(encoded, ";base64,"); isURL {
		encoded = payload
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return llm.Block{}, errors.New("its data is not base64")
	}
	return files.Image(data)
}
