package runtime

import (
	"cmp"
	"strings"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/protocol"
)

const (
	isolatedName = "isolated"
	// isolatedTurns leaves room for a model that calls tools although it is offered none.
	isolatedTurns = 3
)

// findAgent gives the definition that an item runs under.
func (p *plan) findAgent(planned *item, request protocol.Item) (*catalog.Subagent, error) {
	systemPrompt := cmp.Or(request.SystemPrompt, p.params.SystemPrompt)
	planned.isolated = systemPrompt != ""
	switch named := strings.TrimSpace(request.Agent) != ""; {
	case planned.isolated && strings.TrimSpace(systemPrompt) == "":
		return nil, invalid("systemPrompt is blank").WithHint("write the prompt, or leave it out")
	case named:
		return p.catalog.Subagent(request.Agent)
	case planned.isolated:
		return &catalog.Subagent{Subagent: protocol.Subagent{ID: isolatedName, Name: isolatedName}}, nil
	}
	return nil, invalid("agent is missing").WithHint("name one of: %s", strings.Join(p.agentNames(), ", "))
}

// isolate leaves an isolated item only its definition's name, once that has chosen the model.
func (p *plan) isolate(planned *item, request protocol.Item) {
	if !planned.isolated {
		return
	}
	named := planned.agent
	planned.agent = &catalog.Subagent{
		Subagent: protocol.Subagent{ID: named.ID, Name: named.Name, MaxTurns: isolatedTurns},
		Body:     cmp.Or(request.SystemPrompt, p.params.SystemPrompt),
	}
}
