// Package rank combines the scores that different methods give the same items.
package rank

import (
	"container/heap"
	"iter"
	"math"
)

// Scores has one score for each item, by position. Zero is no match.
type Scores []float64

// Unknown is the similarity of an item that has no vector.
var Unknown = math.NaN()

// Scale makes the best score one, so that those of different methods compare.
func (s Scores) Scale() {
	var best float64
	for _, score := range s {
		if score > best {
			best = score
		}
	}
	for i, score := range s {
		if score > 0 {
			s[i] = score / best
		}
	}
}

// Fuse mixes scores for words with equal parts of a similarity of meaning, each
// relative to its best. Unlike a fusion of ranks, that keeps a clear lead clear.
//
// Models differ in how alike they find unrelated texts, so similarity counts
// from its mean. An item whose similarity is [Unknown] is judged by words alone.
func (s Scores) Fuse(similarities Scores) {
	var sum, known float64
	nearest := math.Inf(-1)
	for _, similarity := range similarities {
		if !math.IsNaN(similarity) {
			sum, known, nearest = sum+similarity, known+1, max(nearest, similarity)
		}
	}
	s.Scale()
	const noise = 1e-6
	if mean := sum / known; known > 0 && nearest-mean > noise {
		for i, similarity := range similarities {
			if !math.IsNaN(similarity) {
				s[i] = (s[i] + max(similarity-mean, 0)/(nearest-mean)) / 2
			}
		}
	}
}

// AddBestOf adds to each item its highest score in any of the parts.
func (s Scores) AddBestOf(parts ...Scores) {
	for i := range s {
		var best float64
		for _, part := range parts {
			if part[i] > best {
				best = part[i]
			}
		}
		s[i] += best
	}
}

// Best yields the items that match, best first and by position on a tie. It
// sorts only as far as it is read.
func (s Scores) Best() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		q := &queue{scores: s}
		for i, score := range s {
			if score > 0 {
				q.items = append(q.items, i)
			}
		}
		for heap.Init(q); q.Len() > 0; {
			if i := heap.Pop(q).(int); !yield(i, s[i]) {
				return
			}
		}
	}
}

type queue struct {
	scores Scores
	items  []int
}

func (q *queue) Len() int      { return len(q.items) }
func (q *queue) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue) Push(item any) { q.items = append(q.items, item.(int)) }

func (q *queue) Less(i, j int) bool {
	a, b := q.items[i], q.items[j]
	return q.scores[a] > q.scores[b] || q.scores[a] == q.scores[b] && a < b
}

func (q *queue) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}
