//go:build !windows

package demo

import "os"

// enableColour has nothing to do: these terminals always take ANSI sequences.
func enableColour(*os.File) bool { return true }
