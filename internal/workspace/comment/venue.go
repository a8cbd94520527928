package comment

import (
	"context"
	"maps"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/inbox"
	"atrium/internal/workspace/page"
	"atrium/internal/workspace/remark"
	"atrium/internal/workspace/talk"
)

// address has agents answer a new comment: those that it mentions or, if a person's
// reply mentions nobody, the one that its thread has been talking to.
func (s *Comments) address(ctx context.Context, c *action.Call, r record) error {
	// Work on a request has only its own outputs, and must set no other work off.
	if c.Asker.Kind != access.Person || c.Origin.Release != nil {
		return nil
	}
	mentioned, err := page.FindMentions(r.Text)
	if err != nil {
		return err
	}
	thread, wanted := talk.Thread{Place: r.ResourceID, ID: r.ThreadID}, slices.Collect(maps.Keys(mentioned))
	if len(wanted) == 0 && c.IsPerson() && r.ID != r.ThreadID {
		engaged, err := s.agents.Engaged(ctx, thread)
		if err != nil {
			return err
		}
		wanted = []string{engaged}
	}
	agents, err := s.callable(ctx, c.Asker, wanted, c.AgentID())
	switch {
	case err != nil || len(agents) == 0:
		return err
	case len(agents) > remark.MostCalled:
		return fault.New(fault.TooLarge, "a comment calls on at most %d agents", remark.MostCalled)
	}
	return s.agents.Address(ctx, c, thread, r.remark(), agents)
}

// callable picks the agents, other than the one that speaks, that a person may call on.
func (s *Comments) callable(ctx context.Context, asker access.Principal, wanted []string, speaker string) (agents []string, err error) {
	found, err := s.Access.Principals(ctx, wanted...)
	for _, id := range slices.Sorted(maps.Keys(found)) {
		usable, err := remark.MayUse(ctx, s.Access, asker, found[id])
		if err != nil {
			return nil, err
		}
		if usable && id != speaker {
			agents = append(agents, id)
		}
	}
	return agents, err
}

// remark puts a quoted passage before the text, since the text may mean little without it.
func (r record) remark() talk.Remark {
	said := talk.Remark{ID: r.ID, Author: r.AuthorID, Agent: r.AgentID, Via: r.Via, Run: r.RunID, Text: r.Text, Sources: r.Sources}
	if r.Quote != "" {
		said.Text = "On the passage “" + r.Quote + "”:\n\n" + r.Text
	}
	return said
}

// Remarks implements [talk.Venue].
func (s *Comments) Remarks(ctx context.Context, ids []string) (map[string]talk.Remark, error) {
	byID := make(map[string]talk.Remark, len(ids))
	for some := range slices.Chunk(ids, 1000) {
		records, err := store.All[record](ctx, s.DB, "SELECT * FROM comments WHERE id IN (?) AND NOT deleted", some)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			byID[r.ID] = r.remark()
		}
	}
	return byID, nil
}

// Between implements [talk.Venue]. It leaves out Atrium's own words about how a turn went.
func (s *Comments) Between(ctx context.Context, t talk.Thread, after, before string, most int) (remarks []talk.Remark, err error) {
	records, err := store.All[record](ctx, s.DB, `SELECT * FROM comments WHERE thread_id = ? AND resource_id = ? AND id > ? AND ?
		AND NOT deleted AND kind IN (?, ?, ?) ORDER BY id DESC LIMIT ?`,
		t.ID, t.Place, after, store.When(before != "", "id < ?", before), written, talk.Reply, talk.Question, most)
	for _, r := range slices.Backward(records) {
		remarks = append(remarks, r.remark())
	}
	return remarks, err
}

// Revised implements [talk.Venue].
func (s *Comments) Revised(ctx context.Context, t talk.Thread) (store.Time, error) {
	return store.Get[store.Time](ctx, s.DB, "SELECT MAX(revised_at) FROM comments WHERE thread_id = ?", t.ID)
}

// Say implements [talk.Venue]. It adds nothing to a thread that has been deleted.
func (s *Comments) Say(ctx context.Context, speech talk.Speech) (said talk.Said, err error) {
	_, gone := s.lockThread(ctx, target{speech.Place, speech.ID})
	if gone != nil && !fault.Is(gone, fault.NotFound) {
		return said, gone
	}
	if err := s.dropQuestions(ctx, speech); err != nil {
		return said, err
	}
	asker, allowed, err := remark.MayStillWrite(ctx, s.Access, speech.Asker, speech.Place)
	if err != nil || !allowed || gone != nil {
		return said, err
	}
	r := record{
		ID: ids.New("cmt"), ResourceID: speech.Place, ThreadID: speech.ID, Kind: speech.Kind, AuthorID: asker.ID, RunID: speech.Run,
		Options: store.AsJSON(speech.Options), CreatedAt: store.Now(),
		state: state{Text: store.Text(speech.Text), AgentID: speech.Agent, Sources: speech.Sources},
	}
	if err := s.save(ctx, r); err != nil {
		return said, err
	}
	said.ID = r.ID
	kind, told := map[talk.Kind]inbox.Kind{talk.Question: inbox.Question, talk.Reply: inbox.Reply}[r.Kind]
	if !told {
		return said, nil
	}
	n := r.notice()
	n.Person, n.Kind, n.Excerpt = asker.ID, kind, page.Searchable(r.Text)
	if err := s.inbox.Add(ctx, n); err != nil || r.Kind != talk.Reply {
		return said, err
	}
	mentioned, err := r.mentions()
	if err != nil {
		return said, err
	}
	said.Addressed, err = s.callable(ctx, asker, slices.Collect(maps.Keys(mentioned)), speech.Agent)
	said.Addressed = said.Addressed[:min(len(said.Addressed), remark.MostCalled)]
	return said, err
}

// dropQuestions takes a run's questions out of the inbox, now that it has moved on.
func (s *Comments) dropQuestions(ctx context.Context, speech talk.Speech) error {
	asked, err := store.All[string](ctx, s.DB, "SELECT id FROM comments WHERE thread_id = ? AND run_id = ? AND kind = ?", speech.ID, speech.Run, talk.Question)
	for _, id := range asked {
		if err := s.inbox.Clear(ctx, id); err != nil {
			return err
		}
	}
	return err
}
