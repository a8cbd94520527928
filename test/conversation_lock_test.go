package test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/store"
)

// A post locks its room and then the conversation, so a reply must do the same.
func TestAReplyThatWaitsForItsRoomHoldsUpNoPost(t *testing.T) {
	t.Parallel()
	g := newGate()
	org, _ := withModel(t, g.before(recites, always))
	db := org.Server.Kernel.DB
	if !db.IsPostgres() {
		t.Skip("SQLite has one writer, so it cannot deadlock")
	}
	c := newChat(t, org.Admin)
	c.post(org.Admin, "Hello")
	<-g.reached

	require.NoError(t, db.Write(t.Context(), func(ctx context.Context) error {
		if err := db.Lock(ctx, c.room); err != nil {
			return err
		}
		close(g.opened)
		awaited := store.Expr("EXISTS (SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))")
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if waits, err := db.Holds(ctx, awaited); err != nil {
				return err
			} else if waits {
				return db.Exec(ctx, "SELECT 1 FROM actors WHERE kind = 'conversation' FOR UPDATE NOWAIT")
			}
		}
		return context.DeadlineExceeded
	}))
	c.said(org.Admin, 1)
}
