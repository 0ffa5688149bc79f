package bench

import (
	"bytes"
	"fmt"
	"testing"
	"time"
)

// BenchmarkWarmLaunch times the round trip that a host makes on every prompt.
func BenchmarkWarmLaunch(b *testing.B) {
	for _, subagents := range []int{0, fullCatalog} {
		b.Run(fmt.Sprintf("subagents=%d", subagents), func(b *testing.B) {
			w := newWorkspace(b, subagents)
			c := spawn(b, build(b, sidecarPackage), w)
			line := w.launchRequest(b, "")
			first := c.exchange(line)
			w.checkLaunch(b, first)
			measureRoundTrips(b, c, line, first)
		})
	}
	b.Run("configured", func(b *testing.B) {
		w := newConfiguredWorkspace(b)
		c := spawn(b, build(b, sidecarPackage), w)
		line := w.launchRequest(b, "")
		first := c.exchange(line)
		w.checkLaunch(b, first)
		measureRoundTrips(b, c, line, first)
	})
	b.Run("unchanged", func(b *testing.B) {
		w := newWorkspace(b, fullCatalog)
		c := spawn(b, build(b, sidecarPackage), w)
		line := w.launchRequest(b, w.checkLaunch(b, c.exchange(w.launchRequest(b, ""))).Revision)
		first := c.exchange(line)
		if !result[launch](b, first).Unchanged {
			b.Fatalf("want an unchanged launch, got %s", first)
		}
		measureRoundTrips(b, c, line, first)
	})
}

func measureRoundTrips(b *testing.B, c *client, line, want []byte) {
	var trips samples
	for b.Loop() {
		start := time.Now()
		reply := c.exchange(line)
		trips.addMillisecondsSince(start)
		if !bytes.Equal(reply, want) {
			b.Fatalf("equal requests got different replies:\n%s%s", want, reply)
		}
	}
	c.hangUp()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(trips.median(), "p50-ms")
	b.ReportMetric(trips.percentile(99), "p99-ms")
	b.ReportMetric(float64(len(want)), "reply-bytes")
}
