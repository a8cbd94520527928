package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

type question struct {
	Query  string   `json:"query" maxLength:"500" doc:"A few words that must all occur, or an id. The last word may be unfinished. There are no operators."`
	Kinds  []string `json:"kinds,omitempty" maxItems:"10" enum:"space,folder,page,table,file,workflow,app,automation,room" doc:"Only these kinds."`
	Limit  int      `json:"limit,omitempty" minimum:"1" maximum:"500" doc:"How many items to return. The default is 20."`
	Cursor string   `json:"cursor,omitempty" maxLength:"100" doc:"To go on, the value of next in the last result."`
}

type hit struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Excerpt string `json:"excerpt" doc:"The line that matches best. It is empty if there is only a title."`
	Kind    string `json:"kind"`
	Part    string `json:"part,omitempty" doc:"The part of it that matched, unless only the title did."`
	Message string `json:"message,omitempty" doc:"The message or comment that matched, if one did. Each message in a room is a hit of its own."`
	Thread  string `json:"thread,omitempty" doc:"The thread that it is in."`
}

// Actions are the actions on the index.
func (x *Index) Actions() []*action.Action {
	return []*action.Action{action.Define(action.Spec[question, action.List[hit]]{
		ID: "search.query", Name: "Search the workspace",
		Keywords:    "find full text mention knowledge where look anything everything about document doc policy notes anyquestion wrote written somewhere 搜索 查找 全文 检索 内容 资料 聊天记录 找一下 找找 找到 搜一下 在哪 哪里 关于 提到 相关 文档 制度 政策 规定 找 搜",
		Description: "Find the team's own pages, tables, files and chat messages by words in their title or content. Gives ids and excerpts, best first.",
		Effect:      action.Read, Level: action.Business, Who: action.Anyone,
		Run: x.search,
	})}
}

func (x *Index) search(ctx context.Context, c *action.Call, in question) (found action.List[hit], err error) {
	q := lexical.ParseQuery(in.Query)
	if len(q) > maxClauses {
		return found, fault.New(fault.InvalidInput, "query: search for fewer words (at most about 60, or 30 Chinese characters)")
	}
	after, err := parseCursor(in.Cursor)
	if err != nil || len(q) == 0 {
		return found, err
	}
	if err := x.catchUps.run(ctx); err != nil {
		return found, err
	}
	paging := action.Paging{Limit: cmp.Or(in.Limit, 20)}
	err = x.DB.Snapshot(ctx, func(ctx context.Context) error {
		matches, err := x.best(ctx, c.Caller, q, in.Kinds, after, paging.Fetch())
		if err != nil {
			return err
		}
		found, err = action.PageOf(paging, matches, match.cursor, func(m match) (hit, error) {
			sources, err := x.sourcesOf(ctx, m)
			if err != nil {
				return hit{}, err
			}
			c.Read(sources...)
			return x.describe(ctx, q, m)
		})
		if err != nil || c.Authority.Audience == "" || in.Cursor != "" {
			return err
		}
		return x.holdBack(ctx, c, q, in.Kinds)
	})
	return found, err
}

// best gives the first few matches that come after a standing. It looks
// at titles, then bodies, then messages, and stops when the rest could not place.
func (x *Index) best(ctx context.Context, c access.Caller, q lexical.Query, kinds []string, after standing, most int) ([]match, error) {
	first := func(pieces []piece) []match {
		matches := slices.DeleteFunc(rank(q, pieces), func(m match) bool { return m.compare(after) <= 0 })
		return matches[:min(len(matches), most)]
	}
	allBeat := func(matches []match, alone bool) bool {
		return len(matches) == most && matches[most-1].score > bodyScore(int64(len(q)), alone)
	}
	rarest, err := x.rarest(ctx, q)
	if err != nil {
		return nil, err
	}
	if rarest.count == mostCounted {
		titles, err := x.titles(ctx, q)
		if err != nil {
			return nil, err
		}
		titled, err := x.wholes(ctx, c, q, kinds, titles)
		if matches := first(titled); err != nil || allBeat(matches, false) {
			return matches, err
		}
	}
	wholes, err := x.wholes(ctx, c, q, kinds, rarest)
	if matches := first(wholes); err != nil || allBeat(matches, true) || len(kinds) > 0 && !slices.Contains(kinds, room) {
		return matches, err
	}
	messages, err := x.messages(ctx, c, q)
	return first(append(wholes, messages...)), err
}

// sourcesOf is all that a match tells of: its resource, and what lies behind each piece that matched.
func (x *Index) sourcesOf(ctx context.Context, m match) (access.Sources, error) {
	sources, err := x.Access.Expand(ctx, slices.Compact(slices.Sorted(slices.Values(m.sets)))...)
	return sources.With(m.resource), err
}

// holdBack notes what the audience kept out of the best few hits.
func (x *Index) holdBack(ctx context.Context, c *action.Call, q lexical.Query, kinds []string) error {
	const few = 3
	matches, err := x.best(ctx, c.Alone(), q, kinds, start, few)
	for _, m := range matches {
		sources, err := x.sourcesOf(ctx, m)
		if err != nil {
			return err
		}
		fit, err := x.Access.Readable(ctx, c.Caller, sources.Restricted())
		if err != nil {
			return err
		}
		c.HoldBack(sources.Restricted().Without(fit...)...)
	}
	return err
}

const cursorFormat = "%d.%d"

// start comes before every match.
var start = standing{score: math.MaxInt64}

func (s standing) cursor() string { return fmt.Sprintf(cursorFormat, s.score, s.latest) }

func parseCursor(cursor string) (standing, error) {
	s := start
	if _, err := fmt.Sscanf(cursor, cursorFormat, &s.score, &s.latest); cursor != "" && err != nil {
		return s, fault.New(fault.InvalidInput, "cursor: pass the next of the page before, unchanged")
	}
	return s, nil
}

func (x *Index) describe(ctx context.Context, q lexical.Query, m match) (hit, error) {
	r, err := x.Access.Resource(ctx, m.resource)
	if err != nil {
		return hit{}, err
	}
	found := hit{ID: r.ID, Title: r.Title, Kind: r.Kind}
	which := store.Expr("?", m.best)
	if m.best == 0 {
		if r.Kind == room { // It has no opening lines, and may have a million others.
			return found, nil
		}
		which = store.Expr("SELECT min(id) FROM search_pieces WHERE resource_id = ? AND part <> ? AND sources = ''", r.ID, Title)
	}
	shown, _, err := store.Find[struct {
		Part, Thread, Text string
		Alone              bool
	}](ctx, x.DB, "SELECT part, thread, alone, text FROM search_pieces p JOIN search_texts t ON t.id = p.id WHERE p.id = (?)", which)
	if found.Excerpt = q.Excerpt(shown.Text); m.best != 0 {
		found.Part, found.Thread = shown.Part, shown.Thread
		if shown.Alone || shown.Thread != "" {
			found.Message = shown.Part
		}
	}
	return found, err
}
