package bench

import (
	"math"
	"slices"
	"time"
)

// samples are reported by rank, since one descheduled spawn would ruin a mean.
type samples []float64

func (s *samples) addMillisecondsSince(start time.Time) {
	*s = append(*s, millisecondsSince(start))
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }

// percentile uses the nearest rank. It is NaN without samples.
func (s samples) percentile(p float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(s))
	return sorted[int(math.Ceil(p/100*float64(len(sorted))))-1]
}

func (s samples) median() float64 { return s.percentile(50) }
