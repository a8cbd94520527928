package access

import (
	"context"
	"encoding/hex"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"atrium/internal/kernel/store"
)

// Filter picks resources for [Graph.Resources] and [Graph.Browse].
type Filter struct {
	Kinds []string
	// ParentID picks the children of one resource.
	ParentID string
	// Tops picks only resources whose parent the caller cannot open: the spaces,
	// and whatever was shared out of other people's.
	Tops bool
	// TitleHas picks titles that hold this text, as [store.Holding] has it.
	TitleHas string
	// Everywhere is for a search by title alone among kinds of which there are many.
	// It then goes through what the caller may read, and not through all that there is.
	Everywhere bool
	After      string
	Limit      int
}

// removed selects all that is not live.
var removed = store.Expr("SELECT id FROM resources WHERE trashed_in <> '' UNION ALL SELECT id FROM resources WHERE withdrawn_in <> ''")

// stranded selects what has come back while its parent has not.
var stranded = store.Expr("SELECT back.id FROM resources back WHERE back.state = ? AND back.parent_id IN (?)", Live, removed)

func (f Filter) picks(c Caller) store.SQL {
	if f.Everywhere {
		// Joining nothing to the kind keeps SQLite from seeking each id under each kind.
		return store.And(store.Expr("r.kind || '' IN (?) AND r.state = ?", f.Kinds, Live), store.Holding("r.title", f.TitleHas), c.reads("r.id", ""))
	}
	return store.And(
		store.Expr("r.kind IN (?) AND r.state = ?", f.Kinds, Live),
		store.When(f.ParentID != "", "r.parent_id = ?", f.ParentID),
		store.When(f.Tops, "NOT ?", c.CanOpen("r.parent_id")),
		// A top then has a grant of its own or a parent that is gone, which spares going through all that there is.
		store.When(f.Tops && c.ReadsByGrants(), "r.id IN (? UNION ALL ?)", grantedOn(c.Asker.ID), stranded),
		store.When(f.TitleHas != "", "?", store.Holding("r.title", f.TitleHas)),
		c.Can("r.id", Viewer),
	)
}

// CanOpen is the condition that the resource in a column is live and that the
// caller may read it. If any kinds are given, it must be of one of them.
func (c Caller) CanOpen(column string, kinds ...string) store.SQL {
	return store.And(IsLive(column, kinds...), c.Can(column, Viewer))
}

// CanOpenMany is [Caller.CanOpen] for thousands of rows. It costs a little for all that the
// asker may read, once, and then next to nothing for each row that they may not.
func (c Caller) CanOpenMany(column string, kinds ...string) store.SQL {
	// Joining nothing to the column keeps SQLite from seeking each resource that the asker may read.
	return store.Expr("CASE WHEN ? THEN ? ELSE FALSE END", c.reads(column+" || ''", ""), IsLive(column, kinds...))
}

// Opens selects the live roots of a kind that the caller may read.
func (c Caller) Opens(kind string) store.SQL {
	return store.Expr("SELECT r.id FROM resources r WHERE ?", Filter{Kinds: []string{kind}, Tops: true}.picks(c))
}

// IsLive is the condition that the resource in a column is in use, whoever asks.
func IsLive(column string, kinds ...string) store.SQL {
	return store.Expr("EXISTS (SELECT 1 FROM resources opened WHERE opened.id = ? AND opened.state = ? AND ?)",
		store.Expr(column), Live, store.When(len(kinds) > 0, "opened.kind IN (?)", kinds))
}

// Resources lists the live resources that the caller may read, in id order.
func (g *Graph) Resources(ctx context.Context, c Caller, f Filter) ([]Resource, error) {
	return store.All[Resource](ctx, g.db, "SELECT * FROM resources r WHERE id > ? AND ? ORDER BY id LIMIT ?", f.After, f.picks(c), f.Limit)
}

// IDs lists the live resources of some kinds that the caller may read, after an id.
func (g *Graph) IDs(ctx context.Context, c Caller, kinds []string, after string, limit int) ([]string, error) {
	return store.All[string](ctx, g.db, "SELECT id FROM resources r WHERE kind IN (?) AND state = ? AND ? ORDER BY id LIMIT ?",
		kinds, Live, c.reads("r.id", after), limit)
}

// Entry is a resource as a sidebar shows it.
type Entry struct {
	Resource
	HasChildren bool `json:"hasChildren" doc:"Whether it holds anything that you can read."`
	// Position is the [Filter.After] of the entries that follow.
	Position string `json:"-"`
}

// Browse is [Graph.Resources] in an order for people: roots, oldest first, then
// those of the kind first by title, then the rest by title.
func (g *Graph) Browse(ctx context.Context, c Caller, f Filter, first string) ([]Entry, error) {
	return store.All[Entry](ctx, g.db, `SELECT e.*,
			EXISTS (SELECT 1 FROM resources child WHERE child.parent_id = e.id AND child.state = ? AND ?) AS has_children
		FROM (SELECT * FROM (
			SELECT r.*, CASE WHEN r.parent_id = '' THEN '0' WHEN r.kind = ? THEN '1' || r.sort_key ELSE '2' || r.sort_key END || r.id AS position
			FROM resources r WHERE ?) placed WHERE placed.position > ? ORDER BY placed.position LIMIT ?) e
		ORDER BY e.position`, Live, c.Can("child.id", Viewer), first, f.picks(c), f.After, f.Limit)
}

// sortKey orders titles alike in both databases: letter case aside, "Week 2"
// before "Week 10", and Chinese by pinyin.
func sortKey(title string) string {
	const enough = 120
	key := collate.New(language.Chinese, collate.Loose, collate.Numeric).KeyFromString(&collate.Buffer{}, title)
	// The zeros put a title ahead of the longer ones that start with it.
	return hex.EncodeToString(key[:min(len(key), enough)]) + "0000"
}
