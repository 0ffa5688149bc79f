package slots

import (
	goruntime "runtime"
	"sync"
)

// A Turnstile lets goroutines go on no faster than the cores can run them. Go's scheduler has no
// priorities: if a thousand children were runnable at once, a host's request would wait behind them all.
// It is ready to use when zero.
type Turnstile struct{ mu sync.Mutex }

// Pass belongs before a stretch of computing. One caller at a time goes to the back of the
// scheduler's queue, and the others wait outside it. With a core to spare it returns at once.
func (t *Turnstile) Pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	goruntime.Gosched()
}
