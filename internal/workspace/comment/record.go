package comment

import (
	"context"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/page"
)

// commentChanged is both the event and the kind of journal entry.
const commentChanged = "comment.changed"

// record is a stored comment.
type record struct {
	ID, ResourceID, ThreadID, Quote, AuthorID string
	CreatedAt                                 store.Time
	state
}

// state is the part of a comment that can change.
type state struct {
	Text, AgentID string
	EditedAt      store.Time
	// ResolvedBy is set only on a thread's first comment.
	ResolvedBy string
	Deleted    bool
}

// Any reports whether a resource has comments.
func Any(ctx context.Context, db *store.DB, resource string) (bool, error) {
	return db.Holds(ctx, store.Expr("EXISTS (SELECT 1 FROM comments WHERE resource_id = ? AND NOT deleted)", resource))
}

// lock reads a comment, deleted or not, and holds all those on its resource still.
func (s comments) lock(ctx context.Context, t target) (record, error) {
	if err := s.DB.Lock(ctx, t.Resource); err != nil {
		return record{}, err
	}
	r, found, err := store.Find[record](ctx, s.DB, "SELECT * FROM comments WHERE id = ? AND resource_id = ?", t.ID, t.Resource)
	if err == nil && !found {
		err = t.missing()
	}
	return r, err
}

func (s comments) lockLive(ctx context.Context, t target) (record, error) {
	r, err := s.lock(ctx, t)
	if r.Deleted {
		return r, t.missing()
	}
	return r, err
}

// lockThread reads the first comment of the thread that a comment is in.
func (s comments) lockThread(ctx context.Context, t target) (record, error) {
	r, err := s.lock(ctx, t)
	if err != nil {
		return r, err
	}
	if size, err := s.sizeOf(ctx, r.ThreadID); err != nil {
		return r, err
	} else if size == 0 {
		return r, t.missing()
	}
	return s.lock(ctx, target{t.Resource, r.ThreadID})
}

func (t target) missing() error {
	return fault.New(fault.NotFound, "there is no comment %q on %s", t.ID, t.Resource)
}

func (s comments) sizeOf(ctx context.Context, thread string) (int, error) {
	return store.Get[int](ctx, s.DB, "SELECT COUNT(*) FROM comments WHERE thread_id = ? AND NOT deleted", thread)
}

// change gives a comment a new state and journals that, unless it is the same.
func (s comments) change(ctx context.Context, c *action.Call, r record, next state) error {
	before := r.state
	if next == before {
		return nil
	}
	r.state = next
	if err := s.save(ctx, c, r); err != nil {
		return err
	}
	return c.Journal(ctx, commentChanged, r.ResourceID, change{r.ID, &before, next})
}

// save stores a comment, and brings all that derives from it up to date.
func (s comments) save(ctx context.Context, c *action.Call, r record) error {
	err := s.DB.Exec(ctx, `INSERT INTO comments (id, resource_id, thread_id, quote, author_id, created_at, text, agent_id, edited_at, resolved_by, deleted)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET text = excluded.text, agent_id = excluded.agent_id, edited_at = excluded.edited_at,
			resolved_by = excluded.resolved_by, deleted = excluded.deleted`,
		r.ID, r.ResourceID, r.ThreadID, r.Quote, r.AuthorID, r.CreatedAt, r.Text, r.AgentID, r.EditedAt, r.ResolvedBy, r.Deleted)
	if err != nil {
		return err
	}
	size, err := s.sizeOf(ctx, r.ThreadID)
	if err != nil {
		return err
	}
	if err := s.anchors.SetInUse(ctx, r.ThreadID, size > 0); err != nil {
		return err
	}
	mentioned, err := page.FindMentions(r.shown())
	if err != nil {
		return err
	}
	if err := s.mentions.Set(ctx, c, r.ResourceID, r.ID, mentioned); err != nil {
		return err
	}
	if err := s.Index.Put(ctx, r.ResourceID, r.ID, page.Searchable(r.shown())); err != nil {
		return err
	}
	return s.Events.Publish(ctx, event.On(r.ResourceID, commentChanged))
}

// shown is the text that readers get.
func (s state) shown() string {
	if s.Deleted {
		return ""
	}
	return s.Text
}
