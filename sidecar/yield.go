package sidecar

import (
	"io"
	goruntime "runtime"
)

// yieldingReader lets the writer send the last reply before the next read. A goroutine that has just
// been woken waits on its waker's processor, and a blocking read of stdin would hold on to that.
type yieldingReader struct{ stream io.Reader }

func (r yieldingReader) Read(p []byte) (int, error) {
	goruntime.Gosched()
	return r.stream.Read(p)
}
