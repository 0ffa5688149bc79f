// Package stopwatch has a timeout that can be paused.
package stopwatch

import "time"

// Timer belongs to one goroutine. Calls to Pause and Resume alternate.
type Timer struct {
	timer *time.Timer
	left  time.Duration
	since time.Time
}

// Start calls expire, on a goroutine of its own, once the timer has run for limit.
func Start(limit time.Duration, expire func()) *Timer {
	return &Timer{timer: time.AfterFunc(limit, expire), left: limit, since: time.Now()}
}

// Pause stops the count. A timer that is never resumed never expires.
func (t *Timer) Pause() {
	t.timer.Stop()
	t.left -= time.Since(t.since)
}

// Resume goes on from where Pause stopped.
func (t *Timer) Resume() {
	t.since = time.Now()
	t.timer.Reset(t.left)
}
