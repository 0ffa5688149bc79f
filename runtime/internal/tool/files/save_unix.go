//go:build unix

package files

import "golang.org/x/sys/unix"

func mayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }
