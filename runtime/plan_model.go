package runtime

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/subagentd/subagentd/catalog"
	"github.com/subagentd/subagentd/catalog/overrides"
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// storedModels is a plan's view of the overrides: one read of the database, and one match an agent.
type storedModels struct {
	rows []protocol.Override
	// byAgent is nil until rows has been read.
	byAgent map[*catalog.Subagent]map[protocol.OverrideScope]string
}

func (p *plan) storedFor(agent *catalog.Subagent) (_ map[protocol.OverrideScope]string, err error) {
	if p.stored.byAgent == nil {
		if p.stored.rows, err = p.overrides.At(p.overridesPath(), p.place()); err != nil {
			return nil, err
		}
		p.stored.byAgent = map[*catalog.Subagent]map[protocol.OverrideScope]string{}
	}
	names, known := p.stored.byAgent[agent]
	if !known {
		names = map[protocol.OverrideScope]string{}
		for _, row := range p.stored.rows {
			if names[row.Scope] == "" && overrides.Applies(row, &agent.Subagent) {
				names[row.Scope] = row.Model
			}
		}
		p.stored.byAgent[agent] = names
	}
	return names, nil
}

// selectModel applies the whole order. The database is left alone when the request outranks it.
func (p *plan) selectModel(agent *catalog.Subagent, itemModel string) (profile.Model, protocol.ModelSource, error) {
	var stored map[protocol.OverrideScope]string
	if strings.TrimSpace(itemModel+p.params.Model) == "" {
		var err error
		if stored, err = p.storedFor(agent); err != nil {
			return profile.Model{}, "", err
		}
	}
	model, source, err := p.profile.SelectModel(profile.Choices{
		Item: itemModel, Call: p.params.Model,
		Session: stored[protocol.OverrideSession], Project: stored[protocol.OverrideProject], Global: stored[protocol.OverrideGlobal],
		Definition: agent.Models, Parent: p.parent.Model,
	})
	if err != nil && stored[protocol.OverrideScope(source)] != "" {
		fault := protocol.AsError(fmt.Errorf("the %s override of %s: %w", source, agent.Name, err))
		err = fault.WithHint("%s", strings.TrimPrefix(fault.Hint+"; override/set changes the override, and override/clear removes it", "; "))
	}
	return model, source, err
}

// Resolve says which model and thinking level a single run would use. It plans one, and runs nothing.
func (e *Engine) Resolve(params protocol.ResolveParams) (protocol.Resolution, error) {
	s, err := e.workScope(params.ProjectPath, params.Parent)
	if err != nil && params.ProjectPath == "" {
		// A settings page may ask with no project open, from a folder that is none.
		s, err = e.queryScope("", params.Parent)
	}
	if err != nil {
		return protocol.Resolution{}, err
	}
	p := &plan{scope: s, params: protocol.RunParams{Item: protocol.Item{Model: params.Model, Thinking: params.Thinking}}}
	planned := &item{}
	if err := p.chooseAgent(planned, protocol.Item{Agent: params.Agent}); err != nil {
		return protocol.Resolution{}, err
	}
	resolution := protocol.Resolution{
		Agent: planned.agent.Name, AgentSource: planned.agent.Source,
		Model: planned.model.String(), ModelSource: planned.modelSource, Reason: p.modelReason(planned),
	}
	if planned.thinking != "" {
		resolution.Thinking = &planned.thinking
	}
	return resolution, nil
}

func (p *plan) modelReason(planned *item) string {
	var who, name string
	switch source := planned.modelSource; {
	case source == protocol.ModelFromCall:
		who, name = "the call", p.params.Model
	case source == protocol.ModelFromDefinition:
		who, name = cmp.Or(planned.agent.Path, "the built-in definition"), strings.Join(planned.agent.Models, ", ")
	case source == protocol.ModelFromDefault && p.profile.DefaultModel == "":
		return "nothing names a model, so the parent's is used"
	case source == protocol.ModelFromDefault:
		who, name = "the profile's defaultModel", p.profile.DefaultModel
	default:
		who, name = fmt.Sprintf("the %s override", source), p.stored.byAgent[planned.agent][protocol.OverrideScope(source)]
	}
	reason, model := fmt.Sprintf("%s names %s", who, protocol.Quote(name)), planned.model.String()
	switch inherits := strings.EqualFold(strings.TrimSpace(name), "inherit"); {
	case inherits && p.parent.Model != "":
		return reason + ", and the parent's model is " + model
	case inherits:
		return reason + ", and with no parent.model that is the defaultModel, " + model
	case name != model:
		return reason + ", which gives " + model
	}
	return reason
}
