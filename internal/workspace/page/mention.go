package page

import (
	"context"
	"maps"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/inbox"
	"atrium/internal/workspace/tree"
)

// Mentions keeps who is mentioned in each page and comment, so that only a new
// mention reaches their inbox.
type Mentions struct{ *tree.Tree }

// Set records whom a page or comment now mentions, and tells those who are
// mentioned more often than before. The notice says where the text is and who
// wrote it. The caller holds the lock on that text.
func (m Mentions) Set(ctx context.Context, text inbox.Notice, now Mentioned) error {
	type row struct {
		PersonID string
		occurrence
	}
	rows, err := store.All[row](ctx, m.DB, "SELECT person_id, times, excerpt FROM mentions WHERE subject = ?", text.Subject)
	if err != nil {
		return err
	}
	notices, added := inbox.New(m.Kernel), maps.Clone(now)
	for _, was := range rows {
		is := now[was.PersonID]
		if is.Times > was.Times {
			continue
		}
		delete(added, was.PersonID)
		if is == was.occurrence {
			continue
		}
		if is.Times == 0 {
			err = notices.Clear(ctx, text.Subject, was.PersonID)
		} else {
			err = notices.Reword(ctx, text.Subject, is.Excerpt, text.Sources, was.PersonID)
		}
		if err != nil {
			return err
		}
		if err := m.keep(ctx, text.Subject, was.PersonID, is); err != nil {
			return err
		}
	}
	return m.add(ctx, text, added)
}

func (m Mentions) add(ctx context.Context, n inbox.Notice, added Mentioned) error {
	if len(added) == 0 {
		return nil
	}
	found, err := m.Access.Principals(ctx, slices.Collect(maps.Keys(added))...)
	if err != nil {
		return err
	}
	for id, p := range found {
		if p.Kind != access.Person {
			continue
		}
		if err := m.keep(ctx, n.Subject, id, added[id]); err != nil {
			return err
		}
		if id == n.From {
			continue
		}
		n.Person, n.Kind, n.Excerpt = id, inbox.Mention, added[id].Excerpt
		if err := inbox.New(m.Kernel).Add(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

func (m Mentions) keep(ctx context.Context, subject, person string, o occurrence) error {
	if o.Times == 0 {
		return m.DB.Exec(ctx, "DELETE FROM mentions WHERE subject = ? AND person_id = ?", subject, person)
	}
	return m.DB.Exec(ctx, `INSERT INTO mentions (subject, person_id, times, excerpt) VALUES (?, ?, ?, ?)
		ON CONFLICT (subject, person_id) DO UPDATE SET times = excluded.times, excerpt = excluded.excerpt`, subject, person, o.Times, o.Excerpt)
}
