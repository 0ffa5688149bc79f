//go:build !linux

package faults

import "testing"

func TestFaults(t *testing.T) { t.Skip("needs Linux, for /proc and prlimit") }
