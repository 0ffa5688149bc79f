package bench

import (
	"testing"
	"time"
)

// BenchmarkSpawn times spawn to first reply. An empty program takes turns with
// the sidecar, so that both meet the same load and their ratio carries over.
func BenchmarkSpawn(b *testing.B) {
	w := newWorkspace(b, fullCatalog)
	b.Run("health", func(b *testing.B) {
		measureSpawn(b, w, request(b, "sidecar/health", nil), func(reply []byte) {
			if !result[struct{ OK bool }](b, reply).OK {
				b.Fatalf("unhealthy: %s", reply)
			}
		})
	})
	b.Run("launch", func(b *testing.B) {
		measureSpawn(b, w, w.launchRequest(b, ""), func(reply []byte) { w.checkLaunch(b, reply) })
	})
	b.Run("configured", func(b *testing.B) {
		w := newConfiguredWorkspace(b)
		measureSpawn(b, w, w.launchRequest(b, ""), func(reply []byte) { w.checkLaunch(b, reply) })
	})
}

func measureSpawn(b *testing.B, w workspace, first []byte, verify func(reply []byte)) {
	sidecar, empty := build(b, sidecarPackage), build(b, emptyPackage)
	var ours, floor samples
	for b.Loop() {
		start := time.Now()
		c := spawn(b, empty, w)
		c.readLine()
		floor.addMillisecondsSince(start)
		c.hangUp()

		start = time.Now()
		c = spawn(b, sidecar, w)
		reply := c.exchange(first)
		ours.addMillisecondsSince(start)
		c.hangUp()
		verify(reply)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.median(), "reply-ms")
	b.ReportMetric(floor.median(), "empty-ms")
	b.ReportMetric(ours.median()/floor.median(), "ratio")
}
