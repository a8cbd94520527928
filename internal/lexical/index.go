package lexical

import (
	"cmp"
	"math"
	"slices"
)

// BM25's two constants.
const (
	k1 = 2.0  // How slowly repeats of a term stop adding to a score.
	b  = 0.75 // How much a match in a long field is marked down.
)

// Field is one part of a document. A word in a field of weight 2 counts as two
// words in a field of weight 1; a field of weight 0 is not searched.
type Field struct {
	Text   string
	Weight float64
}

// Hit is a matching document. Scores compare only within one search.
type Hit struct {
	Doc   int // The document's position in what NewIndex was given.
	Score float64
}

// Index ranks documents by field-weighted BM25. It never changes, so it is safe
// for concurrent use.
type Index struct {
	hits map[string][]Hit // What each term adds to each document that has it.
}

// NewIndex indexes docs. Every document must list its fields in the same order,
// because a field's length is judged against the same field in the others.
func NewIndex(docs [][]Field) *Index {
	tokens := make([][][]string, len(docs))
	meanLength := map[int]float64{}
	for doc, fields := range docs {
		for i, field := range fields {
			terms := Tokens(field.Text)
			tokens[doc] = append(tokens[doc], terms)
			meanLength[i] += float64(len(terms)) / float64(len(docs))
		}
	}

	hits := map[string][]Hit{}
	for doc, fields := range docs {
		frequency := map[string]float64{}
		for i, terms := range tokens[doc] {
			for _, term := range terms {
				frequency[term] += fields[i].Weight / (1 - b + b*float64(len(terms))/meanLength[i])
			}
		}
		for term, f := range frequency {
			if f > 0 {
				hits[term] = append(hits[term], Hit{Doc: doc, Score: f * (k1 + 1) / (f + k1)})
			}
		}
	}

	for _, matches := range hits {
		rarity := math.Log(1 + (float64(len(docs)-len(matches))+0.5)/(float64(len(matches))+0.5))
		for i := range matches {
			matches[i].Score *= rarity
		}
	}
	return &Index{hits: hits}
}

// Search returns every document that shares a term with query, best first and
// in document order on a tie. Repeating a word in the query changes nothing.
func (x *Index) Search(query string) []Hit {
	terms := Tokens(query)
	slices.Sort(terms)
	scores := map[int]float64{}
	for _, term := range slices.Compact(terms) {
		for _, hit := range x.hits[term] {
			scores[hit.Doc] += hit.Score
		}
	}

	hits := make([]Hit, 0, len(scores))
	for doc, score := range scores {
		hits = append(hits, Hit{Doc: doc, Score: score})
	}
	slices.SortFunc(hits, func(x, y Hit) int {
		return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Doc, y.Doc))
	})
	return hits
}
