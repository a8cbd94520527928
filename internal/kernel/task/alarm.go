package task

import (
	"context"
	"time"

	"atrium/internal/kernel/store"
)

// WakeAt sets the actor's one alarm, by the clock of [store.DB.Now]. The zero
// time clears it. Until it rings, it is only a row.
func (r *Runtime) WakeAt(ctx context.Context, actor Actor, at time.Time) error {
	return r.db.Exec(ctx, `INSERT INTO actors (id, kind, due, alarm) VALUES (?, ?, FALSE, ?)
		ON CONFLICT (id) DO UPDATE SET alarm = excluded.alarm`, actor.ID, actor.Kind, store.Time{Time: at})
}

// ring makes due the actors whose time has come.
func (r *Runtime) ring(ctx context.Context) error {
	now := r.db.Now()
	ringing, err := r.db.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM actors WHERE alarm <= ?)", now))
	if err != nil || !ringing {
		return err
	}
	return r.db.Exec(ctx, "UPDATE actors SET due = TRUE, alarm = NULL WHERE alarm <= ?", now)
}
