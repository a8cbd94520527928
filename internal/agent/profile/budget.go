package profile

import (
	"cmp"
	"math"
	"time"

	"atrium/internal/kernel/budget"
)

// Budget limits one goal, and all that it starts. A limit that is left out
// takes its default.
type Budget struct {
	MaxIterations      int64   `json:"maxIterations,omitempty" minimum:"1" maximum:"1000" doc:"Turns of the model. The default is 40."`
	MaxTokens          int64   `json:"maxTokens,omitempty" minimum:"1" maximum:"1000000000" doc:"The default is 1,000,000."`
	MaxExecutionTimeMs int64   `json:"maxExecutionTimeMs,omitempty" minimum:"1" maximum:"604800000" doc:"Working time, without waits for people. The default is 3 hours."`
	MaxTasks           int64   `json:"maxTasks,omitempty" minimum:"1" maximum:"100000" doc:"Capability calls. The default is 1,000."`
	MaxMoney           float64 `json:"maxMoney,omitempty" minimum:"0.000001" maximum:"100000" doc:"In US dollars. The default is 5. A model with an unknown price is bounded by tokens alone."`
}

// DefaultBudget applies where neither the agent nor the goal sets a limit.
var DefaultBudget = BudgetOf(budget.Default)

// Or fills the limits that b leaves out.
func (b Budget) Or(fallback Budget) Budget {
	return Budget{
		MaxIterations:      cmp.Or(b.MaxIterations, fallback.MaxIterations),
		MaxTokens:          cmp.Or(b.MaxTokens, fallback.MaxTokens),
		MaxExecutionTimeMs: cmp.Or(b.MaxExecutionTimeMs, fallback.MaxExecutionTimeMs),
		MaxTasks:           cmp.Or(b.MaxTasks, fallback.MaxTasks),
		MaxMoney:           cmp.Or(b.MaxMoney, fallback.MaxMoney),
	}
}

// Amount is the budget in the ledger's units.
func (b Budget) Amount() budget.Amount {
	return budget.Amount{
		Iterations: b.MaxIterations, Tokens: b.MaxTokens, Tasks: b.MaxTasks,
		Time: time.Duration(b.MaxExecutionTimeMs) * time.Millisecond, Money: int64(math.Round(b.MaxMoney * 1e6)),
	}
}

// BudgetOf is the reverse of [Budget.Amount].
func BudgetOf(a budget.Amount) Budget {
	return Budget{
		MaxIterations: a.Iterations, MaxTokens: a.Tokens, MaxTasks: a.Tasks,
		MaxExecutionTimeMs: a.Time.Milliseconds(), MaxMoney: budget.Dollars(a.Money),
	}
}
