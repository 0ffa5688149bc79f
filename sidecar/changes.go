package sidecar

import "github.com/subagentd/subagentd/protocol"

// changed announces a mutation. Handlers call it once the change is on disk, so it precedes
// their reply. ProjectPath is "" or a result of catalog.ProjectRoot.
func (s *server) changed(change protocol.PluginChange) {
	s.host.Notify(protocol.NotifyPluginChanged.Name, change)
}
