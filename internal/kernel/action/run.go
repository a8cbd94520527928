package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"time"

	"atrium/internal/kernel/budget"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
)

// run calls the action's own code.
func (c *Call) run(ctx context.Context, b bound) (output json.RawMessage, err error) {
	err = safely(func() error {
		out, err := b.run(event.WithOrigin(ctx, c.execution.ID, c.Origin.Causes), c)
		if err != nil {
			return err
		}
		output, err = schema.Marshal(out)
		return err
	})
	return output, err
}

// safely turns a panic into an error, so that a bug fails one call and no more.
func safely(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return work()
}

// timed runs work within a time limit and the caller's budget, and charges
// the budget for the time that it took.
func (p *Pipeline) timed(ctx context.Context, c *Call, limit time.Duration, work func(context.Context) error) error {
	overtime := fault.New(fault.Unavailable, "%s took longer than its limit of %s and was stopped", c.execution.Action, limit)
	if id := c.Origin.BudgetID; id != "" {
		left, err := p.budgets.Left(ctx, id)
		if err != nil {
			return err
		}
		if left.Time < limit {
			limit = left.Time
			overtime = fault.New(fault.BudgetExceeded, "%s was stopped because the goal's working time ran out", c.execution.Action)
		}
	}
	began := time.Now()
	limited, stop := context.WithTimeout(ctx, limit)
	defer stop()
	err := work(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = overtime
	}
	return cmp.Or(err, p.budgets.Settle(ctx, c.Origin.BudgetID, budget.Amount{}, budget.Amount{Time: time.Since(began)}))
}
