package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/testscripts/bench/internal/plan"
)

// A job is one request to a new sidecar, and the check of its reply.
type job struct {
	w      workspace
	line   []byte
	verify func(reply []byte)
}

// measureGrowth takes CPU time, since the wall clock would mostly show the model server's own growth.
func measureGrowth(b *testing.B, t *table) {
	for _, growth := range []struct {
		name, unit string
		small      int
		prepare    func(b *testing.B, size int) job
	}{
		{"skills", "skills to load", 200, loadSkills},
		{"files", "files to search", 1000, searchFiles},
		{"tasks", "tasks", 200, runTasks},
		{"turns", "turns in each of 16 children", 7, takeTurns},
		{"answer", "KiB of answer", 200, streamAnswer},
		{"bash", "MiB from `bash`", 10, floodShell},
	} {
		b.Run(growth.name, func(b *testing.B) {
			work := fmt.Sprintf("%d %s", 10*growth.small, growth.unit)
			if _, err := exec.LookPath("bash"); err != nil && growth.name == "bash" {
				t.atMostTimes(work, ms(nil), "", ms(nil), 12, "needs `bash` on the PATH")
				b.SkipNow()
			}
			sidecar := build(b, sidecarPackage)
			jobs := [2]job{growth.prepare(b, growth.small), growth.prepare(b, 10*growth.small)}
			var cpu, peak [2]samples
			for range rounds(b, 3) {
				for i, j := range jobs {
					c := spawn(b, sidecar, j.w)
					j.verify(c.exchangeAmidEvents(j.line))
					peak[i] = append(peak[i], c.peakMiB())
					c.hangUp()
					cpu[i] = append(cpu[i], c.cpuMilliseconds())
				}
			}
			t.atMostTimes(work+": CPU time", ms(cpu[1]), "a tenth", ms(cpu[0]), 12, "")
			t.atMostTimes(work+": peak memory", mib(peak[1]), "a tenth", mib(peak[0]), 12, "")
		})
	}
}

func (w workspace) runJob(b *testing.B, children int, p plan.Plan, output string) job {
	params := w.runParams(children, p)
	params.Permission = protocol.PermissionAuto
	return job{w, request(b, "subagent/run", params), func(reply []byte) { checkRun(b, reply, children, p.Turns, output) }}
}

func loadSkills(b *testing.B, skills int) job {
	w := newWorkspace(b, fullCatalog)
	w.addSkillsAndServers(b, skills)
	return job{w, w.launchRequest(b, ""), func(reply []byte) { w.checkLargeLaunch(b, reply, skills) }}
}

func searchFiles(b *testing.B, files int) job {
	w := newWorkerWorkspace(b, 0, 0)
	for i := range files {
		writeFile(b, filepath.Join(w.project, fmt.Sprint("folder-", i/50), fmt.Sprintf("file-%d.txt", i)), prose(2<<10))
	}
	writeFile(b, filepath.Join(w.project, "last", "file.txt"), "a needle\n")
	return w.runJob(b, 1, plan.Plan{Turns: 1, Tool: "grep", Input: `{"pattern":"needle"}`, Want: "a needle"}, plan.Done)
}

func runTasks(b *testing.B, tasks int) job {
	return newWorkerWorkspace(b, 0, 0).runJob(b, tasks, plan.Plan{}, plan.Done)
}

func takeTurns(b *testing.B, turns int) job {
	return newWorkerWorkspace(b, turns, 64).runJob(b, 16, readNotes(turns), plan.Done)
}

func streamAnswer(b *testing.B, kibibytes int) job {
	lines := kibibytes << 10 / len(plan.Line)
	return newWorkerWorkspace(b, 0, 0).runJob(b, 1, plan.Plan{Lines: lines}, strings.Repeat(plan.Line, lines))
}

func floodShell(b *testing.B, mebibytes int) job {
	w := newWorkerWorkspace(b, 0, 0)
	w.addWorker(b, "bash")
	input := fmt.Sprintf(`{"command":"yes '%s' | head -c %d; echo the $((6*7))nd end"}`, plan.Line, mebibytes<<20)
	return w.runJob(b, 1, plan.Plan{Turns: 1, Tool: "bash", Input: input, Want: "the 42nd end"}, plan.Done)
}
