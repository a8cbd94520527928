package comment

import (
	"context"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// change is a journal entry. Before is nil for a new comment.
type change struct {
	ID     string
	Before *state
	After  state
}

// revert takes back only the part of the comment that the change touched.
func (s *Comments) revert(ctx context.Context, c *action.Call, resource string, done change) error {
	if err := s.Access.Require(ctx, c.Caller, resource, access.Commenter); err != nil {
		return err
	}
	r, err := s.lock(ctx, target{resource, done.ID})
	if err != nil {
		return err
	}
	switch before := done.Before; {
	case before == nil:
		err = s.mayTakeBack(ctx, c, r, done.After)
		r.Deleted = true
	case before.Deleted != done.After.Deleted:
		err = s.mayDelete(ctx, c, r)
		r.Deleted = false
	case before.ResolvedBy != done.After.ResolvedBy:
		if r.ResolvedBy != done.After.ResolvedBy && r.ResolvedBy != before.ResolvedBy {
			return fault.New(fault.Conflict, "someone else has resolved the thread since")
		}
		r.ResolvedBy = before.ResolvedBy
	case r.Text != done.After.Text:
		return errEdited()
	default:
		if !r.writtenBy(c) && !r.requestedBy(c) {
			return fault.New(fault.Forbidden, "only its author may edit a comment")
		}
		r.Text, r.AgentID, r.Via, r.Sources, r.EditedAt = before.Text, before.AgentID, before.Via, before.Sources, before.EditedAt
	}
	if err != nil {
		return err
	}
	return s.save(ctx, r)
}

func errEdited() error { return fault.New(fault.Conflict, "the comment has been edited since") }

func (s *Comments) mayTakeBack(ctx context.Context, c *action.Call, r record, made state) error {
	if r.Deleted {
		return nil
	}
	if r.Text != made.Text {
		return errEdited()
	}
	answered, err := s.DB.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM comments WHERE thread_id = ? AND id > ? AND kind = ? AND NOT deleted)",
		r.ThreadID, r.ID, written))
	if err != nil {
		return err
	}
	if answered {
		return fault.New(fault.Conflict, "the comment has been answered since")
	}
	return s.mayDelete(ctx, c, r)
}
