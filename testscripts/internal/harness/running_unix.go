//go:build unix

package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
)

// running counts a zombie as gone: in a container, nobody may reap orphans.
func running(pid int) bool {
	var state []byte
	var err error
	if runtime.GOOS == "linux" {
		state, err = os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		state = state[bytes.LastIndexByte(state, ')')+1:] // the name before it may hold anything
	} else {
		state, err = exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	}
	state = bytes.TrimSpace(state)
	return err == nil && len(state) > 0 && state[0] != 'Z' && state[0] != 'X'
}
