package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fsnotify/fsnotify"
)

// maxWatches leaves the user's other programs their share.
const maxWatches = 2048

// bell rings when something may have changed. What did change is found by comparing with the disk,
// so lost, merged and reordered events do no harm. It belongs to one goroutine.
type bell struct {
	ring    func()
	system  *fsnotify.Watcher
	watched map[string]fs.FileInfo
	// targets is shared with the listener.
	targets  atomic.Pointer[targets]
	listener sync.WaitGroup
}

// arm watches exactly these folders. added says that one was unwatched until now, and polled that
// one still is; err is why, unless that is by choice.
func (b *bell) arm(wanted targets) (added, polled bool, err error) {
	b.targets.Store(&wanted)
	if b.system == nil {
		if b.system, err = fsnotify.NewWatcher(); err != nil {
			return false, true, err
		}
		b.listener.Go(b.listen)
	}
	live := b.dropStale(wanted)
	b.watched = live
	for _, folder := range slices.Sorted(maps.Keys(wanted)) {
		if live[folder] != nil {
			continue
		}
		// kqueue opens every entry of a watched folder. In a home folder, macOS would ask the user
		// for access to Desktop and Documents.
		if runtime.GOOS == "darwin" && !wanted[folder].whole {
			polled = true
			continue
		}
		if len(live) >= maxWatches {
			return added, true, fmt.Errorf("there are more than %d folders", maxWatches)
		}
		info, fault := os.Stat(folder)
		if fault == nil {
			fault = b.system.Add(folder)
		}
		switch {
		case fault == nil:
			live[folder], added = info, true
		case errors.Is(fault, fs.ErrNotExist):
			polled = true
		default:
			polled, err = true, fmt.Errorf("%s: %w", folder, fault)
		}
	}
	return added, polled, err
}

// dropStale ends the watches of folders that were replaced or are not wanted, and returns the rest.
func (b *bell) dropStale(wanted targets) map[string]fs.FileInfo {
	live := map[string]fs.FileInfo{}
	for _, folder := range b.system.WatchList() {
		if info, err := os.Stat(folder); err == nil && wanted[folder] != nil && os.SameFile(info, b.watched[folder]) {
			live[folder] = info
		} else {
			_ = b.system.Remove(folder) // It fails when the watch went with its folder.
		}
	}
	return live
}

func (b *bell) listen() {
	for {
		select {
		case event, open := <-b.system.Events:
			if !open {
				return
			}
			if b.targets.Load().concerns(event.Name) {
				b.ring()
			}
		case _, open := <-b.system.Errors:
			if !open {
				return
			}
			// Events were lost.
			b.ring()
		}
	}
}

func (b *bell) close() {
	if b.system != nil {
		_ = b.system.Close() // Nothing depends on it any more.
		b.listener.Wait()
	}
}
