package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/subagentd/subagentd/protocol"
)

// storedSessions is how many conversations have an override of their own.
const storedSessions = 100

// newConfiguredWorkspace adds MCP servers, and overrides at every scope, to a full catalog.
func newConfiguredWorkspace(b *testing.B) workspace {
	w := newWorkspace(b, fullCatalog)
	w.addSkillsAndServers(b, 0)
	c := spawn(b, build(b, sidecarPackage), w)
	set := func(agent int, scope protocol.OverrideScope, session string) {
		result[protocol.SetOverrideResult](b, c.exchangeAmidEvents(request(b, "override/set", protocol.SetOverrideParams{
			Agent: fmt.Sprintf("agent-%02d", agent), Scope: scope, Model: "local/" + string(scope),
			ProjectPath: w.project, Parent: protocol.Parent{SessionID: session},
		})))
	}
	for i := range fullCatalog {
		set(i, protocol.OverrideGlobal, "")
		set(i, protocol.OverrideProject, "")
	}
	for i := range storedSessions {
		set(0, protocol.OverrideSession, fmt.Sprint("session-", i))
	}
	if got := result[struct{ MCPServers []struct{ ID string } }](b, c.exchange(w.launchRequest(b, ""))); len(got.MCPServers) != manyServers {
		b.Fatalf("the launch has %d of the %d servers in %s", len(got.MCPServers), manyServers, filepath.Join(w.home, ".agents"))
	}
	c.hangUp()
	return w
}

// BenchmarkResolve times the look-up of stored overrides, which each run makes once.
func BenchmarkResolve(b *testing.B) {
	w := newConfiguredWorkspace(b)
	c := spawn(b, build(b, sidecarPackage), w)
	line := request(b, "subagent/resolve", protocol.ResolveParams{
		Agent: "agent-00", ProjectPath: w.project, Parent: protocol.Parent{SessionID: "session-7"},
	})
	first := c.exchange(line)
	if result[protocol.Resolution](b, first).Model != "local/session" {
		b.Fatalf("want the session's override, got %s", first)
	}
	resident := c.residentMiB()
	measureRoundTrips(b, c, line, first)
	b.ReportMetric(resident, "resident-MiB")
}
