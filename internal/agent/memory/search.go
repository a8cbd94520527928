package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"atrium/internal/agent/memory/index"
	"atrium/internal/agent/memory/when"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
)

// Query is a search of memory.
type Query struct {
	Text string
	// Room, if set, keeps to what everyone there may know, and favours what is from there.
	Room string
	// AsOf, if set, leaves out what is dated later. Text may name a time too.
	AsOf  store.Time
	Kinds []Kind
	// Limit is 10 by default.
	Limit int

	// opening leaves out requests to agents, and asks no model for a meaning.
	opening bool
}

// among is the condition that the item with the alias i may be found.
func (q Query) among() store.SQL { return store.When(q.opening, "NOT i.request") }

const defaultLimit = 10

// match is an item that a search found.
type match struct {
	Item
	index.Hit
}

// Search gives the items that a caller can see and that best answer a query, best first.
// Call it outside any transaction.
func (m *Memory) Search(ctx context.Context, c access.Caller, q Query) ([]Item, error) {
	// A file that was saved a moment ago may still be being read.
	if err := m.text.AwaitTexts(ctx); err != nil {
		return nil, err
	}
	found, err := m.search(ctx, c, q)
	items := make([]Item, len(found))
	for i, match := range found {
		items[i] = match.Item
	}
	return items, err
}

// viewers are all whose view an answer must fit: the caller, with each audience.
type viewers []access.Caller

func viewersOf(c access.Caller, room string) viewers {
	there := c
	there.Authority.Audience = room
	switch {
	case room == "" || room == c.Authority.Audience:
		return viewers{c}
	case c.Authority.Audience == "":
		return viewers{there}
	default:
		return viewers{c, there}
	}
}

func (all viewers) see(alias string) store.SQL {
	condition := visible(all[0], alias)
	for _, c := range all[1:] {
		condition = store.And(condition, visible(c, alias))
	}
	return condition
}

// gate lets the index rank only among what the viewers can see.
func (m *Memory) gate(ctx context.Context, all viewers) index.Gate {
	return index.Gate{
		Admit: func(sets []access.SetID) (_ []access.SetID, err error) {
			for _, c := range all {
				if sets, err = m.Access.Recallable(ctx, c, sets); err != nil {
					return nil, err
				}
			}
			return sets, nil
		},
		Survey: func() (access.Survey, error) {
			found, err := m.Access.Survey(ctx, all[0])
			if len(all) > 1 { // What is open to one audience may not be to the other.
				found = access.Survey{Unsure: append(found.Open, found.Unsure...)}
			}
			return found, err
		},
	}
}

func (m *Memory) search(ctx context.Context, c access.Caller, q Query) ([]match, error) {
	x, err := m.current(ctx, q.among())
	if err != nil {
		return nil, err
	}
	limit, all := cmp.Or(q.Limit, defaultLimit), viewersOf(c, q.Room)
	// Some more than are wanted, since those that have been superseded give way.
	asked := index.Question{Place: cmp.Or(q.Room, c.Authority.Audience), Until: q.AsOf.Time, Limit: 2 * limit}
	asked.Period, asked.TimeWords, asked.Text = when.Find(q.Text, m.DB.Now().Time)
	for _, kind := range q.Kinds {
		asked.Kinds = append(asked.Kinds, string(kind))
	}
	if m.linker != nil {
		if asked.Subjects, err = m.linker(ctx, all[len(all)-1], q.Text); err != nil {
			return nil, err
		}
	}
	if !q.opening {
		if err := m.mean(ctx, x, all, &asked); err != nil {
			return nil, err
		}
	}
	found, err := m.matchesInTime(ctx, x, asked, all, q.among())
	return found[:min(len(found), limit)], err
}

// matchesInTime takes "as of March" as a bound, unless nothing from before then fits:
// the date may be one that a later message speaks of.
func (m *Memory) matchesInTime(ctx context.Context, x *index.Index, q index.Question, all viewers, among store.SQL) ([]match, error) {
	if q.Period.AsOf && q.Until.IsZero() {
		bounded := q
		bounded.Until = q.Period.To.Add(-time.Millisecond)
		found, err := m.matches(ctx, x, bounded, all, among)
		if err != nil || slices.ContainsFunc(found, func(f match) bool { return f.Met > 0 }) {
			return found, err
		}
	}
	return m.matches(ctx, x, q, all, among)
}

// The weights of what was learned against source text, and of what no longer holds.
const (
	learnedWeight    = 1.2
	supersededWeight = 0.6
)

// matches reads the index's hits, each once more under the rule of who sees it.
func (m *Memory) matches(ctx context.Context, x *index.Index, q index.Question, all viewers, among store.SQL) ([]match, error) {
	hits, err := x.Search(q, m.gate(ctx, all))
	if err != nil || len(hits) == 0 {
		return nil, err
	}
	numbers := make([]int64, len(hits))
	for i, hit := range hits {
		numbers[i] = hit.Number
	}
	rows, err := store.All[numbered](ctx, m.DB, "SELECT i.seq, "+itemColumns+" FROM memory_items i WHERE seq IN (?) AND ? AND ?",
		store.List(numbers), among, all.see("i"))
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(rows))
	for i, row := range rows {
		items[i] = row.Item
	}
	asOf := store.Time{Time: q.Until}
	if err := m.supersede(ctx, items, all.see, asOf); err != nil {
		return nil, err
	}
	found := make([]match, len(rows))
	for i, row := range rows {
		if found[i] = (match{items[i], hits[slices.Index(numbers, row.Seq)]}); row.Kind != Passage {
			found[i].Score *= learnedWeight
		}
	}
	if found, err = m.bringUpToDate(ctx, found, all, asOf); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(f match) bool { return len(q.Kinds) > 0 && !slices.Contains(q.Kinds, string(f.Kind)) })
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID)) })
	return found, nil
}

// bringUpToDate gives a superseded item's rank to the one that holds, whatever its
// words. The old one stays lower down as history, and so do the passages that it cites.
func (m *Memory) bringUpToDate(ctx context.Context, found []match, all viewers, asOf store.Time) ([]match, error) {
	var missing []string
	at := func(id string) int { return slices.IndexFunc(found, func(f match) bool { return f.ID == id }) }
	for _, f := range found {
		if f.SupersededBy != "" && at(f.SupersededBy) < 0 {
			missing = append(missing, f.SupersededBy)
		}
	}
	if len(missing) > 0 {
		later, err := m.list(ctx, Filter{IDs: missing, To: asOf}, all.see)
		if err != nil {
			return nil, err
		}
		for _, item := range later {
			found = append(found, match{Item: item})
		}
	}
	cited := map[Evidence]bool{} // True if only by what has been superseded.
	for _, f := range slices.Clone(found) {
		if i := at(f.SupersededBy); i >= 0 && found[i].Score < f.Score {
			found[i].Hit = f.Hit
		}
		for _, e := range f.Evidence.V {
			if outdated, known := cited[e]; f.Kind == Fact && e.Cited {
				cited[e] = f.SupersededBy != "" && (outdated || !known)
			}
		}
	}
	for i, f := range found {
		if f.SupersededBy != "" || f.Kind == Passage && cited[f.Evidence.V[0]] {
			found[i].Score *= supersededWeight
		}
	}
	return found, nil
}
