package bench

import (
	"fmt"
	"os"
	"os/exec"
	goruntime "runtime"
	"strings"
	"testing"
)

// BenchmarkIdleMemory reads the resident set of a sidecar that waits for its next request.
func BenchmarkIdleMemory(b *testing.B) {
	w := newWorkspace(b, fullCatalog)
	for _, launches := range []int{1, 1000} {
		b.Run(fmt.Sprintf("launches=%d", launches), func(b *testing.B) {
			sidecar, line := build(b, sidecarPackage), w.launchRequest(b, "")
			var resident samples
			for b.Loop() {
				c := spawn(b, sidecar, w)
				for range launches {
					w.checkLaunch(b, c.exchange(line))
				}
				resident = append(resident, c.residentMiB())
				c.hangUp()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(resident.median(), "resident-MiB")
		})
	}
}

func (c *client) residentMiB() float64 {
	pid := c.cmd.Process.Pid
	var kibibytes string
	switch goruntime.GOOS {
	case "linux":
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		check(c.b, err)
		_, kibibytes, _ = strings.Cut(string(status), "VmRSS:")
	case "windows":
		kibibytes = c.output("powershell", "-NoProfile", "-Command", fmt.Sprintf("(Get-Process -Id %d).WorkingSet64 -shr 10", pid))
	default:
		kibibytes = c.output("ps", "-o", "rss=", "-p", fmt.Sprint(pid))
	}
	var size float64
	_, err := fmt.Sscan(kibibytes, &size)
	check(c.b, err)
	return size / 1024
}

func (c *client) output(program string, args ...string) string {
	output, err := exec.CommandContext(c.b.Context(), program, args...).Output()
	check(c.b, err)
	return string(output)
}
