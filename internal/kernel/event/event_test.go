package event_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
)

func TestNoReaderSkipsAnEventUnderConcurrentCommits(t *testing.T) {
	t.Parallel()
	options := storetest.Options(t)
	nodes := []*kerneltest.Kernel{kerneltest.Open(t, options), kerneltest.Open(t, options)}
	k := nodes[0]
	ada := k.Caller(k.Person("Ada", access.Member))
	ctx, stop := context.WithTimeout(t.Context(), kerneltest.Patience)
	defer stop()

	var (
		writers errgroup.Group
		want    []string
	)
	for i := range 120 {
		node, subject, abandoned := nodes[i%2], fmt.Sprint(i), i%3 == 0
		if !abandoned {
			want = append(want, subject)
		}
		writers.Go(func() error {
			err := node.DB.Write(ctx, func(ctx context.Context) error {
				if err := node.Events.Publish(ctx, event.For(access.Everyone, "note.added", subject)); err != nil || !abandoned {
					return err
				}
				return node.DB.BeforeCommit(ctx, func(context.Context) error { return assert.AnError })
			})
			if errors.Is(err, assert.AnError) {
				return nil
			}
			return err
		})
	}
	var (
		seen     []string
		position int64
	)
	require.NoError(t, k.Events.Until(ctx, func() (bool, error) {
		events, next, err := k.Events.Read(ctx, ada, position)
		for _, e := range events {
			seen = append(seen, e.Subject)
			require.EqualValues(t, len(seen), e.Seq, "numbers follow the order of commits, with no gaps")
		}
		position = next
		return len(seen) == len(want), err
	}))
	require.NoError(t, writers.Wait())
	assert.ElementsMatch(t, want, seen)
}

func TestReadersSeeOnlyWhatTheyMayNow(t *testing.T) {
	t.Parallel()
	k := kerneltest.Open(t, storetest.Options(t))
	ada, bob, guest := k.Person("Ada", access.Admin), k.Person("Bob", access.Member), k.Person("Gus", access.Guest)
	space := k.Space("Plans", bob)
	for _, e := range []event.Event{
		event.On(space, "of the space"), event.For(bob.Chain[0], "for Bob", ""),
		event.For(access.Admins, "for admins", ""), event.For(access.Everyone, "for all", ""),
	} {
		require.NoError(t, k.Events.Publish(t.Context(), e))
	}
	seenBy := func(who access.Authority) (types []string) {
		events, next, err := k.Events.Read(t.Context(), k.Caller(who), 0)
		require.NoError(t, err)
		assert.EqualValues(t, 4, next, "hidden events are passed too")
		for _, e := range events {
			types = append(types, e.Type)
		}
		return types
	}
	assert.Equal(t, []string{"for admins", "for all"}, seenBy(ada))
	assert.Equal(t, []string{"of the space", "for Bob", "for all"}, seenBy(bob))
	assert.Empty(t, seenBy(guest))

	k.Grant(space, guest.Chain[0], access.Viewer)
	assert.Equal(t, []string{"of the space"}, seenBy(guest))
	k.Grant(space, guest.Chain[0], access.NoRole)
	assert.Empty(t, seenBy(guest))
}

func TestAnEventCarriesItsCauses(t *testing.T) {
	t.Parallel()
	k := kerneltest.Open(t, storetest.Options(t))
	ctx := event.WithOrigin(t.Context(), "exe_1", []string{"aut_a", "aut_b"})
	require.NoError(t, k.Events.Publish(ctx, event.For(access.Everyone, "note.added", "")))

	events, _, err := k.Events.Read(t.Context(), k.Caller(k.Person("Ada", access.Member)), 0)
	require.NoError(t, err)
	require.Len(t, events, 1)
	assert.Equal(t, "exe_1", events[0].ExecutionID)
	assert.Equal(t, []string{"aut_a", "aut_b"}, events[0].Causes.V)
}
