package protocol

// Usage counts tokens and cost. What is unknown is null, never 0. The four
// kinds of token don't overlap, and totalTokens is their sum.
type Usage struct {
	// InputTokens excludes what was read from or written to the prompt cache.
	InputTokens *int64 `json:"inputTokens"`
	// OutputTokens includes reasoning.
	OutputTokens     *int64 `json:"outputTokens"`
	CacheReadTokens  *int64 `json:"cacheReadTokens"`
	CacheWriteTokens *int64 `json:"cacheWriteTokens"`
	TotalTokens      *int64 `json:"totalTokens"`
	// Cost is in the currency of the model's prices.
	Cost  *float64 `json:"cost"`
	Turns int      `json:"turns"`
	// Incomplete marks a sum that lacks the tokens or the cost of some turn.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Add returns the sum of both.
func (u Usage) Add(other Usage) Usage {
	partlyPriced := u.TotalTokens != nil && other.TotalTokens != nil && (u.Cost == nil) != (other.Cost == nil)
	return Usage{
		InputTokens:      addKnown(u.InputTokens, other.InputTokens),
		OutputTokens:     addKnown(u.OutputTokens, other.OutputTokens),
		CacheReadTokens:  addKnown(u.CacheReadTokens, other.CacheReadTokens),
		CacheWriteTokens: addKnown(u.CacheWriteTokens, other.CacheWriteTokens),
		TotalTokens:      addKnown(u.TotalTokens, other.TotalTokens),
		Cost:             addKnown(u.Cost, other.Cost),
		Turns:            u.Turns + other.Turns,
		Incomplete:       u.Incomplete || other.Incomplete || partlyPriced,
	}
}

func addKnown[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	default:
		return new(*a + *b)
	}
}
