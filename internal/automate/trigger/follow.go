package trigger

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/table"
)

// lateness is how long after its time a schedule's firing counts as missed.
const lateness = 5 * time.Minute

// position is how far a trigger has been followed. Each kind uses one field.
type position struct {
	// Due is a schedule's next time, in milliseconds.
	Due   int64       `json:"due,omitempty"`
	Event int64       `json:"event,omitempty"`
	Table table.Place `json:"table,omitzero"`
}

func (p position) due() time.Time {
	if p.Due <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(p.Due).UTC()
}

// firing is one reason to run.
type firing struct {
	kind string
	// cause is the same each time that the same thing is seen.
	cause   string
	input   json.RawMessage
	sources access.Sources
	// causes are the automations that led to it.
	causes []string
	// missed is set if it is only to be recorded.
	missed *fault.Error
}

type tick struct {
	ScheduledAt time.Time `json:"scheduledAt"`
	Missed      int       `json:"missed"`
}

type happening struct {
	Type    string     `json:"type"`
	Subject string     `json:"subject"`
	At      store.Time `json:"at"`
}

// topic is the events that can move a trigger on. Its type is empty if none can.
func (t Trigger) topic() event.Topic {
	switch {
	case t.Event != nil:
		return event.Topic{Type: t.Event.Type}
	case t.Table != nil:
		return event.Topic{Type: table.RowsChanged, Subject: t.Table.Table}
	}
	return event.Topic{}
}

// present is the position from which only what is still to come will fire.
func (s *Automations) present(ctx context.Context, t Trigger) (p position, err error) {
	switch {
	case t.Schedule != nil:
		times, err := t.Schedule.parse()
		if err != nil {
			return p, err
		}
		p.Due = times.Next(s.DB.Now().Time).UnixMilli()
	case t.Event != nil:
		p.Event, err = s.Events.Head(ctx)
	case t.Table != nil:
		p.Table, err = s.Tables.FeedEnd(ctx, t.Table.Table)
	}
	return p, err
}

// follow reads on from a position with someone's present rights. The position
// that it gives is the same only if there is nothing more to read.
func (s *Automations) follow(ctx context.Context, reader access.Caller, t Trigger, from position) ([]firing, position, error) {
	switch {
	case t.Schedule != nil:
		return t.Schedule.follow(from, s.DB.Now().Time)
	case t.Event != nil:
		return s.followEvents(ctx, reader, *t.Event, from)
	case t.Table != nil:
		return s.followTable(ctx, reader, *t.Table, from)
	}
	return nil, from, nil
}

// follow runs for the latest time that has passed, and records those before it as missed.
func (s Schedule) follow(from position, now time.Time) (fired []firing, _ position, err error) {
	times, err := s.parse()
	if err != nil {
		return nil, from, err
	}
	var last tick
	next, passed := from.due(), 0
	for ; !next.IsZero() && !next.After(now); next = times.Next(next) {
		last, passed = tick{next, passed}, passed+1
	}
	if passed == 0 {
		return nil, from, nil
	}
	runs := s.Missed != "skip" || now.Sub(last.ScheduledAt) <= lateness
	if !runs {
		last.Missed++
	}
	if last.Missed > 0 {
		why := fault.New(fault.Unavailable, "missed %d of its times while the server was down, from %s on", last.Missed, from.due().Format(time.RFC3339))
		fired = append(fired, firing{kind: bySchedule, cause: fmt.Sprint("missed ", from.Due), input: encode(last), missed: why})
	}
	if runs {
		fired = append(fired, firing{kind: bySchedule, cause: fmt.Sprint("time ", last.ScheduledAt.Unix()), input: encode(last)})
	}
	return fired, position{Due: next.UnixMilli()}, nil
}

func (s *Automations) followEvents(ctx context.Context, reader access.Caller, which Event, from position) (fired []firing, _ position, err error) {
	const most = 100
	events, reached, err := s.Events.Find(ctx, reader, which.Type, which.Resource, from.Event, most)
	for _, e := range events {
		f := firing{kind: byEvent, cause: fmt.Sprint("event ", e.Seq), input: encode(happening{e.Type, e.Subject, e.At}), causes: e.Causes.V}
		if e.ResourceID != "" {
			f.sources = access.Sources{e.ResourceID}
		}
		fired = append(fired, f)
	}
	return fired, position{Event: reached}, err
}

func (s *Automations) followTable(ctx context.Context, reader access.Caller, w table.Watch, from position) (fired []firing, _ position, err error) {
	changes, reached, err := s.Tables.Changes(ctx, reader, w, from.Table)
	for _, c := range changes {
		cause := fmt.Sprint("row ", w.Table, " ", c.Place.Write, " ", c.Place.Row)
		fired = append(fired, firing{kind: byTable, cause: cause, input: encode(c), sources: access.Sources{w.Table}, causes: c.Causes})
	}
	return fired, position{Table: reached}, err
}

// goesOn reports whether to read again at once. The log always grows, if only by
// our own events, so there it takes a firing to suggest that more may follow.
func goesOn(from, to position, fired []firing) bool {
	return from.Table != to.Table || (len(fired) > 0 && to.Event != 0)
}
