//go:build unix

package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// logStacksOnSignal makes SIGUSR1 show what a sidecar is waiting for. Unlike after SIGQUIT, it goes on serving.
func logStacksOnSignal() {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			fmt.Fprintf(os.Stderr, "subagentd: goroutines:\n%s\nsubagentd: end of goroutines\n", allStacks())
		}
	}()
}

func allStacks() []byte {
	for size := 64 << 10; ; size *= 4 {
		stacks := make([]byte, size)
		if n := runtime.Stack(stacks, true); n < size {
			return stacks[:n]
		}
	}
}
