package runtime

import (
	"context"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
)

// productMeter charges a product's running totals to a budget. A product asks nobody before it calls
// its model, so it is stopped at the first tool result past the limit. A final answer is never cut.
type productMeter struct {
	budget *budget
	// stop is nil once the product has ended.
	stop      context.CancelCauseFunc
	tokens    int64
	cost      float64
	afterTool bool
}

func (m *productMeter) total(usage protocol.Usage) {
	m.budget.charge(protocol.Usage{TotalTokens: advance(&m.tokens, usage.TotalTokens), Cost: advance(&m.cost, usage.Cost)})
	m.enforce()
}

// advance raises charged to total, and returns by how much.
func advance[N int64 | float64](charged, total *N) *N {
	if total == nil || *total <= *charged {
		return nil
	}
	more := *total - *charged
	*charged = *total
	return &more
}

func (m *productMeter) saw(role llm.Role) {
	m.afterTool = role == llm.RoleToolResult
	m.enforce()
}

func (m *productMeter) enforce() {
	if !m.afterTool || m.stop == nil {
		return
	}
	if cause := m.budget.reached(); cause != nil {
		m.stop(cause)
	}
}
