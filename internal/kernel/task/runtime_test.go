package task

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

const patience = time.Minute

var clerk = Actor{Kind: "clerk", ID: "clerk_1"}

// node is a runtime whose clerks take their turns with handler.
func node(t *testing.T, db *store.DB, handler Handler) *Runtime {
	t.Helper()
	r, err := New(db)
	require.NoError(t, err)
	r.Handle(clerk.Kind, handler)
	return r
}

func start(t *testing.T, r *Runtime) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- r.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}

func await[T any](t *testing.T, signal <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-signal:
	case <-time.After(patience):
		require.FailNow(t, "the awaited signal never came")
	}
	return value
}

// announcing is a handler that hands over each turn, and holds it until it is
// ended or a value comes on proceed.
func announcing(turns chan<- *Turn, proceed <-chan struct{}) Handler {
	return func(ctx context.Context, turn *Turn) error {
		turns <- turn
		select {
		case <-proceed:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func nothing(context.Context) error { return nil }

func (r *Runtime) idle() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.active) == 0
}

func TestMailTakesEffectOnceAndInOrderAcrossNodes(t *testing.T) {
	t.Parallel()
	const senders, each = 4, 10
	type letter struct{ Sender, Number int }
	var (
		db       = storetest.Open(t)
		received = make(chan letter, 2*senders*each)
		reads    atomic.Int32
	)
	handler := func(ctx context.Context, turn *Turn) error {
		return Receive(ctx, turn, func(ctx context.Context, l letter) error {
			store.AfterCommit(ctx, func() { received <- l })
			switch reads.Add(1) {
			case 5:
				return errors.New("a passing failure, made on purpose")
			case 15:
				panic("made on purpose")
			}
			return nil
		})
	}
	nodes := []*Runtime{node(t, db, handler), node(t, db, handler)}
	stops := []func(){start(t, nodes[0]), start(t, nodes[1])}

	var sending errgroup.Group
	for sender := range senders {
		sending.Go(func() (err error) {
			for number := 0; number < each && err == nil; number++ {
				err = nodes[number%2].Send(t.Context(), clerk, letter{sender, number})
			}
			return err
		})
	}
	require.NoError(t, sending.Wait())
	var next [senders]int
	for range senders * each {
		l := await(t, received)
		require.Equal(t, next[l.Sender], l.Number)
		next[l.Sender]++
	}
	stops[0]()
	stops[1]()
	assert.Empty(t, received)
	unread, err := store.Get[int](t.Context(), db, "SELECT COUNT(*) FROM mailbox")
	require.NoError(t, err)
	assert.Zero(t, unread)
}

func TestAWakeDuringATurnBringsAnotherAndThenTheActorRests(t *testing.T) {
	t.Parallel()
	db, turns, proceed := storetest.Open(t), make(chan *Turn, 10), make(chan struct{})
	r := node(t, db, announcing(turns, proceed))
	start(t, r)
	require.NoError(t, r.Wake(t.Context(), clerk))
	await(t, turns)

	// From a process that runs no tasks, so that no signal in memory can help.
	require.NoError(t, node(t, db, nil).Wake(t.Context(), clerk))
	close(proceed)
	await(t, turns)

	require.Eventually(t, r.idle, patience, time.Millisecond, "an idle actor holds no goroutine")
	turn, err := r.claim(t.Context(), clerk.ID)
	require.NoError(t, err)
	assert.Nil(t, turn, "there is nothing left to do")
	assert.Empty(t, turns)
}

func TestAWakeThatIsRolledBackLeavesNothing(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	r := node(t, db, nil)
	require.ErrorIs(t, db.Write(t.Context(), func(ctx context.Context) error {
		require.NoError(t, r.Send(ctx, clerk, "hello"))
		return assert.AnError
	}), assert.AnError)
	for _, table := range []string{"actors", "mailbox", "river_job"} {
		rows, err := store.Get[int](t.Context(), db, "SELECT COUNT(*) FROM "+table)
		require.NoError(t, err)
		assert.Zero(t, rows, table)
	}
}

func TestAStalledNodeLosesItsActorAndCanWriteNoMore(t *testing.T) {
	t.Parallel()
	db, turns := storetest.Open(t), make(chan *Turn, 10)
	stalled, rival := node(t, db, nil), node(t, db, announcing(turns, nil))
	stalled.node = "nod_stalled"
	require.NoError(t, stalled.Wake(t.Context(), clerk))
	old, err := stalled.claim(t.Context(), clerk.ID)
	require.NoError(t, err)
	// With no job left, only the sweeper can find the actor.
	require.NoError(t, db.Exec(t.Context(), "DELETE FROM river_job"))

	require.NoError(t, db.Exec(t.Context(), "UPDATE nodes SET lease_until = ?", store.In(time.Hour)))
	early, err := rival.claim(t.Context(), clerk.ID)
	require.NoError(t, err)
	require.Nil(t, early, "taken while its lease was good")
	require.NoError(t, old.Write(t.Context(), nothing))

	require.NoError(t, db.Exec(t.Context(), "UPDATE nodes SET lease_until = ?", store.In(-time.Second)))
	start(t, rival)
	taken := await(t, turns)
	require.ErrorIs(t, old.Write(t.Context(), nothing), ErrFenced)
	_, err = stalled.release(t.Context(), old)
	require.NoError(t, err)
	holder, err := store.Get[string](t.Context(), db, "SELECT node_id FROM actors")
	require.NoError(t, err)
	assert.Equal(t, rival.node, holder)
	require.NoError(t, taken.Write(t.Context(), nothing))
}

func TestALongTurnKeepsItsLease(t *testing.T) {
	t.Parallel()
	db, turns := storetest.Open(t), make(chan *Turn, 10)
	r := node(t, db, announcing(turns, nil))
	start(t, r)
	require.NoError(t, r.Wake(t.Context(), clerk))
	await(t, turns)
	first, err := store.Get[store.Time](t.Context(), db, "SELECT lease_until FROM nodes")
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		renewed, err := db.Holds(t.Context(), store.Expr("EXISTS (SELECT 1 FROM nodes WHERE lease_until > ?)", first))
		return err == nil && renewed
	}, patience, 50*time.Millisecond)
}

