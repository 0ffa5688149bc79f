package sidecar

import "github.com/subagentd/subagentd/protocol"

func (s *server) providerRoutes() []route {
	return []route{
		ordered(protocol.MethodProviderList, s.listProviders),
		ordered(protocol.MethodProviderMount, s.mountProvider),
		ordered(protocol.MethodProviderUnmount, s.unmountProvider),
	}
}

func (s *server) listProviders(protocol.Empty) (protocol.ProviderList, error) {
	current, err := s.profiles.Current()
	if err != nil {
		return protocol.ProviderList{}, err
	}
	return current.ProviderList(), nil
}

func (s *server) mountProvider(params protocol.MountParams) (protocol.MountResult, error) {
	defer s.announceProviders()
	row, err := s.profiles.Mount(params)
	return protocol.MountResult{Provider: row}, err
}

func (s *server) unmountProvider(params protocol.UnmountParams) (protocol.Empty, error) {
	defer s.announceProviders()
	return protocol.Empty{}, s.profiles.Unmount(params.ProviderName)
}

// announceProviders sends pluginChanged for each instance that differs since its last call. It runs
// on the reader goroutine: before each request, for edits of the file, and after each mutation.
func (s *server) announceProviders() {
	before, current := s.changes.announced, s.validProfile()
	if current == nil || current == before {
		return
	}
	if s.changes.announced = current; before == nil {
		return
	}
	for _, name := range current.ChangedInstances(before) {
		s.notifyChange(protocol.PluginChange{Kind: protocol.KindProvider, ID: name, Level: protocol.LevelGlobal})
	}
}
