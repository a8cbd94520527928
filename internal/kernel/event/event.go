// Package event is the one append-only log of what happened.
//
// An event names its subject and holds none of its content, so a reader who
// wants more must ask for it through an action, with their present rights.
package event

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
)

// Event is one fact. Those who may read ResourceID may see it, and so may
// PrincipalID or its members.
type Event struct {
	Seq     int64      `json:"seq"`
	Type    string     `json:"type"`
	Subject string     `json:"subject"`
	At      store.Time `json:"at"`

	ResourceID  string               `json:"-"`
	PrincipalID string               `json:"-"`
	ExecutionID string               `json:"-"`
	Causes      store.JSON[[]string] `json:"-"`
}

// On is an event about a resource, for those who may read it.
func On(resource, kind string) Event {
	return Event{Type: kind, Subject: resource, ResourceID: resource}
}

// For is an event for one person or group.
func For(principal, kind, subject string) Event {
	return Event{Type: kind, Subject: subject, PrincipalID: principal}
}

type origin struct {
	execution string
	causes    []string
}

type originKey struct{}

// WithOrigin marks every event published under the returned context with the
// execution that made it, and with the automations that led to that execution.
func WithOrigin(ctx context.Context, execution string, causes []string) context.Context {
	return context.WithValue(ctx, originKey{}, origin{execution, causes})
}

// pollInterval is how soon a reader notices what another process published, if [Log.Relay] has not told it.
const pollInterval = 500 * time.Millisecond

// Log appends and reads events.
type Log struct {
	db *store.DB
	// unsent holds a value while other nodes have yet to be told of something.
	unsent    chan struct{}
	poll      time.Duration
	followers followers

	mu    sync.Mutex
	grown chan struct{}
}

// NewLog returns the log in db.
func NewLog(db *store.DB) *Log {
	return &Log{db: db, unsent: make(chan struct{}, 1), poll: pollInterval, grown: make(chan struct{})}
}

// newest is the number of the newest event, even if none is kept.
const newest = "COALESCE((SELECT MAX(seq) FROM events), (SELECT seq FROM events_pruned))"

// Publish appends an event when the transaction in ctx commits.
func (l *Log) Publish(ctx context.Context, e Event) error {
	from, _ := ctx.Value(originKey{}).(origin)
	// The log stays locked from here to the commit, so numbers follow
	// commit order even on PostgreSQL, and no reader can skip an event.
	return l.db.BeforeCommit(ctx, func(ctx context.Context) error {
		if err := l.db.Lock(ctx, LogName); err != nil {
			return err
		}
		store.AfterCommit(ctx, l.announce)
		return l.db.Insert(ctx, "events", store.Row{
			"seq": store.Expr(newest + " + 1"), "type": e.Type, "subject": e.Subject, "at": l.db.Now(),
			"resource_id": e.ResourceID, "principal_id": e.PrincipalID,
			"execution_id": from.execution, "causes": store.AsJSON(from.causes),
		})
	})
}

// Head is the number of the newest event.
func (l *Log) Head(ctx context.Context) (int64, error) {
	return store.Get[int64](ctx, l.db, "SELECT "+newest)
}

// window is how many events are read at a time.
const window = 1000

// Read returns the next events after a position that the caller may see, and
// the position to go on from. One who is too far behind gets only [Missed].
func (l *Log) Read(ctx context.Context, caller access.Caller, after int64) ([]Event, int64, error) {
	head, err := l.Head(ctx)
	if err != nil || head <= after {
		return nil, min(head, after), err
	}
	upTo := min(head, after+window)
	events, err := store.All[Event](ctx, l.db, "SELECT * FROM events e WHERE seq > ? AND seq <= ? AND (? OR ?) ORDER BY seq",
		after, upTo, caller.Can("e.resource_id", access.Viewer), caller.Among("e.principal_id"))
	if err != nil {
		return nil, after, err
	}
	// Asked last, so that a pass which came in between is noticed too.
	pruned, err := l.pruned(ctx)
	if pruned > after {
		return []Event{{Seq: pruned, Type: Missed, At: l.db.Now()}}, pruned, err
	}
	return events, upTo, err
}

// Until calls check now, and again whenever the log may have grown, until it
// reports that it is done or ctx ends.
func (l *Log) Until(ctx context.Context, check func() (done bool, err error)) error {
	for {
		l.mu.Lock()
		grown := l.grown
		l.mu.Unlock()
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-grown:
		case <-time.After(l.poll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Unknown is the position of a reader that has just started, and does not know what it has missed.
const Unknown = -1

// Tail calls look with each stretch of the log after a position, until ctx ends. It pauses
// in between, so that a burst of events is looked at together. A stretch that fails comes again.
func (l *Log) Tail(ctx context.Context, after int64, pause time.Duration, look func(ctx context.Context, after, upTo int64) error) {
	_ = l.Until(ctx, func() (bool, error) { // It ends only with ctx.
		head, err := l.Head(ctx)
		if err == nil && head <= after {
			return false, nil
		}
		if err == nil {
			err = look(ctx, after, head)
		}
		if err == nil {
			after = head
		} else if ctx.Err() == nil {
			slog.Error("follow the event log", "error", err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		return false, nil
	})
}

// Relay has readers on other nodes woken by what this one publishes, and the other way round, until ctx ends.
func (l *Log) Relay(ctx context.Context) { l.db.Relay(ctx, "atrium_events", l.unsent, l.wake) }

func (l *Log) announce() {
	l.wake()
	select {
	case l.unsent <- struct{}{}:
	default:
	}
}

func (l *Log) wake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.grown)
	l.grown = make(chan struct{})
}
