package comment

import (
	"context"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/page"
	"atrium/internal/workspace/page/merge"
	"atrium/internal/workspace/remark"
	"atrium/internal/workspace/talk"
	"atrium/internal/workspace/tree"
)

type listing struct {
	Resource string `json:"resource" minLength:"1" maxLength:"200" doc:"The id of a page or file."`
	Open     bool   `json:"open,omitempty" doc:"Leave out the threads that are resolved."`
	action.Paging
}

type comment struct {
	ID        string      `json:"id"`
	Text      string      `json:"text"`
	Author    access.Ref  `json:"author" doc:"Who it was written by, or for. An agent that wrote in its own right is both author and agent."`
	Agent     *access.Ref `json:"agent,omitempty"`
	Via       string      `json:"via,omitempty" doc:"The app or automation that wrote it, in its author's name."`
	Kind      talk.Kind   `json:"kind" enum:"comment,reply,question,failure,stopped,notice"`
	Options   []string    `json:"options,omitempty" doc:"The answers that a question offers."`
	RunID     string      `json:"runId,omitempty"`
	Hidden    bool        `json:"hidden,omitempty" doc:"It rests on something that you cannot read, so what it says and quotes is left out."`
	CreatedAt store.Time  `json:"createdAt"`
	EditedAt  store.Time  `json:"editedAt,omitzero"`
}

type thread struct {
	comment
	Deleted    bool        `json:"deleted,omitempty" doc:"The first comment was deleted, and only its replies remain."`
	Quote      string      `json:"quote,omitempty" doc:"The passage as it was when the thread began."`
	Block      *page.Block `json:"block,omitempty" doc:"On a page, the block that it is about, as that is now."`
	BlockGone  bool        `json:"blockGone,omitempty" doc:"The block that it was about has been deleted."`
	Resolved   bool        `json:"resolved"`
	ResolvedBy *access.Ref `json:"resolvedBy,omitempty"`
	Replies    []comment   `json:"replies"`
}

func (s *Comments) list(ctx context.Context, c *action.Call, in listing) (list action.List[thread], err error) {
	if _, err := s.Access.ResourceOf(ctx, in.Resource, tree.Page, tree.File); err != nil {
		return list, err
	}
	firsts, err := store.All[record](ctx, s.DB, `SELECT * FROM comments c WHERE resource_id = ? AND id = thread_id AND id > ? AND ?
		AND EXISTS (SELECT 1 FROM comments live WHERE live.thread_id = c.id AND NOT live.deleted) ORDER BY id LIMIT ?`,
		in.Resource, in.Cursor, store.When(in.Open, "resolved_by = ''"), in.Fetch())
	if err != nil {
		return list, err
	}
	threads := make([]string, len(firsts))
	for i, first := range firsts {
		threads[i] = first.ID
	}
	anchors, err := s.anchors.Of(ctx, threads)
	if err != nil {
		return list, err
	}
	later, err := store.All[record](ctx, s.DB, "SELECT * FROM comments WHERE thread_id IN (?) AND id <> thread_id AND NOT deleted ORDER BY id", threads)
	if err != nil {
		return list, err
	}
	var sets []access.SetID
	for _, r := range slices.Concat(firsts, later) {
		sets = append(sets, r.Sources)
	}
	visible, err := remark.Read(ctx, s.Access, c, sets)
	if err != nil {
		return list, err
	}
	names, replies := s.Access.Names(ctx), map[string][]comment{}
	for _, r := range later {
		replies[r.ThreadID] = append(replies[r.ThreadID], r.show(names, visible))
	}
	return action.PageOf(in.Paging, firsts, func(r record) string { return r.ID }, func(r record) (thread, error) {
		t := thread{
			comment: r.show(names, visible), Deleted: r.Deleted, Replies: replies[r.ID],
			Resolved: r.ResolvedBy != "", ResolvedBy: names.Optional(r.ResolvedBy),
		}
		if t.Hidden {
			return t, names.Err()
		}
		t.Quote = r.Quote
		if anchor, anchored := anchors[r.ID]; anchored {
			if t.BlockGone = anchor.Place == merge.Gone; !t.BlockGone {
				t.Block = &anchor.Block
			}
		}
		return t, names.Err()
	})
}

func (r record) show(names *access.Names, visible map[access.SetID]bool) comment {
	shown := comment{
		ID: r.ID, Author: names.Ref(r.AuthorID), Agent: names.Optional(r.AgentID), Via: r.Via, Kind: r.Kind, RunID: r.RunID,
		Hidden: !visible[r.Sources], CreatedAt: r.CreatedAt, EditedAt: r.EditedAt,
	}
	if !shown.Hidden {
		shown.Text, shown.Options = r.shown(), r.Options.V
	}
	return shown
}
