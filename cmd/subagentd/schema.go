package main

import (
	"fmt"
	"io"

	"github.com/subagentd/subagentd/protocol"
)

func printSchema(args []string, stdout, stderr io.Writer) int {
	if len(args) > 0 {
		return usageError(fmt.Errorf("schema takes no arguments, and got %s", protocol.Quote(args[0])))
	}
	if _, err := io.WriteString(stdout, protocol.Schema); err != nil {
		fmt.Fprintf(stderr, "subagentd: print the schema: %v\n", err)
		return exitFailure
	}
	return exitOK
}
