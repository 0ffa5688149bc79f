//go:build !windows

package terminal

import "os"

// enableANSI has nothing to do: these terminals always take ANSI sequences.
func enableANSI(*os.File) bool { return true }
