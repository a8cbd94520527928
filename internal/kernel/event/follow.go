package event

import (
	"context"
	"slices"
	"sync"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
)

// News is all that one person may see of a stretch of the log.
type News struct {
	person      string
	after, upTo int64
	events      []Event
}

// For is [Log.Read] without the database. It is not ok for a caller
// who is not simply that person, or who is behind the stretch.
func (n News) For(caller access.Caller, position int64) (events []Event, next int64, ok bool) {
	if caller.Asker.ID != n.person || !caller.ReadsByGrants() || position < n.after {
		return nil, position, false
	}
	events = n.events
	for len(events) > 0 && events[0].Seq <= position {
		events = events[1:]
	}
	return events, max(position, n.upTo), true
}

// Skip moves a position past what neither the person nor their agents may see.
func (n News) Skip(position int64) int64 {
	switch {
	case position < n.after:
		return position
	case len(n.events) > 0:
		return max(position, n.events[0].Seq-1)
	default:
		return max(position, n.upTo)
	}
}

// followers are the open streams of one node. One goroutine reads the log for them
// all, and asks once who may see each event, however many that is.
type followers struct {
	mu       sync.Mutex
	byPerson map[string]map[*follower]bool
	// reached is the last event that has been handed out.
	reached int64
	stop    context.CancelFunc
}

type follower struct {
	// news is what has come since it last looked.
	news  News
	woken chan struct{}
}

// Follow calls look now, then soon after each event that may concern a person, and
// otherwise after each pause, until ctx ends or look fails. If the news
// will not do, as it never does the first time, look must [Log.Read] up to the head.
func (l *Log) Follow(ctx context.Context, person string, pause time.Duration, look func(News) error) error {
	head, err := l.Head(ctx)
	if err != nil {
		return err
	}
	f := l.join(person, head)
	defer l.leave(person, f)
	for news := (News{}); ; news = l.followers.take(f) {
		if err := look(news); err != nil {
			return err
		}
		select {
		case <-f.woken:
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *Log) join(person string, head int64) *follower {
	all := &l.followers
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byPerson) == 0 {
		var ctx context.Context
		ctx, all.stop = context.WithCancel(context.Background())
		all.byPerson, all.reached = map[string]map[*follower]bool{}, head
		go l.Tail(ctx, head, 15*time.Millisecond, l.dispatch)
	}
	if all.byPerson[person] == nil {
		all.byPerson[person] = map[*follower]bool{}
	}
	f := &follower{news: News{person: person, after: all.reached}, woken: make(chan struct{}, 1)}
	all.byPerson[person][f] = true
	return f
}

func (l *Log) leave(person string, f *follower) {
	all := &l.followers
	all.mu.Lock()
	defer all.mu.Unlock()
	if delete(all.byPerson[person], f); len(all.byPerson[person]) == 0 {
		delete(all.byPerson, person)
	}
	if len(all.byPerson) == 0 {
		all.stop()
	}
}

func (all *followers) take(f *follower) News {
	all.mu.Lock()
	defer all.mu.Unlock()
	news := f.news
	news.upTo, f.news = all.reached, News{person: news.person, after: all.reached}
	return news
}

func (l *Log) dispatch(ctx context.Context, after, upTo int64) error {
	for ; after < upTo; after += window {
		end := min(upTo, after+window)
		byPerson, err := l.concerned(ctx, after, end)
		if err != nil {
			return err
		}
		l.followers.handOut(ctx, byPerson, end)
	}
	return nil
}

// concerned sorts some events by the people who may see them. It asks
// after they have happened, so nobody is told of what follows the loss of a role.
func (l *Log) concerned(ctx context.Context, after, upTo int64) (map[string][]Event, error) {
	events, err := store.All[Event](ctx, l.db, "SELECT * FROM events WHERE seq > ? AND seq <= ? ORDER BY seq", after, upTo)
	if err != nil {
		return nil, err
	}
	audiences, byPerson := map[[2]string][]string{}, map[string][]Event{}
	for _, e := range events {
		key := [2]string{e.ResourceID, e.PrincipalID}
		people, known := audiences[key]
		if !known {
			if people, err = store.All[string](ctx, l.db, "?", access.Audience(e.ResourceID, e.PrincipalID)); err != nil {
				return nil, err
			}
			audiences[key] = people
		}
		for _, person := range people {
			byPerson[person] = append(byPerson[person], e)
		}
		// News of a person may be that they have been deactivated, which ends their streams.
		if _, woken := byPerson[e.Subject]; !woken {
			byPerson[e.Subject] = nil
		}
	}
	return byPerson, nil
}

func (all *followers) handOut(ctx context.Context, byPerson map[string][]Event, reached int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if ctx.Err() != nil {
		return // Any that are here now have a dispatcher of their own.
	}
	for person, events := range byPerson {
		// A stretch that failed halfway comes again.
		events = slices.DeleteFunc(events, func(e Event) bool { return e.Seq <= all.reached })
		for f := range all.byPerson[person] {
			if f.news.events = append(f.news.events, events...); len(f.news.events) > mostHeld {
				f.news = News{person: person, after: max(reached, all.reached)}
			}
			select {
			case f.woken <- struct{}{}:
			default:
			}
		}
	}
	all.reached = max(reached, all.reached)
}

// mostHeld is how many events wait for a follower. One that is slower reads the log for itself.
const mostHeld = 100
