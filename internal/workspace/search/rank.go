package search

import (
	"fmt"

	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

// maxClauses is how many fit in a BIGINT, at a bit for each.
const maxClauses = 62

// match is a resource that meets a query.
type match struct {
	ResourceID string
	Score      int64
	// Latest is its newest matching piece, which settles ties.
	Latest int64
	// Best is the piece of its body that meets most clauses, or zero.
	Best int64
}

// matches selects every resource that meets a query, whoever may read it. The
// clauses may be met in different pieces, such as one in the title and one below.
//
// The score compares, in this order: the clauses met in the title, how short
// that title is, and the clauses met together in one piece of the body. It uses
// no statistics of the whole index, which would tell of what the asker cannot read.
func (x *Index) matches(q lexical.Query) store.SQL {
	var lookups store.SQL
	met := map[lexical.Need]store.SQL{lexical.Required: store.Expr("0"), lexical.Pair: store.Expr("0"), lexical.Preferred: store.Expr("0")}
	for i, clause := range q {
		lookup := store.Expr(fmt.Sprintf("SELECT id, CAST(%d AS BIGINT) AS flag FROM (?) t", int64(1)<<i), x.DB.WithTerm(clause.Term, clause.Prefix))
		if i > 0 {
			lookup = store.Expr("? UNION ALL ?", lookups, lookup)
		}
		lookups = lookup
		met[clause.Need] = store.Expr(fmt.Sprintf("? + max((flags >> %d) & 1)", i), met[clause.Need])
	}
	// A piece's count and id share one number, so that max finds the id of the best.
	const idRange = "1000000000000"
	return store.Expr(`SELECT p.resource_id, max(p.id) AS latest,
			max(CASE WHEN part = ? THEN clauses * 100000 + 99999 - size ELSE 0 END) * 100
				+ max(CASE WHEN part = ? THEN 0 ELSE clauses END) AS score,
			max(CASE WHEN part = ? THEN 0 ELSE clauses * `+idRange+` + p.id END) % `+idRange+` AS best
		FROM (SELECT id, CAST(sum(flag) AS BIGINT) AS flags, count(*) AS clauses FROM (?) lookups GROUP BY id) found
		JOIN search_pieces p ON p.id = found.id
		GROUP BY p.resource_id HAVING ? = ? AND 2 * (?) >= ?`,
		Title, Title, Title, lookups, met[lexical.Required], q.Count(lexical.Required), met[lexical.Pair], q.Count(lexical.Pair))
}
