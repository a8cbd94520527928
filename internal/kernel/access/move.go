package access

import (
	"context"
	"slices"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// LockTree holds the shape of the trees still until the transaction ends.
func (g *Graph) LockTree(ctx context.Context) error { return g.db.Lock(ctx, treeLock) }

// subtree selects a resource's id and those of all below it, in any state.
// Lineage cannot say this, because it ends where inheritance does.
func subtree(id string) store.SQL {
	return store.Expr(`WITH RECURSIVE below (id) AS (
		SELECT id FROM resources WHERE id = ?
		UNION SELECT r.id FROM below JOIN resources r ON r.parent_id = below.id) SELECT id FROM below`, id)
}

// Subtree lists a resource and all that is below it, in any state, whoever asks.
func (g *Graph) Subtree(ctx context.Context, id string) ([]Resource, error) {
	return store.All[Resource](ctx, g.db, "SELECT * FROM resources WHERE id IN (?) ORDER BY id", subtree(id))
}

// Ancestors lists what is above a resource, nearest first, whoever asks.
func (g *Graph) Ancestors(ctx context.Context, id string) ([]Resource, error) {
	return store.All[Resource](ctx, g.db, `WITH RECURSIVE above (id, height) AS (
			SELECT parent_id, 1 FROM resources WHERE id = ?
			UNION ALL SELECT r.parent_id, height + 1 FROM above JOIN resources r ON r.id = above.id)
		SELECT r.* FROM above JOIN resources r ON r.id = above.id ORDER BY height`, id)
}

// CheckMove refuses a parent that would put a resource inside itself.
func (g *Graph) CheckMove(ctx context.Context, id, parent string) error {
	above, err := g.Ancestors(ctx, parent)
	if id == parent || slices.ContainsFunc(above, func(r Resource) bool { return r.ID == id }) {
		return fault.New(fault.InvalidInput, "parent: nothing can be moved into itself, or into what it holds")
	}
	return err
}

// Move puts a resource, with all that is below it, under another parent.
func (g *Graph) Move(ctx context.Context, id, parent string) error {
	return g.db.Write(ctx, func(ctx context.Context) error {
		if err := g.LockTree(ctx); err != nil {
			return err
		}
		if err := g.CheckMove(ctx, id, parent); err != nil {
			return err
		}
		inherits, err := store.Get[bool](ctx, g.db, "UPDATE resources SET parent_id = ? WHERE id = ? RETURNING inherits", parent, id)
		if err != nil || !inherits {
			return err
		}
		if err := g.detach(ctx, id); err != nil {
			return err
		}
		return g.attach(ctx, id)
	})
}

// Shift is a change in one person's or agent's role.
type Shift struct {
	HolderID string
	Before   Role `db:"was"`
	After    Role `db:"becomes"`
}

// Rises reports whether the holder may do more afterwards.
func (s Shift) Rises() bool { return s.After.rank() > s.Before.rank() }

// Shifts lists whose role on a resource would change if it had another parent.
// No role rises below it that does not rise on it.
func (g *Graph) Shifts(ctx context.Context, r Resource, parent string) ([]Shift, error) {
	if !r.Inherits {
		return nil, nil
	}
	return store.All[Shift](ctx, g.db, `SELECT holder_id, max(was) AS was, max(becomes) AS becomes FROM (
			SELECT holder_id, rank AS was, CASE WHEN given_on = resource_id THEN rank ELSE 0 END AS becomes FROM rights WHERE resource_id = ?
			UNION ALL SELECT holder_id, 0, rank FROM rights WHERE resource_id = ?
		) roles GROUP BY holder_id HAVING max(was) <> max(becomes)`, r.ID, parent)
}
