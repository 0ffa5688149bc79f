package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/subagentd/subagentd/cmd/subagentd/internal/hostwatch"
	"github.com/subagentd/subagentd/sidecar"
)

func serve(flags serveFlags) int {
	options, err := flags.options()
	if err != nil {
		return usageError(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	// Unhandled, a write to a closed stdout would kill us before our children.
	// signal.Ignore won't do: the children would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	logStacksOnSignal()

	hostGone, err := hostwatch.Watch(ctx, os.Stdout, flags.parentPID)
	if err != nil {
		fmt.Fprintf(os.Stderr, "subagentd: %v\n", err)
		return exitFailure
	}
	// Not stop, which would let the SIGHUP that follows a host's death kill us mid-way.
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	go func() {
		select {
		case reason := <-hostGone:
			abort()
			fmt.Fprintf(os.Stderr, "subagentd: stopping: %s\n", reason)
		case <-ctx.Done():
		}
	}()

	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintf(os.Stderr, "subagentd: reading one JSON request a line; try %s\n", exampleRequest)
	}
	releaseMemoryAtRest()
	if err := sidecar.Serve(ctx, os.Stdin, os.Stdout, options); err != nil {
		return exitFailure
	}
	return exitOK
}
