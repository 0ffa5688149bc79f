package runtime

import (
	"sync"

	"github.com/subagentd/subagentd/protocol"
)

// emitter numbers and sends one run's events.
type emitter struct {
	host     Host
	level    protocol.EventLevel
	origin   protocol.Origin
	progress *progress

	// mu is held while an event is queued, so that seq order is wire order.
	mu  sync.Mutex
	seq int
}

func (e *emitter) send(event protocol.Event) {
	if e.level == protocol.EventsNone {
		e.progress.apply(event)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seq++
	event.Origin, event.Seq = e.origin, e.seq
	e.progress.apply(event)
	e.host.Notify(protocol.NotifyRunEvent.Name, event)
}

// deltas returns the sender of one item's text or thinking, or nil when the host wants none.
func (e *emitter) deltas(kind protocol.EventType, index int) func(string) {
	if e.level != protocol.EventsAll {
		return nil
	}
	return func(delta string) { e.send(protocol.Event{Type: kind, Index: &index, Delta: delta}) }
}
