package event_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/kerneltest"
)

// hearing is what a follower was told, how often it had to look, and how often in the log itself.
type hearing struct {
	subjects     []string
	looks, reads int
}

// follow reads from now until the event about "end". After its first look it waits for the gates.
func follow(t *testing.T, k *kerneltest.Kernel, who access.Authority, gates ...<-chan hearing) <-chan hearing {
	t.Helper()
	position, err := k.Events.Head(t.Context())
	require.NoError(t, err)
	caller, done, started := k.Caller(who), make(chan hearing, 1), make(chan struct{})
	go func() {
		var h hearing
		ended := errors.New("ended")
		err := k.Events.Follow(t.Context(), caller.Asker.ID, time.Hour, func(news event.News) (err error) {
			if h.looks++; h.looks == 1 {
				defer func() {
					close(started)
					for _, gate := range gates {
						<-gate
					}
				}()
			}
			events, next, ok := news.For(caller, position)
			if !ok {
				h.reads++
				events, next, err = k.Events.Read(t.Context(), caller, news.Skip(position))
			}
			position = next
			for _, e := range events {
				if e.Subject == "end" {
					return ended
				}
				h.subjects = append(h.subjects, e.Subject)
			}
			return err
		})
		assert.ErrorIs(t, err, ended)
		done <- h
	}()
	kerneltest.Await(t, started)
	return done
}

func TestAFollowerHearsAllThatIsTheirsAndIsLeftAloneOtherwise(t *testing.T) {
	t.Parallel()
	k := kerneltest.New(t)
	ada, bob := k.Person("Ada", access.Member), k.Person("Bob", access.Member)
	adas, nobodys := k.Space("Ada's", ada), k.Space("Another's", k.Person("Cy", access.Member))
	publish := publisher(t, k)
	// The second time, the reader of the log has stopped and must start again.
	for range 2 {
		adaHeard, bobHeard := follow(t, k, ada), follow(t, k, bob)
		var want []string
		for i := range 60 {
			subject := fmt.Sprint(i)
			switch i % 3 {
			case 0:
				publish(event.Event{Type: "note.added", Subject: subject, ResourceID: nobodys})
				continue
			case 1:
				publish(event.Event{Type: "note.added", Subject: subject, ResourceID: adas})
			case 2:
				publish(event.For(ada.Chain[0], "note.added", subject))
			}
			want = append(want, subject)
		}
		publish(event.For(access.Everyone, "note.added", "end"))
		heard := kerneltest.Await(t, adaHeard)
		assert.Equal(t, want, heard.subjects)
		assert.Equal(t, 1, heard.reads, "only the first look is in the log")
		assert.Equal(t, hearing{looks: 2, reads: 1}, kerneltest.Await(t, bobHeard))
	}
}

func publisher(t *testing.T, k *kerneltest.Kernel) func(event.Event) {
	return func(e event.Event) {
		require.NoError(t, k.DB.Write(t.Context(), func(ctx context.Context) error { return k.Events.Publish(ctx, e) }))
	}
}

func TestANarrowedFollowerHearsOnlyItsPartOfThePersonsNews(t *testing.T) {
	t.Parallel()
	k := kerneltest.New(t)
	ada, publish := k.Person("Ada", access.Member), publisher(t, k)
	inside, outside := k.Space("Inside", ada), k.Space("Outside", ada)
	confined := ada
	confined.Limits = []access.Limits{{Resources: []string{inside}}}
	whole, part := follow(t, k, ada), follow(t, k, confined)

	publish(event.Event{Type: "note.added", Subject: "out", ResourceID: outside})
	publish(event.Event{Type: "note.added", Subject: "in", ResourceID: inside})
	publish(event.For(access.Everyone, "note.added", "end"))
	assert.Equal(t, []string{"out", "in"}, kerneltest.Await(t, whole).subjects)
	assert.Equal(t, []string{"in"}, kerneltest.Await(t, part).subjects)
}

func TestAFollowerThatFallsFarBehindMissesNothing(t *testing.T) {
	t.Parallel()
	k := kerneltest.New(t)
	ada, publish := k.Person("Ada", access.Member), publisher(t, k)
	slow := follow(t, k, ada, follow(t, k, ada))

	var want []string
	for i := range 250 {
		want = append(want, fmt.Sprint(i))
		publish(event.For(ada.Chain[0], "note.added", want[i]))
	}
	publish(event.For(access.Everyone, "note.added", "end"))
	assert.Equal(t, hearing{subjects: want, looks: 2, reads: 2}, kerneltest.Await(t, slow))
}
