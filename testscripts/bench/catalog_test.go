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

// measureWarmLaunch sets a launch beside the least that freshness asks: listing the folders and stating each document.
func measureWarmLaunch(b *testing.B, t *table) {
	w := newWorkspace(b, fullCatalog)
	w.addSkillsAndServers(b, manySkills)
	c := spawn(b, build(b, sidecarPackage), w)
	line := w.launchRequest(b, "")
	want := c.exchange(line)
	w.checkLargeLaunch(b, want, manySkills)
	var launches, floor samples
	for range rounds(b, 500) {
		start := time.Now()
		reply := c.exchange(line)
		launches.addMillisecondsSince(start)
		start = time.Now()
		files := w.listAndStat(b)
		floor.addMillisecondsSince(start)
		if !bytes.Equal(reply, want) || files != fullCatalog+manySkills+manyServers {
			b.Fatalf("the catalog changed: %d files, %s", files, reply)
		}
	}
	c.hangUp()
	t.atMostTimes("Warm launch: 16 subagents, 200 skills, 20 servers", ms(launches), "list and `stat`", ms(floor), 1.5, "")
}

func (w workspace) checkLargeLaunch(b *testing.B, reply []byte, skills int) {
	w.checkLaunch(b, reply)
	rows := result[struct{ Skills, MCPServers []struct{ ID string } }](b, reply)
	if len(rows.Skills) != skills || len(rows.MCPServers) != manyServers {
		b.Fatalf("the launch has %d skills and %d servers", len(rows.Skills), len(rows.MCPServers))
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
