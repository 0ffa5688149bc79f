package runtime

import (
	"maps"
	"slices"
	"sync"

	"github.com/subagentd/subagentd/protocol"
)

// registry finds the runs that have not ended by their id.
type registry struct {
	mu     sync.Mutex
	active map[string]*run
}

func (g *registry) add(r *run) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active[r.id] != nil {
		return runIDInUse(r.id)
	}
	if g.active == nil {
		g.active = map[string]*run{}
	}
	g.active[r.id] = r
	return nil
}

func runIDInUse(id string) error {
	return protocol.Errorf(protocol.CodeConflict, "runId %s is in use", protocol.Quote(id)).
		WithHint("choose another runId, or leave it out to have one made")
}

func (g *registry) checkFree(id string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active[id] != nil {
		return runIDInUse(id)
	}
	return nil
}

func (g *registry) remove(r *run) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.active, r.id)
}

func (g *registry) find(id string) (*run, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r := g.active[id]; r != nil {
		return r, nil
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "no run %s is active", protocol.Quote(id)).
		WithHint("it may have ended; a run's id is in its runStarted event")
}

func (g *registry) all() []*run {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.active))
}

func (g *registry) count() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.active)
}
