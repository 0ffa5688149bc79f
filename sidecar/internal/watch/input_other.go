//go:build !unix

package watch

import "io"

// InputComplete is false where a pipe's end shows only once all of it is read.
func InputComplete(io.Reader) bool { return false }
