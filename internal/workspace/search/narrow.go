package search

import (
	"context"
	"maps"
	"slices"
	"unicode/utf8"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

// Ranking a piece costs many times what finding it does, so a search first narrows
// the pieces to those that can be part of a hit.

const (
	// mostMessages is how many messages are ranked: the newest that hold the words.
	mostMessages = 1000
	// aloneMark starts the terms of messages, so that no other lookup wades through them.
	aloneMark = "§"
	// titleMark starts a second copy of a title's terms, so that titles can be looked at first.
	titleMark = "¤"
	// room is the kind of resource that has messages.
	room = "room"
	// mostCounted is where a term's pieces are no longer counted.
	mostCounted = 5000
	// mostChecked is how many pieces cost less to check one by one than against all that the asker may read.
	mostChecked = 500
)

// ended is a term as it is indexed, with a mark before its last character. A word is then
// no prefix of itself. That matters because the index can skip through the pieces
// that have a word, but must first gather all that have a prefix.
func ended(term string) string {
	_, size := utf8.DecodeLastRuneInString(term)
	return term[:len(term)-size] + "¦" + term[len(term)-size:]
}

func termOf(c lexical.Clause, mark string) store.Term {
	term := store.Term{Word: mark + ended(c.Term)}
	if c.Prefix != "" {
		term.Prefix = mark + c.Prefix
	}
	return term
}

func required(q lexical.Query, mark string) (terms []store.Term) {
	for _, clause := range q {
		if clause.Need == lexical.Required {
			terms = append(terms, termOf(clause, mark))
		}
	}
	return terms
}

// leads are some pieces, whose resources are worth ranking.
type leads struct {
	pieces store.SQL
	// count is how many there are, up to [mostCounted].
	count int
}

func (x *Index) leadsOf(ctx context.Context, pieces store.SQL, most int) (leads, error) {
	count, err := store.Get[int](ctx, x.DB, "SELECT COUNT(*) FROM (? LIMIT (?)) met", pieces, most)
	return leads{pieces, count}, err
}

// rarest leads to every resource that may meet a query, by the required term that the fewest pieces meet.
func (x *Index) rarest(ctx context.Context, q lexical.Query) (leads, error) {
	terms := required(q, "")
	rarest := leads{x.DB.WithTerms(terms[0]), mostCounted}
	for _, term := range terms {
		next, err := x.leadsOf(ctx, x.DB.WithTerms(term), rarest.count)
		if err != nil {
			return rarest, err
		}
		if next.count < rarest.count {
			rarest = next
		}
	}
	return rarest, nil
}

// titles leads to every resource whose title meets a clause.
func (x *Index) titles(ctx context.Context, q lexical.Query) (leads, error) {
	terms := required(q, titleMark)
	pieces := x.DB.WithTerms(terms[0])
	for _, term := range terms[1:] {
		pieces = store.Expr("? UNION ALL ?", pieces, x.DB.WithTerms(term))
	}
	return x.leadsOf(ctx, pieces, mostCounted)
}

// wholes lists the pieces that meet any clause, of the resources that some leads point to and that the caller can open.
func (x *Index) wholes(ctx context.Context, c access.Caller, q lexical.Query, kinds []string, to leads) ([]piece, error) {
	opens := c.CanOpen
	if to.count > mostChecked {
		opens = c.CanOpenMany
	}
	ids, err := x.DB.Numbers(ctx, store.Expr(`SELECT id FROM search_pieces WHERE NOT alone AND resource_id IN (
		SELECT near.resource_id FROM (?) t CROSS JOIN search_pieces near WHERE near.id = t.id AND ?)`,
		to.pieces, opens("near.resource_id", kinds...)))
	if err != nil {
		return nil, err
	}
	met := map[int64]clauses{}
	for i, clause := range q {
		if err := x.mark(ctx, met, 1<<i, ids, termOf(clause, "")); err != nil {
			return nil, err
		}
	}
	pieces, err := store.All[piece](ctx, x.DB, "SELECT "+pieceColumns+" FROM search_pieces p WHERE ? AND ?",
		x.DB.OneOf("p.id", slices.Sorted(maps.Keys(met))), visibleTo(c))
	for i, p := range pieces {
		pieces[i].met = met[p.ID]
	}
	return pieces, err
}

// messages lists the newest that the caller can see and that meet all that is required.
func (x *Index) messages(ctx context.Context, c access.Caller, q lexical.Query) ([]piece, error) {
	terms := required(q, aloneMark)
	pieces, err := store.All[piece](ctx, x.DB, "SELECT "+pieceColumns+` FROM (?) t CROSS JOIN search_pieces p WHERE p.id = t.id
		AND p.resource_id || '' IN (?) AND ? ORDER BY t.id DESC LIMIT ?`, x.DB.WithTerms(terms...), c.Opens(room), visibleTo(c), mostMessages)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, p := range slices.Backward(pieces) {
		ids = append(ids, p.ID)
	}
	// The whole words only let the index skip ahead. A prefix would be gathered again.
	words := slices.Clip(slices.DeleteFunc(terms, func(t store.Term) bool { return t.Prefix != "" }))
	met := map[int64]clauses{}
	for i, clause := range q {
		if clause.Need == lexical.Required {
			continue
		}
		if err := x.mark(ctx, met, 1<<i, ids, append(words, termOf(clause, aloneMark))...); err != nil {
			return nil, err
		}
	}
	for i, p := range pieces {
		pieces[i].met = met[p.ID] | needed(q, lexical.Required)
	}
	return pieces, nil
}

const pieceColumns = "p.id, p.resource_id, p.part, p.sources, p.alone, p.size"

func visibleTo(c access.Caller) store.SQL {
	return store.Expr("(p.sources = '' OR ?)", c.CanSee("p.sources"))
}

// mark notes a clause for those of some pieces that have its terms.
func (x *Index) mark(ctx context.Context, met map[int64]clauses, clause clauses, pieces []int64, terms ...store.Term) error {
	meeting, err := x.DB.Meeting(ctx, pieces, terms...)
	for _, id := range meeting {
		met[id] |= clause
	}
	return err
}
