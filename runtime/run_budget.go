package runtime

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
)

// costSlack keeps a sum that equals the limit, but for rounding, from allowing one more call.
const costSlack = 1 - 1e-9

// budget is shared by a run's children, or by a prompt and all that it delegates. Nil is no limit.
type budget struct {
	tokens limit[int64]
	cost   limit[float64]

	mu    sync.Mutex // guards spent
	spent protocol.Usage
}

// limit has a nil most when there is none. setting names where it came from.
type limit[N int64 | float64] struct {
	most    *N
	setting string
}

func lowerLimit[N int64 | float64](field string, asked, standing *N) limit[N] {
	if standing != nil && (asked == nil || *standing <= *asked) {
		return limit[N]{standing, "the profile's budget." + field}
	}
	return limit[N]{asked, "budget." + field}
}

// openBudget gives the scope its budget, unless it has that of the prompt which delegates.
func (s *scope) openBudget(asked protocol.Budget) error {
	const hint = "give a number above 0, or leave it out for no limit"
	switch {
	case asked.Tokens != nil && *asked.Tokens <= 0:
		return invalid("budget.tokens cannot be %d", *asked.Tokens).WithHint(hint)
	case asked.Cost != nil && *asked.Cost <= 0:
		return invalid("budget.cost cannot be %g", *asked.Cost).WithHint(hint)
	}
	if standing := s.profile.Budget; s.spending == nil && (asked != protocol.Budget{} || standing != protocol.Budget{}) {
		s.spending = &budget{tokens: lowerLimit("tokens", asked.Tokens, standing.Tokens), cost: lowerLimit("cost", asked.Cost, standing.Cost)}
	}
	return nil
}

// checkPrices refuses an item whose spending a cost limit would not see.
func (b *budget) checkPrices(it *item) error {
	if b == nil || b.cost.most == nil {
		return nil
	}
	if it.instance != nil {
		if it.instance.Product == protocol.ProductClaudeCode {
			return nil
		}
		return protocol.Errorf(protocol.CodePricesMissing, "%s cannot be enforced: provider %s reports no cost", b.cost.setting, protocol.Quote(it.agent.Name)).
			WithHint("limit budget.tokens instead")
	}
	unpriced := func(role string, model profile.Model) error {
		return protocol.Errorf(protocol.CodePricesMissing, "%s cannot be enforced: the %s %s has no prices", b.cost.setting, role, model).
			WithHint("give it cost: {input, output} in the profile (0 for a free model), or limit budget.tokens instead")
	}
	if it.model.Cost == nil {
		return unpriced("model", it.model)
	}
	for _, next := range it.fallbacks {
		if next.model.Cost == nil {
			return unpriced("fallback model", next.model)
		}
	}
	return nil
}

func (b *budget) charge(usage protocol.Usage) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = b.spent.Add(usage)
}

// reached is nil while another model call may start.
func (b *budget) reached() *protocol.Error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	spent := b.spent
	b.mu.Unlock()
	var setting, figures string
	switch {
	case b.tokens.most != nil && spent.TotalTokens != nil && *spent.TotalTokens >= *b.tokens.most:
		setting, figures = b.tokens.setting, fmt.Sprintf("%d of %d tokens", *spent.TotalTokens, *b.tokens.most)
	case b.cost.most != nil && spent.Cost != nil && *spent.Cost >= *b.cost.most*costSlack:
		setting, figures = b.cost.setting, fmt.Sprintf("a cost of %.6g of %.6g", *spent.Cost, *b.cost.most)
	default:
		return nil
	}
	return protocol.Errorf(protocol.CodeBudgetLimit, "the budget is spent: %s", figures).WithHint("raise %s, or ask for less", setting)
}

// overBudget returns err when a budget is its cause, and otherwise nil.
func overBudget(err error) *protocol.Error {
	if fault, ok := errors.AsType[*protocol.Error](err); ok && fault.Code == protocol.CodeBudgetLimit {
		return fault
	}
	return nil
}

// cutByBudget says whether an item was skipped or truncated for the budget's sake.
func cutByBudget(result protocol.ItemResult) bool {
	return result.Error != nil && result.Error.Code == protocol.CodeBudgetLimit
}

// itemMeter charges one item's model calls to a budget, on the item's goroutine.
type itemMeter struct {
	budget *budget
	item   *item
}

func (m itemMeter) Admit() error {
	if cause := m.budget.reached(); cause != nil {
		return cause
	}
	return nil
}

func (m itemMeter) Charge(usage protocol.Usage, estimated bool) {
	m.budget.charge(usage)
	isWarning := func(d protocol.Diagnostic) bool { return d.Code == protocol.CodeUsageEstimated }
	if estimated && !slices.ContainsFunc(m.item.diagnostics, isWarning) {
		m.item.diagnostics = append(m.item.diagnostics, protocol.Diagnostic{
			Severity: protocol.SeverityWarning, Code: protocol.CodeUsageEstimated,
			Message: fmt.Sprintf("a call to %s reported no usage, so the budget was charged an estimate", m.item.model),
			Hint:    "the estimate is one token for four bytes, and is not part of usage",
		})
	}
}
