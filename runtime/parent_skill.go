package runtime

import (
	"context"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tool"
)

const (
	skillToolName = "skill"
	skillSchema   = `{"type":"object","properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false}`
	skillGuide    = "Load a skill's instructions. When a task matches one of these, load it first and follow it.\n\nSkills:"

	// maxPreloadedBytes bounds the skills in one child's prompt, which is paid for on every turn.
	maxPreloadedBytes = 256 << 10
)

// skillTool is offered only while a model may use some skill.
func (s *scope) skillTool() []parentTool {
	for _, skill := range s.catalog.Skills {
		if !skill.DisableModelInvocation {
			return []parentTool{{name: skillToolName, describe: s.describeSkills, start: (*Engine).useSkill}}
		}
	}
	return nil
}

func (s *scope) describeSkills() protocol.Tool {
	var description strings.Builder
	description.WriteString(skillGuide)
	for _, skill := range s.catalog.Skills {
		if !skill.DisableModelInvocation {
			description.WriteString("\n- " + advertised(skill.ID) + ": " + advertised(skill.Description))
		}
	}
	return protocol.Tool{Name: skillToolName, Description: description.String(), InputSchema: json.RawMessage(skillSchema)}
}

func (s *scope) skillRows() []protocol.Skill {
	rows := make([]protocol.Skill, len(s.catalog.Skills))
	for i, skill := range s.catalog.Skills {
		rows[i] = skill.Skill
	}
	return rows
}

// loadSkill answers a model's input to the skill tool. Every error is for that model to read.
func (s *scope) loadSkill(input json.RawMessage) (string, error) {
	var params struct {
		Name string `json:"name"`
	}
	if err := protocol.Decode(input, &params); err != nil {
		return "", err
	}
	skill, err := s.catalog.Skill(params.Name)
	if err != nil {
		return "", err
	}
	if skill.DisableModelInvocation {
		return "", protocol.Errorf(protocol.CodeNotFound, "only the user can invoke the skill %s", protocol.Quote(skill.ID)).
			WithHint("use one that the tool lists, or go on without")
	}
	return skillText(skill)
}

func skillText(skill *catalog.Skill) (string, error) {
	body, err := skill.Load()
	if err != nil {
		return "", err
	}
	return "Skill " + skill.ID + ". Its relative paths start from " + skill.Folder() + "\n\n" + body, nil
}

func (e *Engine) useSkill(_ context.Context, call parentCall) (toolWork, error) {
	text, err := call.scope.loadSkill(call.Input)
	if err != nil {
		return retry(call, err)
	}
	return func() (protocol.ToolCallResult, error) {
		return protocol.ToolCallResult{Text: e.fitOutput(call.scope, text)}, nil
	}, nil
}

// skillTools is the parent's skill tool, for a child.
func (c *child) skillTools() []tool.Tool {
	if !c.agent.Allows(skillToolName) || c.run.skillTool() == nil {
		return nil
	}
	described := c.run.describeSkills()
	return []tool.Tool{{
		Tool: llm.Tool{Name: described.Name, Description: described.Description, Schema: described.InputSchema},
		Prepare: func(input []byte) (tool.Call, error) {
			text, err := c.run.loadSkill(input)
			return tool.Call{Access: tool.ReadInside, Run: func(context.Context) tool.Result { return tool.Result{Text: text} }}, err
		},
	}}
}

// preloadedSkills is the part of the prompt that holds the skills which the definition names.
func (c *child) preloadedSkills() string {
	var texts []string
	seen, room := map[*catalog.Skill]bool{}, maxPreloadedBytes
	for _, name := range c.agent.Skills {
		skill, err := c.run.catalog.Skill(name)
		if seen[skill] {
			continue
		}
		var text string
		if err == nil {
			seen[skill] = true
			text, err = skillText(skill)
		}
		if len(text) > room {
			err = protocol.Errorf(protocol.CodeLimitExceeded, "the skills would be over %d KiB", maxPreloadedBytes>>10).
				WithHint("name fewer, and give the subagent the skill tool for the rest")
		}
		if err != nil {
			fault := protocol.AsError(err)
			c.diagnostics = append(c.diagnostics, protocol.Diagnostic{
				Severity: protocol.SeverityWarning, Code: fault.Code, Path: c.agent.Path, Hint: fault.Hint,
				Message: "the skill " + protocol.Quote(name) + " is not preloaded: " + fault.Message,
			})
			continue
		}
		texts, room = append(texts, text), room-len(text)
	}
	if texts == nil {
		return ""
	}
	return c.run.profile.Redact("# Skills to follow\n\n" + paragraphs(texts...))
}
