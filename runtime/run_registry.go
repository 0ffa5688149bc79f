package runtime

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/subagentd/subagentd/protocol"
)

// Background and foreground results are bounded apart, so that those which were
// already given in a reply never push out one that nobody has collected.
const (
	keptBackgroundRuns  = 256
	keptBackgroundBytes = 64 << 20
	keptForegroundRuns  = 32
	keptForegroundBytes = 4 << 20
)

// registry finds runs by their id: all that are active, and the latest that have ended.
type registry struct {
	mu                     sync.Mutex
	active                 map[string]*run
	background, foreground shelf
	added                  int
}

// record is the part of a run that outlasts it.
type record struct {
	order int
	// ofModel and ofPrompt say that a model's call made the run, or session/prompt.
	ofModel, ofPrompt bool
	// final and bytes are set once, before done is closed and the record is shelved.
	final protocol.RunState
	bytes int
	// refusal is set in their place when the run is withdrawn.
	refusal error
	// counted is set when a prompt has added the run's usage to its own.
	counted atomic.Bool
}

// entry is a run that the registry knows. active is nil when it had ended by then.
type entry struct {
	*record
	active *run
}

func (e entry) state() protocol.RunState {
	if e.active != nil {
		return e.active.state()
	}
	return e.final
}

// shelf holds ended runs, oldest first.
type shelf []*record

// put always keeps the newest, whatever its size.
func (s *shelf) put(newest *record, maxRuns, maxBytes int) {
	*s = append(*s, newest)
	first, bytes := len(*s)-1, newest.bytes
	for first > 0 && len(*s)-first < maxRuns && bytes+(*s)[first-1].bytes <= maxBytes {
		first--
		bytes += (*s)[first].bytes
	}
	*s = slices.Delete(*s, 0, first)
}

// add lets a new run take the id of one that has ended, which is then forgotten.
func (g *registry) add(r *run) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active[r.id] != nil {
		return runIDInUse(r.id)
	}
	if g.active == nil {
		g.active = map[string]*run{}
	}
	if !r.bareCall() && len(r.checkouts) == 0 {
		g.forgetLocked(r.id)
	}
	g.added++
	g.active[r.id], r.kept.order = r, g.added
	return nil
}

// forgetEnded completes add for a run that could still have been refused then.
func (g *registry) forgetEnded(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.forgetLocked(id)
}

func (g *registry) forgetLocked(id string) {
	sameID := func(old *record) bool { return old.final.RunID == id }
	g.background, g.foreground = slices.DeleteFunc(g.background, sameID), slices.DeleteFunc(g.foreground, sameID)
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

// bareCall says that this is a parent's MCP call. It can be aborted, but has no result to list or wait for.
func (r *run) bareCall() bool { return r.mode == "" }

func (g *registry) remove(r *run) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.active, r.id)
}

// retire moves a run to its shelf in one step, so that no query misses it.
func (g *registry) retire(r *run) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.active, r.id)
	if r.params.Background {
		g.background.put(r.kept, keptBackgroundRuns, keptBackgroundBytes)
	} else {
		g.foreground.put(r.kept, keptForegroundRuns, keptForegroundBytes)
	}
}

func (g *registry) lookUp(id string) (entry, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r := g.active[id]; r != nil && !r.bareCall() {
		return entry{r.kept, r}, true
	}
	for _, ended := range slices.Concat(g.background, g.foreground) {
		if ended.final.RunID == id {
			return entry{record: ended}, true
		}
	}
	return entry{}, false
}

// find is for what only an active run can do.
func (g *registry) find(id string) (*run, error) {
	g.mu.Lock()
	active := g.active[id]
	g.mu.Unlock()
	if active != nil {
		return active, nil
	}
	found, known := g.lookUp(id)
	switch {
	case !known:
		return nil, protocol.Errorf(protocol.CodeNotFound, "no run %s is active", protocol.Quote(id)).
			WithHint("it may have ended; run/list shows the runs and their ids")
	case found.active == nil:
		return nil, protocol.Errorf(protocol.CodeNotFound, "no run %s is active: it has ended, with the status %s", protocol.Quote(id), found.final.Status).
			WithHint("run/wait gives its result")
	}
	return found.active, nil
}

// entries are in the order of their start.
func (g *registry) entries() []entry {
	g.mu.Lock()
	defer g.mu.Unlock()
	var known []entry
	for _, r := range g.active {
		if !r.bareCall() {
			known = append(known, entry{r.kept, r})
		}
	}
	for _, ended := range slices.Concat(g.background, g.foreground) {
		known = append(known, entry{record: ended})
	}
	slices.SortFunc(known, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	return known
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
