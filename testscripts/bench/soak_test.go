package bench

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/testscripts/bench/internal/plan"
)

// measureSoak begins counting after the first launch, so whatever the first run loads counts as growth.
func measureSoak(b *testing.B, t *table) {
	const requests, runs = 100_000, 2000
	w := newWorkerWorkspace(b, 1, 2<<10)
	w.addSkillsAndServers(b, 10)
	sidecar := build(b, sidecarPackage)
	inProject := launchParams{ProjectPath: w.project}
	mix := []struct {
		line []byte
		want string
	}{
		{w.launchRequest(b, ""), `"skill-0009"`},
		{request(b, "sidecar/health", nil), `"ok":true`},
		{request(b, "subagent/catalog", inProject), `"worker"`},
		{request(b, "subagent/resolve", protocol.ResolveParams{Agent: plan.Agent, ProjectPath: w.project}), `"local/qwen"`},
		{request(b, "subagent/resolve", protocol.ResolveParams{Agent: "wroker", ProjectPath: w.project}), `"NOT_FOUND"`},
	}
	var burst []byte
	for i := range requests / runs {
		burst = append(burst, mix[i%len(mix)].line...)
	}
	var before, after samples
	for range rounds(b, 1) {
		c := spawn(b, sidecar, w)
		w.checkLaunch(b, c.exchange(mix[0].line))
		before = append(before, c.idleMiB())
		for run := range runs {
			params := w.runParams(1, readNotes(1))
			params.Parent.SessionID = fmt.Sprint("conversation-", run)
			checkRun(b, c.exchangeAmidEvents(request(b, "subagent/run", params)), 1, 1, plan.Done)
			c.send(burst)
			for i := range requests / runs {
				if reply, want := c.readReply(), mix[i%len(mix)].want; !bytes.Contains(reply, []byte(want)) {
					b.Fatalf("want %s in %s", want, reply)
				}
			}
		}
		after = append(after, c.idleMiB())
		c.hangUp()
	}
	growth := figure{after.median() - before.median(), "MiB"}
	t.under("Memory kept after 100,000 requests and 2,000 runs", growth, fmt.Sprintf("from %s to %s", mib(before), mib(after)), 20)
}
