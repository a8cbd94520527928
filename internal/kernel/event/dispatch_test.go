package event

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

func TestAStretchThatIsReadInPartIsNotHandedOut(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), storetest.Options(t))
	require.NoError(t, err)
	defer db.Close()
	l := NewLog(db)
	require.NoError(t, db.Write(t.Context(), func(ctx context.Context) error {
		for range 3 {
			require.NoError(t, l.Publish(ctx, For(access.Everyone, "note.added", "")))
		}
		return nil
	}))
	require.NoError(t, db.Exec(t.Context(), "UPDATE events SET causes = 'unreadable' WHERE seq = 2"))

	require.Error(t, l.dispatch(t.Context(), 0, 3))
	assert.Zero(t, l.followers.reached)
}
