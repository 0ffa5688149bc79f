package sidecar

import (
	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// underProfile gives a catalog method the profile as it is when the request's turn comes.
func underProfile[P, R any](s *server, handle func(P, *profile.Profile) (R, error)) func(P) (R, error) {
	return func(params P) (result R, err error) {
		current, err := s.profiles.Current()
		if err != nil {
			return result, err
		}
		return handle(params, current)
	}
}

// announcingSubagent is underProfile for a mutation.
func announcingSubagent[P any](s *server, mutate func(P, *profile.Profile) (protocol.SubagentResult, error)) func(P) (protocol.SubagentResult, error) {
	return underProfile(s, func(params P, p *profile.Profile) (protocol.SubagentResult, error) {
		result, err := mutate(params, p)
		if err == nil {
			s.subagentChanged(result.Subagent.ID)
		}
		return result, err
	})
}

func (s *server) updateSubagent(params protocol.SubagentUpdateParams, p *profile.Profile) (protocol.SubagentResult, error) {
	result, formerID, err := s.catalog.UpdateSubagent(params, p)
	if err == nil && formerID != result.Subagent.ID {
		s.subagentChanged(formerID)
	}
	return result, err
}

func (s *server) removeSubagent(params protocol.SubagentParams, p *profile.Profile) (protocol.Empty, error) {
	id, err := s.catalog.RemoveSubagent(params, p)
	if err == nil {
		s.subagentChanged(id)
	}
	return protocol.Empty{}, err
}

func (s *server) subagentChanged(id string) {
	s.changed(protocol.PluginChange{Kind: protocol.KindSubagent, ID: id, Level: protocol.LevelGlobal})
}
