package action

import (
	"context"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/approval"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// Decide applies a person's answer to a card. Call it inside a write.
func (p *Pipeline) Decide(ctx context.Context, person access.Caller, id string, approve bool, note string) (approval.Card, error) {
	card, err := p.approvals.Decide(ctx, person, id, approve, note)
	if err != nil {
		return card, err
	}
	e, err := p.Execution(ctx, card.ExecutionID)
	if err != nil {
		return card, err
	}
	if !approve {
		if note != "" {
			note = ": " + note
		}
		return card, p.abandon(ctx, e, fault.New(fault.Forbidden, "%s declined this call%s", person.Asker.Name, note))
	}
	other, err := p.approvals.Awaited(ctx, e.ID)
	if err != nil {
		return card, err
	}
	if other == "" {
		e.Status = Pending
		if err := p.tasks.Wake(ctx, e.actor()); err != nil {
			return card, err
		}
	}
	return card, p.save(ctx, e)
}

func (p *Pipeline) abandon(ctx context.Context, e *Execution, why error) error {
	e.end(nil, why)
	if err := p.approvals.Close(ctx, e.ID); err != nil {
		return err
	}
	return p.save(ctx, e)
}

// expire ends a call whose card nobody decided in time.
func (p *Pipeline) expire(ctx context.Context, e *Execution) error {
	return p.db.Write(ctx, func(ctx context.Context) error {
		if err := p.db.Lock(ctx, e.ID); err != nil {
			return err
		}
		if expired, err := p.approvals.Expired(ctx, e.ID); err != nil || !expired {
			return err
		}
		return p.abandon(ctx, e, fault.New(fault.Cancelled, "nobody approved %s in time, so it was not done", e.Action))
	})
}

// Cancel stops a task and closes its cards, and reports whether it could. An
// outside write that is already on its way is left to finish.
func (p *Pipeline) Cancel(ctx context.Context, e *Execution) (stopped bool, err error) {
	err = p.db.Write(ctx, func(ctx context.Context) error {
		if err := p.db.Lock(ctx, e.ID); err != nil {
			return err
		}
		// The task may have read more since e was loaded, so take the row as it is now.
		var latest Execution
		latest, stopped, err = store.Find[Execution](ctx, p.db, `UPDATE executions SET status = ?
			WHERE id = ? AND (status IN (?, ?) OR (status = ? AND (effect <> ? OR scope <> ''))) RETURNING *`, Cancelled, e.ID, Waiting, Pending, Running, External)
		if err != nil || !stopped {
			return err
		}
		if err := p.tasks.Stop(ctx, e.TaskID); err != nil {
			return err
		}
		return p.abandon(ctx, &latest, fault.New(fault.Cancelled, "the task was cancelled"))
	})
	return stopped, err
}

// CancelRun cancels every unfinished call of a run.
func (p *Pipeline) CancelRun(ctx context.Context, run string) error {
	open, err := store.All[*Execution](ctx, p.db, "SELECT * FROM executions WHERE ? AND finished_at IS NULL", ofRun(run))
	for _, e := range open {
		if _, err := p.Cancel(ctx, e); err != nil {
			return err
		}
	}
	return err
}
