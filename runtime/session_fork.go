package runtime

import "github.com/subagentd/subagentd/protocol"

// ForkSession copies a session's model overrides to its fork. Later changes to one leave the other alone.
func (e *Engine) ForkSession(params protocol.ForkParams) (none protocol.ForkResult, err error) {
	const hint = "give it a sessionId, a sessionFile or both"
	s, err := e.queryScope(params.ProjectPath, params.From)
	if err != nil {
		return none, err
	}
	from, to := s.place(), s.placeOf(params.To)
	if len(from.ScopeIDs(protocol.OverrideSession)) == 0 {
		return none, invalid("from names no session").WithHint(hint)
	}
	if len(to.ScopeIDs(protocol.OverrideSession)) == 0 {
		return none, invalid("to names no session").WithHint(hint)
	}
	for _, source := range from.ScopeIDs(protocol.OverrideSession) {
		for _, target := range to.ScopeIDs(protocol.OverrideSession) {
			if source == target {
				return none, invalid("from and to name the same session").WithHint("give the fork a sessionId and a sessionFile of its own")
			}
		}
	}
	copies, err := s.overrides.Fork(s.overridesPath(), from, to)
	if err != nil {
		return none, err
	}
	s.useHandles(copies)
	return protocol.ForkResult{Overrides: copies}, nil
}
