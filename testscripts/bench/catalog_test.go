package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const (
	manySkills  = 200
	manyServers = 20
)

// BenchmarkLargeCatalog sets a warm launch beside the least that freshness seems to ask: listing
// the folders and stating each document.
func BenchmarkLargeCatalog(b *testing.B) {
	for _, skills := range []int{manySkills, 10 * manySkills} {
		b.Run(fmt.Sprintf("skills=%d", skills), func(b *testing.B) {
			w := newWorkspace(b, fullCatalog)
			w.addSkillsAndServers(b, skills)
			c := spawn(b, build(b, sidecarPackage), w)
			whole := w.launchRequest(b, "")
			want := c.exchange(whole)
			conditional := w.launchRequest(b, w.checkLaunch(b, want).Revision)
			rows := result[struct{ Skills, MCPServers []struct{ ID string } }](b, want)
			if len(rows.Skills) != skills || len(rows.MCPServers) != manyServers {
				b.Fatalf("the launch has %d skills and %d servers", len(rows.Skills), len(rows.MCPServers))
			}
			var launches, unchanged, floor samples
			for b.Loop() {
				start := time.Now()
				reply := c.exchange(whole)
				launches.addMillisecondsSince(start)
				start = time.Now()
				short := c.exchange(conditional)
				unchanged.addMillisecondsSince(start)
				start = time.Now()
				files := w.listAndStat(b)
				floor.addMillisecondsSince(start)
				if !bytes.Equal(reply, want) || !result[launch](b, short).Unchanged || files != fullCatalog+skills+manyServers {
					b.Fatalf("the catalog changed: %d files, %s", files, short)
				}
			}
			c.hangUp()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(launches.median(), "launch-ms")
			b.ReportMetric(unchanged.median(), "unchanged-ms")
			b.ReportMetric(floor.median(), "stat-ms")
			b.ReportMetric(launches.median()/floor.median(), "ratio")
			b.ReportMetric(float64(len(want)), "reply-bytes")
		})
	}
}

// addSkillsAndServers makes every other skill a folder.
func (w workspace) addSkillsAndServers(b *testing.B, skills int) {
	for i := range skills {
		name := fmt.Sprintf("skill-%04d", i)
		header := fmt.Sprintf("---\nname: %s\ndescription: %s---\n", name, "Use for a review. "+prose(64))
		writeFile(b, filepath.Join(w.home, ".agents", "skills", name+[]string{".md", "/SKILL.md"}[i%2]), header+prose(4<<10))
	}
	for i := range manyServers {
		writeFile(b, filepath.Join(w.home, ".agents", "servers", fmt.Sprintf("server-%02d.json", i)), `{"command":"node","args":["server.js"]}`)
	}
}

func (w workspace) listAndStat(b *testing.B) (files int) {
	for _, kind := range []string{"subagents", "skills", "servers"} {
		folder := filepath.Join(w.home, ".agents", kind)
		entries, err := os.ReadDir(folder)
		check(b, err)
		for _, entry := range entries {
			path := folder + "/" + entry.Name()
			if entry.IsDir() {
				path += "/SKILL.md"
			}
			_, err := os.Stat(path)
			check(b, err)
			files++
		}
	}
	return files
}
