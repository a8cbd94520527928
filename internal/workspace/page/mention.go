package page

import (
	"context"
	"maps"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/tree"
)

// Mentions keeps who is mentioned in each page and comment. A mention gives no
// right: it shows only while its person can read where it was made.
type Mentions struct{ *tree.Tree }

type mention struct {
	ID       string      `json:"id"`
	Resource access.Ref  `json:"resource"`
	Kind     string      `json:"kind" enum:"page,file" doc:"What the resource is."`
	Comment  string      `json:"comment,omitempty" db:"comment_id" doc:"The comment that it is in, if it is in one."`
	Excerpt  string      `json:"excerpt"`
	Author   access.Ref  `json:"author" doc:"Who it was written by, or for."`
	Agent    *access.Ref `json:"agent,omitempty"`
	At       store.Time  `json:"at"`
}

func (m Mentions) actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[action.Paging, action.List[mention]]{
			ID: "mention.list", Name: "See where you were mentioned", Keywords: "inbox notifications tagged 提及 提到 通知 艾特",
			Description: "List the pages and comments that @mention you, newest first.",
			Effect:      action.Read, Level: action.Business, Who: action.Anyone,
			Run: m.list,
		}),
	}
}

// Set records whom a page, or one comment on a resource, now mentions, and
// tells those who are mentioned more often than before. The caller holds the
// lock on that text.
func (m Mentions) Set(ctx context.Context, c *action.Call, resource, comment string, now Mentioned) error {
	text := store.Expr("resource_id = ? AND comment_id = ?", resource, comment)
	type row struct {
		PersonID string
		occurrence
	}
	rows, err := store.All[row](ctx, m.DB, "SELECT person_id, times, excerpt FROM mentions WHERE ?", text)
	if err != nil {
		return err
	}
	added := maps.Clone(now)
	for _, was := range rows {
		is := now[was.PersonID]
		switch {
		case is.Times == 0 || is.Times > was.Times:
			err = m.DB.Exec(ctx, "DELETE FROM mentions WHERE ? AND person_id = ?", text, was.PersonID)
		case is != was.occurrence:
			err = m.DB.Exec(ctx, "UPDATE mentions SET times = ?, excerpt = ? WHERE ? AND person_id = ?", is.Times, is.Excerpt, text, was.PersonID)
		}
		if err != nil {
			return err
		}
		if is.Times <= was.Times {
			delete(added, was.PersonID)
		}
	}
	return m.add(ctx, c, resource, comment, added)
}

func (m Mentions) add(ctx context.Context, c *action.Call, resource, comment string, added Mentioned) error {
	if len(added) == 0 {
		return nil
	}
	people, err := m.Access.Principals(ctx, slices.Collect(maps.Keys(added))...)
	if err != nil {
		return err
	}
	for id, person := range people {
		err := m.DB.Insert(ctx, "mentions", store.Row{
			"id": ids.New("men"), "resource_id": resource, "comment_id": comment, "person_id": id,
			"times": added[id].Times, "excerpt": added[id].Excerpt, "asker_id": c.Asker.ID, "agent_id": c.AgentID(), "at": store.Now(),
		})
		if err != nil {
			return err
		}
		if id == c.Asker.ID && c.AgentID() == "" {
			continue
		}
		err = m.Access.Require(ctx, access.Caller{Authority: access.As(id), Asker: person}, resource, access.Viewer)
		if err == nil {
			err = m.Events.Publish(ctx, event.For(id, "mention.created", resource))
		}
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	return nil
}

func (m Mentions) list(ctx context.Context, c *action.Call, in action.Paging) (action.List[mention], error) {
	type row struct {
		mention
		ResourceID, AskerID, AgentID string
	}
	rows, err := store.All[row](ctx, m.DB, `SELECT id, resource_id, comment_id, excerpt, asker_id, agent_id, at FROM mentions m
		WHERE ? ORDER BY id DESC LIMIT ?`, store.And(
		store.Expr("person_id = ?", c.Asker.ID),
		store.Expr("asker_id <> person_id OR agent_id <> ''"),
		store.When(in.Cursor != "", "id < ?", in.Cursor),
		c.CanOpen("m.resource_id"),
	), in.Fetch())
	if err != nil {
		return action.List[mention]{}, err
	}
	names := m.Access.Names(ctx)
	return action.PageOf(in, rows, func(r row) string { return r.ID }, func(r row) (mention, error) {
		place, err := m.Access.Resource(ctx, r.ResourceID)
		if err != nil {
			return mention{}, err
		}
		c.Read(place.ID)
		r.Resource, r.Kind = access.Ref{ID: place.ID, Name: place.Title}, place.Kind
		r.Author, r.Agent = names.Ref(r.AskerID), names.Optional(r.AgentID)
		return r.mention, names.Err()
	})
}
