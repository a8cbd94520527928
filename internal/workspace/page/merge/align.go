package merge

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// none is the place of a block in a version that does not have it.
const none = -1

// How alike two blocks must be to count as one block, edited.
const (
	alikeElsewhere = 0.7
	alikeInPlace   = 0.5
	barelyAlike    = 0.25
)

// Comparing blocks for likeness is quadratic, so it is rationed. Past these
// bounds, changed blocks are paired by their order alone.
const (
	mostComparisons = 1 << 20
	mostCompared    = 2000
)

// alignment says what became of each block of one version in another.
type alignment struct {
	old, new []block
	// to and from map the places in old to those in new, and back.
	to, from []int
	// moved marks the blocks of old that left their place among the others.
	moved []bool
	// budget is how many comparisons are left.
	budget *int
}

// align pairs blocks, from the surest evidence to the weakest. A block that
// stands where another stood is an edit of it if it is at least floor alike.
func align(before, after []block, floor float64, budget *int) *alignment {
	a := &alignment{
		old: before, new: after, budget: budget, moved: make([]bool, len(before)),
		to: slices.Repeat([]int{none}, len(before)), from: slices.Repeat([]int{none}, len(after)),
	}
	a.pairUnique()
	a.inEachHunk(a.pairEqual)
	a.pairMoved()
	a.inEachHunk(func(olds, news []int) { a.pairAlike(olds, news, alikeInPlace) })
	a.pairMovedAndEdited()
	a.inEachHunk(func(olds, news []int) { a.pairAlike(olds, news, floor) })
	return a
}

func (a *alignment) pair(i, j int, moved bool) { a.to[i], a.from[j], a.moved[i] = j, i, moved }

// unpaired lists the places in [from, to) that have no partner yet.
func unpaired(partners []int, from, to int) (places []int) {
	for i := from; i < to; i++ {
		if partners[i] == none {
			places = append(places, i)
		}
	}
	return places
}

// inEachHunk visits the unpaired blocks between each two that stayed in place.
func (a *alignment) inEachHunk(visit func(olds, news []int)) {
	oldFrom, newFrom := 0, 0
	for i := 0; i <= len(a.old); i++ {
		j := len(a.new)
		if i < len(a.old) {
			if j = a.to[i]; j == none || a.moved[i] {
				continue
			}
		}
		if olds, news := unpaired(a.to, oldFrom, i), unpaired(a.from, newFrom, j); len(olds) > 0 && len(news) > 0 {
			visit(olds, news)
		}
		oldFrom, newFrom = i+1, j+1
	}
}

// pairUnique pins the longest run of blocks that occur once in each version and
// kept their order, as a patience diff does.
func (a *alignment) pairUnique() {
	inOld, inNew := uniquePlaces(a.old), uniquePlaces(a.new)
	type link struct {
		i, j   int
		before *link
	}
	var ends []*link // ends[n] is the lowest end of a run of n+1 blocks.
	for i, b := range a.old {
		j, found := inNew[b.key]
		if !found || j == none || inOld[b.key] == none {
			continue
		}
		n, _ := slices.BinarySearchFunc(ends, j, func(l *link, j int) int { return l.j - j })
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = &link{i: i, j: j}
		if n > 0 {
			ends[n].before = ends[n-1]
		}
	}
	if len(ends) > 0 {
		for l := ends[len(ends)-1]; l != nil; l = l.before {
			a.pair(l.i, l.j, false)
		}
	}
}

func uniquePlaces(blocks []block) map[string]int {
	places := make(map[string]int, len(blocks))
	for i, b := range blocks {
		if _, seen := places[b.key]; seen {
			i = none
		}
		places[b.key] = i
	}
	return places
}

// pairEqual pairs blocks that repeat. Where that is all but ambiguous, as on a
// page of identical lines, an edit in place is the likeliest reading.
func (a *alignment) pairEqual(olds, news []int) {
	before, after := keys(a.old, olds), keys(a.new, news)
	diffs := lcs.DiffLines(before, after) // It bounds its own search.
	common := len(before)
	for _, d := range diffs {
		common -= d.End - d.Start
	}
	if inPlace := equalInPlace(before, after); len(before) == len(after) && len(inPlace) >= common {
		for _, n := range inPlace {
			a.pair(olds[n], news[n], false)
		}
		return
	}
	i, j := 0, 0
	for _, d := range append(diffs, lcs.Diff{Start: len(olds)}) {
		for ; i < d.Start; i, j = i+1, j+1 {
			a.pair(olds[i], news[j], false)
		}
		i, j = d.End, d.ReplEnd
	}
}

