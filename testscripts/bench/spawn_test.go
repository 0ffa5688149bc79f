package bench

import (
	"testing"
	"time"
)

// measureSpawnAndIdle lets the sidecar, an empty program and pi take turns, so that all meet the same load.
func measureSpawnAndIdle(b *testing.B, t *table) {
	const spawnsPerPi = 30
	w := newConfiguredWorkspace(b)
	sidecar, empty, pi := build(b, sidecarPackage), build(b, emptyPackage), findPi(b, w)
	health, launch := request(b, "sidecar/health", nil), w.launchRequest(b, "")
	var ours, oursLaunch, floor, theirs, oursIdle, theirsIdle samples
	for range rounds(b, 5) {
		for range spawnsPerPi {
			start := time.Now()
			c := spawn(b, empty, w)
			c.readLine()
			floor.addMillisecondsSince(start)
			c.hangUp()

			start = time.Now()
			c = spawn(b, sidecar, w)
			reply := c.exchange(health)
			ours.addMillisecondsSince(start)
			c.hangUp()
			checkHealth(b, reply)

			start = time.Now()
			c = spawn(b, sidecar, w)
			reply = c.exchange(launch)
			oursLaunch.addMillisecondsSince(start)
			c.hangUp()
			w.checkLaunch(b, reply)
		}
		c := spawn(b, sidecar, w)
		w.checkLaunch(b, c.exchange(launch))
		oursIdle = append(oursIdle, c.idleMiB())
		c.hangUp()
		if pi.missing == "" {
			start := time.Now()
			c := pi.start(b)
			theirs.addMillisecondsSince(start)
			theirsIdle = append(theirsIdle, c.idleMiB())
			c.hangUp()
		}
	}
	t.timesLess("Spawn to first reply", ms(ours), "pi", ms(theirs), 150, pi.missing)
	t.atMostTimes("Spawn to first reply", ms(ours), "empty Go program", ms(floor), 5, "")
	t.timesLess("Spawn to first launch: 16 subagents, 20 servers", ms(oursLaunch), "pi's first reply", ms(theirs), 150, pi.missing)
	t.timesLess("Idle memory", mib(oursIdle), "pi", mib(theirsIdle), 6, pi.missing)
}

func checkHealth(b *testing.B, reply []byte) {
	if !result[struct{ OK bool }](b, reply).OK {
		b.Fatalf("unhealthy: %s", reply)
	}
}
