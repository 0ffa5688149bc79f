//go:build linux || darwin

package hostwatch

import (
	"os"
	"syscall"
	"testing"
	"time"
)

// Node gives its children sockets, where transcripts give pipes.
func TestSocketIsGoneOnlyWhenItsReaderIs(t *testing.T) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	ours, hosts := os.NewFile(uintptr(pair[0]), "stdout"), os.NewFile(uintptr(pair[1]), "host")
	t.Cleanup(func() { _ = ours.Close() })
	gone, err := Watch(t.Context(), ours, 0)
	if err != nil {
		t.Fatal(err)
	}

	if _, err := hosts.WriteString("a request\n"); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Shutdown(pair[1], syscall.SHUT_WR); err != nil {
		t.Fatal(err)
	}
	select {
	case reason := <-gone:
		t.Fatalf("a host that has only finished writing was reported: %s", reason)
	case <-time.After(100 * time.Millisecond):
	}

	if err := hosts.Close(); err != nil {
		t.Fatal(err)
	}
	select {
	case reason := <-gone:
		if reason != readerGone {
			t.Fatalf("the reason is %q, want %q", reason, readerGone)
		}
	case <-time.After(30 * time.Second):
		t.Fatal("a closed socket was not reported")
	}
}