func equalInPlace(before, after []string) (places []int) {
	for n := range min(len(before), len(after)) {
		if before[n] == after[n] {
			places = append(places, n)
		}
	}
	return places
}

func keys(blocks []block, places []int) []string {
	all := make([]string, len(places))
	for n, place := range places {
		all[n] = blocks[place].key
	}
	return all
}

// pairMoved leaves repeated blocks alone: one rule taken out here and another
// put in there are two changes, not a move.
func (a *alignment) pairMoved() {
	inOld, inNew := uniquePlaces(a.old), uniquePlaces(a.new)
	for i, b := range a.old {
		if j, found := inNew[b.key]; found && j != none && inOld[b.key] != none && a.to[i] == none {
			a.pair(i, j, true)
		}
	}
}

func (a *alignment) pairMovedAndEdited() {
	olds, news := unpaired(a.to, 0, len(a.old)), unpaired(a.from, 0, len(a.new))
	type candidate struct {
		i, j     int
		likeness float64
	}
	var candidates []candidate
	for x, scores := range a.compare(olds, news) {
		best := slices.Max(scores)
		if i, j := olds[x], news[slices.Index(scores, best)]; best >= alikeElsewhere && a.old[i].key != a.new[j].key {
			candidates = append(candidates, candidate{i, j, best})
		}
	}
	slices.SortStableFunc(candidates, func(p, q candidate) int { return cmp.Compare(q.likeness, p.likeness) })
	for _, c := range candidates {
		if a.from[c.j] == none {
			a.pair(c.i, c.j, true)
		}
	}
}

// pairAlike makes the pairs, in order and at least floor alike, that are most
// alike in sum.
func (a *alignment) pairAlike(olds, news []int, floor float64) {
	scores := a.compare(olds, news)
	if scores == nil {
		for n := 0; floor == 0 && n < min(len(olds), len(news)); n++ {
			a.pair(olds[n], news[n], false)
		}
		return
	}
	best := grid(len(olds)+1, len(news)+1)
	for x, i := range slices.Backward(olds) {
		for y, j := range slices.Backward(news) {
			best[x][y] = max(best[x+1][y], best[x][y+1])
			if scores[x][y] < floor {
				continue
			}
			worth := 0.01 + scores[x][y]
			if a.old[i].kind == a.new[j].kind {
				worth += 0.1
			}
			best[x][y] = max(best[x][y], worth+best[x+1][y+1])
		}
	}
	for x, y := 0, 0; x < len(olds) && y < len(news); {
		switch best[x][y] {
		case best[x+1][y]:
			x++
		case best[x][y+1]:
			y++
		default:
			a.pair(olds[x], news[y], false)
			x, y = x+1, y+1
		}
	}
}

// compare gives the likeness of every pair, or nil if that would cost too much.
func (a *alignment) compare(olds, news []int) [][]float64 {
	cost := len(olds) * len(news)
	if cost == 0 || cost > *a.budget || max(len(olds), len(news)) > mostCompared {
		return nil
	}
	*a.budget -= cost
	after := make([]sketch, len(news))
	for y, j := range news {
		after[y] = sketchOf(a.new[j].key)
	}
	scores := grid(len(olds), len(news))
	for x, i := range olds {
		before := sketchOf(a.old[i].key)
		for y := range after {
			scores[x][y] = before.likeness(&after[y])
		}
	}
	return scores
}

func grid(rows, columns int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*columns), columns))
}

// sketch is the set of a text's four-byte runs, hashed into bits. It needs no
// notion of words, so it serves Chinese as well as English.
type sketch struct {
	bits [sketchBits / 64]uint64
	size int
}

const sketchBits = 1 << 12

func sketchOf(text string) (s sketch) {
	var run uint32
	for i := range len(text) {
		run = run<<8 | uint32(text[i])
		bit := run * 2654435761 >> 20
		s.bits[bit/64] |= 1 << (bit % 64)
	}
	for _, word := range s.bits {
		s.size += bits.OnesCount64(word)
	}
	return s
}

// likeness runs from 0 for nothing in common to 1 for the same.
func (s *sketch) likeness(other *sketch) float64 {
	shared := 0
	for i := range s.bits {
		shared += bits.OnesCount64(s.bits[i] & other.bits[i])
	}
	return float64(shared) / math.Sqrt(float64(max(s.size*other.size, 1)))
}
