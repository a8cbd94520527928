package store_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

var errRefused = errors.New("refused")

// notebook is a database with one table to write in.
type notebook struct{ *store.DB }

func newNotebook(t *testing.T) notebook {
	t.Helper()
	db := storetest.Open(t)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE notes (name TEXT PRIMARY KEY, body TEXT, at BIGINT)"))
	return notebook{db}
}

func (n notebook) add(ctx context.Context, name string) error {
	return n.Insert(ctx, "notes", store.Row{"name": name})
}

func (n notebook) names(t *testing.T) []string {
	t.Helper()
	names, err := store.All[string](t.Context(), n.DB, "SELECT name FROM notes ORDER BY name")
	require.NoError(t, err)
	return names
}

func TestAWriteThatFailsOrPanicsTakesNoOtherWithIt(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	var (
		writers sync.WaitGroup
		want    []string
	)
	for i := range 90 {
		name := fmt.Sprintf("%02d", i)
		write := func(end func(context.Context) error) error {
			return n.Write(t.Context(), func(ctx context.Context) error { return errors.Join(n.add(ctx, name), end(ctx)) })
		}
		switch i % 4 {
		case 0:
			want = append(want, name)
			writers.Go(func() { assert.NoError(t, n.add(t.Context(), name)) })
		case 1:
			writers.Go(func() { assert.ErrorIs(t, write(func(context.Context) error { return errRefused }), errRefused) })
		case 2:
			writers.Go(func() { assert.Error(t, write(func(ctx context.Context) error { return n.add(ctx, name) })) })
		case 3:
			writers.Go(func() { assert.Panics(t, func() { _ = write(func(context.Context) error { panic("bug") }) }) })
		}
	}
	writers.Wait()
	assert.Equal(t, want, n.names(t))
}

func TestAWriteIsVisibleAsSoonAsItReturns(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	var writers sync.WaitGroup
	for i := range 40 {
		writers.Go(func() {
			name := fmt.Sprint(i)
			written := n.add(t.Context(), name)
			_, read := store.Get[string](t.Context(), n.DB, "SELECT name FROM notes WHERE name = ?", name)
			assert.NoError(t, errors.Join(written, read))
		})
	}
	writers.Wait()
}

func TestNestedWritesJoinTheOuterOne(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	err := n.Write(t.Context(), func(ctx context.Context) error {
		require.NoError(t, n.Write(ctx, func(ctx context.Context) error { return n.add(ctx, "inner") }))
		inside, err := store.All[string](ctx, n.DB, "SELECT name FROM notes")
		require.NoError(t, err)
		assert.Equal(t, []string{"inner"}, inside)
		assert.Empty(t, n.names(t), "seen from outside before the commit")
		store.AfterCommit(ctx, func() { t.Error("a hook ran for a write that failed") })
		return errRefused
	})
	require.ErrorIs(t, err, errRefused)
	assert.Empty(t, n.names(t))
}

func TestAFailedAttemptIsTakenBackWithItsHooks(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	var announced []string
	add := func(ctx context.Context, name string) error {
		store.AfterCommit(ctx, func() { announced = append(announced, name) })
		return errors.Join(n.add(ctx, name), n.BeforeCommit(ctx, func(ctx context.Context) error { return n.add(ctx, name+" hook") }))
	}
	require.NoError(t, n.Write(t.Context(), func(ctx context.Context) error {
		// A failed statement would otherwise end the whole transaction on PostgreSQL.
		require.Error(t, n.Attempt(ctx, func(ctx context.Context) error {
			require.NoError(t, n.Attempt(ctx, func(ctx context.Context) error { return add(ctx, "lost") }))
			return n.add(ctx, "lost")
		}))
		return n.Attempt(ctx, func(ctx context.Context) error { return add(ctx, "kept") })
	}))
	assert.Equal(t, []string{"kept", "kept hook"}, n.names(t))
	assert.Equal(t, []string{"kept"}, announced)
}

func TestHooksBeforeTheCommitCanAddMoreOrRefuseIt(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	require.NoError(t, n.BeforeCommit(t.Context(), func(ctx context.Context) error {
		return n.BeforeCommit(ctx, func(ctx context.Context) error { return n.add(ctx, "second hook") })
	}))
	require.ErrorIs(t, n.Write(t.Context(), func(ctx context.Context) error {
		return errors.Join(n.add(ctx, "refused"), n.BeforeCommit(ctx, func(context.Context) error { return errRefused }))
	}), errRefused)
	assert.Equal(t, []string{"second hook"}, n.names(t))
}

func TestCancellingStopsAWriteOnlyBeforeItBegins(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, n.Write(ctx, func(ctx context.Context) error {
		cancel()
		return n.add(ctx, "begun")
	}))
	require.ErrorIs(t, n.add(ctx, "late"), context.Canceled)
	assert.Equal(t, []string{"begun"}, n.names(t))
}

func TestLockMakesReadThenWriteSafe(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	require.Error(t, n.Lock(t.Context(), "count"), "outside a write")
	var writers errgroup.Group
	for range 30 {
		writers.Go(func() error {
			return n.Write(t.Context(), func(ctx context.Context) error {
				if err := n.Lock(ctx, "count"); err != nil {
					return err
				}
				count, err := store.Get[int](ctx, n.DB, "SELECT COUNT(*) FROM notes")
				return errors.Join(err, n.add(ctx, fmt.Sprint(count)))
			})
		})
	}
	require.NoError(t, writers.Wait())
	assert.Len(t, n.names(t), 30)
}

func TestADeadlockedWriteRunsAgain(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	if !n.IsPostgres() {
		t.Skip("SQLite has one writer, so it cannot deadlock")
	}
	var (
		writers errgroup.Group
		holding sync.WaitGroup
	)
	holding.Add(2)
	for first, second := range map[string]string{"a": "b", "b": "a"} {
		meet := sync.OnceFunc(func() { holding.Done(); holding.Wait() })
		writers.Go(func() error {
			return n.Write(t.Context(), func(ctx context.Context) error {
				err := errors.Join(n.add(ctx, first), n.Lock(ctx, first))
				meet()
				return errors.Join(err, n.Lock(ctx, second))
			})
		})
	}
	require.NoError(t, writers.Wait())
	assert.Equal(t, []string{"a", "b"}, n.names(t))
}
