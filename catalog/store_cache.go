package catalog

import "sync"

// maxCached bounds the memory of a sidecar that lives for months.
const maxCached = 1024

// cache keeps one value for each key. The zero value is ready, and safe for concurrent use.
type cache[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V // guarded by mu
}

// get builds the value when there is none, or fresh, which may be nil, rejects it. Both run under
// the lock, so they do no I/O.
func (c *cache[K, V]) get(key K, fresh func(V) bool, build func() V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, known := c.values[key]
	if known && (fresh == nil || fresh(value)) {
		return value
	}
	if c.values == nil || !known && len(c.values) >= maxCached {
		c.values = map[K]V{}
	}
	value = build()
	c.values[key] = value
	return value
}
