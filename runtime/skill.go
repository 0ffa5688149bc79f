package runtime

import (
	"context"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
)

const (
	skillToolName = "skill"
	skillSchema   = `{"type":"object","properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false}`
	skillGuide    = "Load a skill's instructions. When a task matches one of these, load it first and follow it.\n\nSkills:"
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
	body, err := skill.Load()
	if err != nil {
		return "", err
	}
	return "Skill " + skill.ID + ". Its relative paths start from " + skill.Folder() + "\n\n" + body, nil
}

func (*Engine) useSkill(_ context.Context, call parentCall) (toolWork, error) {
	text, err := call.scope.loadSkill(call.Input)
	if err != nil {
		return retry(call, err)
	}
	result := protocol.ToolCallResult{Text: call.scope.profile.Redact(text)}
	return func() (protocol.ToolCallResult, error) { return result, nil }, nil
}
