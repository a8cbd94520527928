package room

import (
	"context"
	"math"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/inbox"
	"atrium/internal/workspace/remark"
	"atrium/internal/workspace/talk"
)

func (e entry) remark(files []access.Ref) talk.Remark {
	r := talk.Remark{ID: e.ID, Author: e.AskerID, Agent: e.AgentID, Via: e.Extras.V.Via, Text: e.Text, Sources: e.Sources, Attached: files, About: e.Extras.V.About}
	if e.Kind != posted {
		r.Run = e.RunID
	}
	return r
}

func (s *Rooms) remarks(ctx context.Context, entries []entry) ([]talk.Remark, error) {
	remarks := make([]talk.Remark, len(entries))
	for i, e := range entries {
		files, err := s.attached(ctx, e)
		if err != nil {
			return nil, err
		}
		remarks[i] = e.remark(files)
	}
	return remarks, nil
}

// Remarks implements [talk.Venue].
func (s *Rooms) Remarks(ctx context.Context, ids []string) (map[string]talk.Remark, error) {
	byID := make(map[string]talk.Remark, len(ids))
	for some := range slices.Chunk(ids, 1000) {
		entries, err := store.All[entry](ctx, s.DB, "SELECT * FROM room_messages WHERE id IN (?) AND NOT deleted", some)
		if err != nil {
			return nil, err
		}
		remarks, err := s.remarks(ctx, entries)
		if err != nil {
			return nil, err
		}
		for _, r := range remarks {
			byID[r.ID] = r
		}
	}
	return byID, nil
}

// Between implements [talk.Venue]. It leaves out Atrium's own words about how a turn went.
func (s *Rooms) Between(ctx context.Context, t talk.Thread, after, before string, most int) ([]talk.Remark, error) {
	seq := func(id string, otherwise int64) store.SQL {
		return store.Expr("COALESCE((SELECT seq FROM room_messages WHERE id = ?), ?)", id, otherwise)
	}
	// With two bounds to search by, SQLite goes through the whole room rather than the thread.
	within := store.Expr("room_id = ? AND seq > ? AND seq + 0 < ? AND NOT deleted AND kind IN (?, ?, ?)",
		t.Place, seq(after, 0), seq(before, math.MaxInt64), posted, talk.Reply, talk.Question)
	entries, err := store.All[entry](ctx, s.DB, "SELECT * FROM room_messages WHERE thread_id = ? AND ? ORDER BY seq DESC LIMIT ?", t.ID, within, most)
	if err == nil && t.ID != "" && len(entries) < most {
		var first []entry
		first, err = store.All[entry](ctx, s.DB, "SELECT * FROM room_messages WHERE id = ? AND ?", t.ID, within)
		entries = append(entries, first...)
	}
	if err != nil {
		return nil, err
	}
	slices.Reverse(entries)
	return s.remarks(ctx, entries)
}

// Revised implements [talk.Venue].
func (s *Rooms) Revised(ctx context.Context, t talk.Thread) (store.Time, error) {
	return store.Get[store.Time](ctx, s.DB, `SELECT MAX(revised_at) FROM (
		SELECT MAX(revised_at) AS revised_at FROM room_messages WHERE room_id = ? AND thread_id = ? AND revised_at IS NOT NULL
		UNION ALL SELECT revised_at FROM room_messages WHERE id = ?) latest`, t.Place, t.ID, t.ID)
}

// Say implements [talk.Venue].
func (s *Rooms) Say(ctx context.Context, speech talk.Speech) (said talk.Said, err error) {
	r, err := s.hold(ctx, speech.Place)
	if err != nil {
		return said, err
	}
	if err := s.dropQuestions(ctx, speech.Run); err != nil {
		return said, err
	}
	asker, allowed, err := remark.MayStillWrite(ctx, s.Access, speech.Asker, r.ID)
	if err != nil || !allowed {
		return said, err
	}
	e := entry{
		ThreadID: speech.ID, Kind: speech.Kind, AskerID: asker.ID, RunID: speech.Run,
		content: content{Text: store.Text(speech.Text), AgentID: speech.Agent, Sources: speech.Sources},
	}
	var n named
	if e.spoken() {
		// A reply that mentions too many is still a reply, and mentions nobody.
		if n, err = s.linked(ctx, e.Text, nil); err != nil && !fault.Is(err, fault.TooLarge) {
			return said, err
		}
	}
	e.Extras.V = extras{Mentions: n.ids(), Options: speech.Options}
	if err := s.append(ctx, &r, &e); err != nil {
		return said, err
	}
	if err := s.tellMentioned(ctx, e, extras{}); err != nil {
		return said, err
	}
	switch {
	case e.Kind == talk.Question:
		return talk.Said{ID: e.ID}, s.inbox.Add(ctx, e.notice(asker.ID, inbox.Question))
	case e.Kind != talk.Reply:
		return talk.Said{ID: e.ID}, nil
	case r.Kind != direct || e.ThreadID != "": // Otherwise the room's unread count says it all.
		if err := s.inbox.Add(ctx, e.notice(asker.ID, inbox.Reply)); err != nil {
			return said, err
		}
	}
	others := slices.DeleteFunc(n.agents, func(agent access.Principal) bool { return agent.ID == speech.Agent })
	addressed, _, err := s.callable(ctx, asker, r.ID, others)
	return talk.Said{ID: e.ID, Addressed: addressed[:min(len(addressed), remark.MostCalled)]}, err
}

// dropQuestions takes a run's questions out of the inbox, now that it has moved on.
func (s *Rooms) dropQuestions(ctx context.Context, run string) error {
	asked, err := store.All[string](ctx, s.DB, "SELECT id FROM room_messages WHERE run_id = ? AND kind = 'question'", run)
	for _, id := range asked {
		if err := s.inbox.Clear(ctx, id); err != nil {
			return err
		}
	}
	return err
}
