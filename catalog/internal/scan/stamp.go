package scan

import "time"

// File systems take their times from a clock that ticks: every few milliseconds on most, and every
// two seconds at worst on those, such as FAT, that keep nothing finer than a hundredth of a second.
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
	tick := fineTick
	if s.coarse() {
		tick = coarseTick
	}
	return now.Sub(time.Unix(0, s.changed)) > tick
}

func (s stamp) coarse() bool { return s.changed%int64(10*time.Millisecond) == 0 }