func TestStopEndsATurnOnAnotherNode(t *testing.T) {
	t.Parallel()
	db, turns := storetest.Open(t), make(chan *Turn, 10)
	r := node(t, db, announcing(turns, nil))
	start(t, r)
	require.NoError(t, r.Wake(t.Context(), clerk))
	turn := await(t, turns)

	require.NoError(t, node(t, db, nil).Stop(t.Context(), clerk.ID))
	require.ErrorIs(t, turn.Write(t.Context(), nothing), ErrFenced)
	require.Eventually(t, r.idle, patience, time.Millisecond)
	assert.Empty(t, turns)
}

func TestATurnCutShortByAShutdownIsTakenAgain(t *testing.T) {
	t.Parallel()
	db, turns := storetest.Open(t), make(chan *Turn, 10)
	r := node(t, db, announcing(turns, nil))
	require.NoError(t, r.Wake(t.Context(), clerk))
	stop := start(t, r)
	first := await(t, turns)
	stop()
	require.NoError(t, db.Exec(t.Context(), "DELETE FROM river_job"))

	start(t, r)
	assert.Greater(t, await(t, turns).Fence, first.Fence)
}

func TestATasksLogKeepsItsNewestLines(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	r := node(t, db, nil)
	r.node = "nod_1"
	id, err := r.Create(t.Context())
	require.NoError(t, err)
	require.NoError(t, r.Wake(t.Context(), Actor{clerk.Kind, id}))
	turn, err := r.claim(t.Context(), id)
	require.NoError(t, err)

	require.NoError(t, turn.Log(t.Context(), "oldest"))
	require.NoError(t, db.Insert(t.Context(), "task_logs", store.Row{"task_id": id, "seq": maxLogLines, "at": store.Now(), "message": "recent"}))
	require.NoError(t, turn.Log(t.Context(), "new\x00"))
	lines, err := r.Logs(t.Context(), id)
	require.NoError(t, err)
	require.Len(t, lines, 2)
	assert.Equal(t, []string{"recent", "new\uFFFD"}, []string{lines[0].Message, lines[1].Message})
}
