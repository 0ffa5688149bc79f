package sidecar

import (
	"context"
	"sync"

	json "github.com/goccy/go-json"
)

// inflight tracks the requests that are being served.
type inflight struct {
	// dispatching counts the message that the reader goroutine is serving, and work the slow requests.
	dispatching, work sync.WaitGroup

	mu      sync.Mutex // guards the fields below
	cancels map[string]context.CancelFunc
	closed  bool
}

// admit counts one message as being served until dispatching.Done, unless the server is stopping.
func (f *inflight) admit() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		f.dispatching.Add(1)
	}
	return !f.closed
}

// close admits nothing more. The first channel is closed once the reader
// goroutine serves nothing, and the second once slow requests have replied too.
func (f *inflight) close() (<-chan struct{}, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	dispatched, served := make(chan struct{}), make(chan struct{})
	go func() {
		f.dispatching.Wait()
		close(dispatched)
		f.work.Wait()
		close(served)
	}()
	return dispatched, served
}

// remember lets a slow request be cancelled by its id, until forget is called.
func (f *inflight) remember(id json.RawMessage, cancel context.CancelFunc) (forget func()) {
	if id == nil || string(id) == "null" {
		return func() {}
	}
	key := idKey(id)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cancels == nil {
		f.cancels = map[string]context.CancelFunc{}
	}
	f.cancels[key] = cancel
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.cancels, key)
	}
}

// find returns what cancels the slow request with this id, or nil.
func (f *inflight) find(id json.RawMessage) context.CancelFunc {
	key := idKey(id)
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.cancels[key]
}

// idKey is equal for two spellings of one string, and differs for 1 and "1".
func idKey(id json.RawMessage) string {
	var text string
	if len(id) > 0 && id[0] == '"' && json.Unmarshal(id, &text) == nil {
		return `"` + text
	}
	return string(id)
}
