package skill

import (
	"cmp"
	"context"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/inbox"
)

// ToDecide is the [inbox.Proposals] of skills and rules.
func (s *Skills) ToDecide(ctx context.Context, c *action.Call) (waiting []inbox.Proposal, _ error) {
	found, err := store.All[proposal](ctx, s.DB, "SELECT * FROM skill_proposals p WHERE status = ? AND ? ORDER BY id DESC", pending, concerns(c.Caller))
	if err != nil {
		return nil, err
	}
	for _, p := range found {
		if decides, err := passes(s.mayChange(ctx, c.Caller, p.scope)); err != nil {
			return nil, err
		} else if decides {
			waiting = append(waiting, inbox.Proposal{ID: p.ID, Excerpt: p.Name + ": " + p.Reason, From: cmp.Or(p.AgentID, p.AskerID), At: p.CreatedAt})
		}
	}
	return waiting, nil
}
