package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/clip"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tool"
)

// maxDenials bounds the kinds of refusal that one result lists.
const maxDenials = 16

// leastPermission is the narrowest permission that allows an access without asking.
func leastPermission(access tool.Access) protocol.Permission {
	switch access {
	case tool.ReadInside:
		return protocol.PermissionReadOnly
	case tool.WriteInside:
		return protocol.PermissionAcceptEdits
	default:
		return protocol.PermissionAuto
	}
}

// permit applies the permission table. It returns why the call is refused, or "".
func (c *child) permit(ctx context.Context, call llm.Block, prepared tool.Call) string {
	if prepared.Command != "" && !c.agent.AllowsCommand(prepared.Command) {
		return fmt.Sprintf("the definition of %s does not allow this command; its tools are %q", c.agent.Name, c.agent.Tools)
	}
	needed := leastPermission(prepared.Access)
	if needed.Narrow(c.permission) == needed {
		return ""
	}
	subject := call.Name
	if prepared.Reason != "" {
		subject += " (" + prepared.Reason + ")"
	}
	remedy := fmt.Sprintf("run with permission %q", needed)
	if needed.Narrow(c.agent.Permission) != needed {
		remedy = fmt.Sprintf("widen the permission in the definition of %s and %s", c.agent.Name, remedy)
	}
	switch {
	case c.permission == protocol.PermissionReadOnly:
		return fmt.Sprintf("%s is denied, because the permission is read-only; to allow it, the host must %s", subject, remedy)
	case !c.run.profile.Approvals:
		return fmt.Sprintf("%s is denied, because it needs approval and nobody can be asked; to allow it, "+
			"the host must set approvals: true and answer permission/request, or %s", subject, remedy)
	}
	answer, err := c.askHost(ctx, call, prepared)
	switch {
	case err != nil:
		return fmt.Sprintf("%s is denied, because no approval came: %v; to allow it, the host must answer permission/request, or %s", subject, err, remedy)
	case answer.Decision != protocol.DecisionAllow:
		return fmt.Sprintf("%s was denied by the user: %s", call.Name, cmp.Or(answer.Message, "do not try it another way"))
	}
	return ""
}

func (c *child) askHost(ctx context.Context, call llm.Block, prepared tool.Call) (answer protocol.PermissionAnswer, err error) {
	if c.timeout != nil {
		c.timeout.Pause()
		defer c.timeout.Resume()
	}
	err = c.run.engine.options.Host.Request(ctx, protocol.HostPermissionRequest.Name, protocol.PermissionRequest{
		Origin: c.run.events.origin, Index: c.index, Agent: c.agent.Name,
		Tool: call.Name, Input: c.run.shownInput(call), Reason: prepared.Reason, Cwd: c.cwd,
	}, &answer)
	return answer, err
}

// refuse tells the model, and notes the refusal for the result: a child may not mention it.
func (c *child) refuse(call llm.Block, reason string) tool.Result {
	denial := protocol.Denial{Tool: clip.Head(call.Name, 128), Reason: clip.Head(c.run.profile.Redact(reason), 1024), Count: 1}
	same := slices.IndexFunc(c.denials, func(d protocol.Denial) bool { return d.Tool == denial.Tool && d.Reason == denial.Reason })
	if same >= 0 {
		c.denials[same].Count++
	} else if len(c.denials) < maxDenials {
		c.denials = append(c.denials, denial)
	}
	return tool.Failf("%s", reason)
}
