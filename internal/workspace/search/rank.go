package search

import (
	"cmp"
	"math/bits"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/lexical"
)

// clauses has a bit for each clause of a query.
type clauses uint64

// maxClauses is how many a query may have.
const maxClauses = 62

func (c clauses) count() int64 { return int64(bits.OnesCount64(uint64(c))) }

// needed is the clauses of a query that have a need.
func needed(q lexical.Query, need lexical.Need) (all clauses) {
	for i, clause := range q {
		if clause.Need == need {
			all |= 1 << i
		}
	}
	return all
}

// piece is one that the caller can see, and that meets some clauses.
type piece struct {
	ID               int64
	ResourceID, Part string
	Sources          access.SetID
	Alone            bool
	Size             int64

	met clauses
}

// standing is a match's place among the hits.
type standing struct {
	score int64
	// latest is its newest matching piece, which settles ties.
	latest int64
}

func (s standing) compare(other standing) int {
	return cmp.Or(cmp.Compare(other.score, s.score), cmp.Compare(other.latest, s.latest))
}

// match is a resource, or a part that stands alone, that meets a query.
type match struct {
	standing
	resource string
	// best is the piece of its body that meets most clauses, or zero.
	best int64
	// sets are the sources of its matching pieces.
	sets []access.SetID
}

// rank gives what meets a query among some pieces, best first. The clauses may be
// met in different pieces, such as one in the title and one below.
func rank(q lexical.Query, pieces []piece) (matches []match) {
	groups := map[[2]string][]piece{}
	for _, p := range pieces {
		key := [2]string{p.ResourceID}
		if p.Alone {
			key[1] = p.Part
		}
		groups[key] = append(groups[key], p)
	}
	required, pairs := needed(q, lexical.Required), needed(q, lexical.Pair)
	for _, group := range groups {
		var met clauses
		for _, p := range group {
			met |= p.met
		}
		if met&required == required && 2*(met&pairs).count() >= pairs.count() {
			matches = append(matches, matchOf(group))
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return a.compare(b.standing) })
	return matches
}

// matchOf scores by, in this order: the clauses met in the title, how short that title is, the
// clauses met together in one piece of the body, and whether it is a whole resource rather than a
// message. It uses no statistics of the whole index, which would tell of what the asker cannot read.
func matchOf(pieces []piece) match {
	const sizes, bodyScores = 100_000, 200
	m := match{resource: pieces[0].ResourceID}
	var title, body int64
	for _, p := range pieces {
		m.latest, m.sets = max(m.latest, p.ID), append(m.sets, p.Sources)
		if p.Part == Title {
			title = max(title, (p.met.count()+1)*sizes-1-p.Size)
		} else if score := bodyScore(p.met.count(), p.Alone); score > body || score == body && p.ID > m.best {
			body, m.best = score, p.ID
		}
	}
	m.score = title*bodyScores + body
	return m
}

func bodyScore(met int64, alone bool) int64 {
	if alone {
		return 2*met - 1
	}
	return 2 * met
}
