//go:build linux || darwin

package proc

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// markerPrefix starts the name of a variable that every process of a tree inherits. The tree's id is in the name,
// not the value, so that a sidecar started inside a tree doesn't overwrite it.
const markerPrefix = "SUBAGENTD_TREE_"

// tree is a program that leads a session of its own, and its descendants.
type tree struct {
	mu      sync.Mutex // guards the rest
	traits  traits
	stopped bool
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	t := &tree{traits: traits{Marker: markerPrefix + rand.Text() + "=1", Since: processClock()}}
	if dir, err := filepath.Abs(cmd.Dir); err == nil {
		cmd.Env = append(cmd.Env, "PWD="+dir)
	}
	cmd.Env = append(cmd.Env, t.traits.Marker)
	// A new session also has no terminal, so a password prompt fails instead of waiting.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	// The watchdog learns the marker first: there is no moment at which our death would strand the program.
	guard.watch(t.traits)
	if err := cmd.Start(); err != nil {
		guard.forget(t.traits.Marker)
		return nil, err
	}
	t.traits.Leader = cmd.Process.Pid
	guard.watch(t.traits)
	return t, nil
}

// leaderExited notes who is left, because from now on the leader's id can pass to a stranger.
func (t *tree) leaderExited() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return
	}
	if syscall.Kill(-t.traits.Leader, 0) == nil {
		t.traits.members(readTable())
	}
	t.traits.LeaderGone = true
	guard.watch(t.traits)
}

func stopTrees(trees []*tree, grace time.Duration) (gone bool) {
	gone = endTrees(trees, grace)
	for _, t := range trees {
		t.mu.Lock()
		t.stopped = true
		t.mu.Unlock()
		guard.forget(t.traits.Marker)
	}
	return gone
}

func endTrees(trees []*tree, grace time.Duration) (gone bool) {
	denied := map[int]bool{}
	var left []int
	// signalAll reports whether there was nobody to signal.
	signalAll := func(signals ...syscall.Signal) bool {
		left = slices.DeleteFunc(livingMembers(trees), func(pid int) bool { return denied[pid] })
		for _, signal := range signals {
			for _, pid := range left {
				if errors.Is(syscall.Kill(pid, signal), syscall.EPERM) {
					denied[pid] = true
				}
			}
		}
		return len(left) == 0
	}

	// SIGCONT lets a stopped process act on SIGTERM.
	nobody := signalAll(syscall.SIGTERM, syscall.SIGCONT)
	// One reading can miss a process whose parent forked it and exited meanwhile, so a quiet one is repeated.
	if !nobody || !signalAll(syscall.SIGTERM, syscall.SIGCONT) {
		await(grace, func() bool { return signalAll() })
		await(killLimit, func() bool { return signalAll(syscall.SIGKILL) })
	}
	if left = slices.AppendSeq(left, maps.Keys(denied)); len(left) > 0 {
		slog.Warn("some processes could not be ended", "pids", left)
	}
	return len(left) == 0
}

// livingMembers reads the process table at most once for all the trees.
func livingMembers(trees []*tree) []int {
	table := sync.OnceValue(readTable)
	var pids []int
	for _, t := range trees {
		t.mu.Lock()
		if !t.stopped {
			pids = append(pids, t.traits.members(table())...)
		}
		t.mu.Unlock()
	}
	return pids
}
