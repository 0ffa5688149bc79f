package scan

import "time"

// File systems take their times from a clock that ticks: every few milliseconds where they keep
// fractions of a second, and every two seconds at worst where they don't.
const (
	fineTick   = 50 * time.Millisecond
	coarseTick = 3 * time.Second
)

// stamp is what a stat shows of a file's version. Times are Unix nanoseconds.
type stamp struct {
	size     int64
	modified int64
	changed  int64
	identity uint64
}

// settledAt reports whether the clock has ticked since the last change. Until it has, a second
// edit of the same size would leave the same stamp, so only the text can be trusted.
func (s stamp) settledAt(now time.Time) bool {
	for _, at := range [...]int64{s.changed, s.modified} {
		tick := fineTick
		if at%int64(time.Second) == 0 {
			tick = coarseTick
		}
		if now.Sub(time.Unix(0, at)) <= tick {
			return false
		}
	}
	return true
}
