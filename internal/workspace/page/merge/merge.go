// Package merge joins two edits of one Markdown text, block by block.
//
// Each side is aligned with the base, which tells what it added, changed, moved
// and deleted. Where both changed the same list or table, its items or rows are
// merged in the same way. Text is only ever copied, never rendered again, so
// what nobody touched keeps its bytes. The package does no I/O.
package merge

import (
	"slices"
	"strings"
)

// Result is a merged text.
type Result struct {
	Text    string
	Clashes []Clash
}

// Clash is a block that the two sides changed in different ways. The text of a
// side that deleted it is empty.
type Clash struct{ Current, Incoming string }

// Marker starts the line that [KeepBoth] puts above each clash.
const Marker = "⚠️ **Edits clashed"

const (
	bothChanged = Marker + ":** both versions follow."
	oneDeleted  = Marker + ":** one person deleted what follows, and another changed it."
)

// KeepBoth merges what current and incoming did to base. At a clash it keeps
// both sides, current first, under a [Marker].
func KeepBoth(base, current, incoming string) Result { return run(base, current, incoming, true) }

// KeepCurrent is [KeepBoth], but at a clash the current side stands alone.
func KeepCurrent(base, current, incoming string) Result { return run(base, current, incoming, false) }

// The three versions, as indexes.
const (
	base = iota
	current
	incoming
)

type merger struct {
	keepBoth bool
	newline  string
	budget   int
}

func run(was, now, sent string, keepBoth bool) Result {
	if now == was || sent == was || sent == now {
		return Result{Text: pick(was, now, sent)}
	}
	m := &merger{keepBoth: keepBoth, newline: pick(newlineOf(was), newlineOf(now), newlineOf(sent)), budget: mostComparisons}
	b, c, i := split(was), split(now), split(sent)
	merged := m.merge([3][]block{b.blocks, c.blocks, i.blocks})
	// Front matter is only front matter at the very top.
	if at := slices.IndexFunc(merged.pieces, func(p piece) bool { return p.kind == frontMatter }); at > 0 {
		front := merged.pieces[at]
		merged.pieces = slices.Insert(slices.Delete(merged.pieces, at, at+1), 0, front)
	}
	text := pick(b.lead, c.lead, i.lead)
	if len(merged.pieces) > 0 {
		text = strings.TrimRight(text, " \t") + merged.join() + pick(b.tail(), c.tail(), i.tail())
	}
	return Result{text, merged.clashes}
}

// pick is the side that changed, or the current one if both did.
func pick(was, now, sent string) string {
	if now == was {
		return sent
	}
	return now
}

func newlineOf(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

func (d document) tail() string {
	if len(d.blocks) == 0 {
		return ""
	}
	return d.blocks[len(d.blocks)-1].gap
}

// piece is a block of the result, with its place in each version.
type piece struct {
	kind kind
	text string
	at   [3]int
}

// sequence is the merge of one run of sibling blocks.
type sequence struct {
	*merger
	versions [3][]block
	sides    [3]*alignment // The base has none.

	pieces  []piece
	clashes []Clash
	// unmarkable is set by a clash whose marker would break a list or table around it.
	unmarkable bool
}

func (m *merger) merge(versions [3][]block) *sequence {
	s := &sequence{merger: m, versions: versions}
	var plans [3]plan
	for _, side := range []int{current, incoming} {
		s.sides[side] = align(versions[base], versions[side], 0, &m.budget)
		plans[side] = planOf(s.sides[side])
	}
	addAfter := func(i int) { s.add(plans[current].added[i], plans[incoming].added[i]) }
	place := func(i int) {
		s.resolve(i)
		addAfter(i)
	}
	addAfter(none)
	for i := none; i < len(versions[base]); i++ {
		if i != none && !s.sides[current].moved[i] && !s.sides[incoming].moved[i] {
			place(i)
		}
		for _, moved := range plans[current].moved[i] {
			place(moved)
		}
		for _, moved := range plans[incoming].moved[i] {
			if !s.sides[current].moved[moved] {
				place(moved)
			}
		}
	}
	addAfter(len(versions[base]))
	return s
}

// plan is where one side put things, by the block of the base that they follow.
type plan struct {
	// added holds places in the side. They go wherever the block before them
	// goes, but what was added at the very end stays there.
	added map[int][]int
	// moved holds places in the base, after the last block that did not move.
	moved map[int][]int
}

func planOf(a *alignment) plan {
	p := plan{map[int][]int{}, map[int][]int{}}
	previous, still := none, none
	var run []int
	for j, i := range a.from {
		if i == none {
			run = append(run, j)
			continue
		}
		if run != nil {
			p.added[previous], run = run, nil
		}
		if previous = i; a.moved[i] {
			p.moved[still] = append(p.moved[still], i)
		} else {
			still = i
		}
	}
	p.added[len(a.old)] = run
	return p
}

// add keeps what both sides added at one spot. It is kept once only if one run
// starts with the whole of the other: two entries may well share a line.
func (s *sequence) add(now, sent []int) {
	shared := min(len(now), len(sent))
	if !slices.Equal(keys(s.versions[current], now[:shared]), keys(s.versions[incoming], sent[:shared])) {
		shared = 0
	}
	for n, j := range now {
		at := [3]int{none, j, none}
		if n < shared {
			at[incoming] = sent[n]
		}
		s.take(current, at)
	}
	for _, j := range sent[shared:] {
		s.take(incoming, [3]int{none, none, j})
	}
}

func (s *sequence) take(side int, at [3]int) {
	b := s.versions[side][at[side]]
	s.pieces = append(s.pieces, piece{b.kind, b.text, at})
}

// resolve decides what becomes of one block of the base.
func (s *sequence) resolve(i int) {
	at := [3]int{i, s.sides[current].to[i], s.sides[incoming].to[i]}
	was := s.versions[base][i]
	if at[current] == none || at[incoming] == none {
		for _, side := range []int{current, incoming} {
			if at[side] != none && s.versions[side][at[side]].key != was.key {
				s.clash(at, oneDeleted)
			}
		}
		return
	}
	now, sent := s.versions[current][at[current]], s.versions[incoming][at[incoming]]
	switch {
	case now.text == was.text:
		s.take(incoming, at)
	case sent.key == was.key || sent.key == now.key:
		s.pieces = append(s.pieces, piece{now.kind, renumbered(now, was, sent), at})
	case now.key == was.key:
		s.pieces = append(s.pieces, piece{sent.kind, renumbered(sent, was, now), at})
	default:
		if inner := s.mergeParts(was, now, sent); inner != nil {
			s.pieces = append(s.pieces, piece{was.kind, inner.join(), at})
			s.clashes = append(s.clashes, inner.clashes...)
		} else {
			s.clash(at, bothChanged)
		}
	}
}

// renumbered is an edited item with the number that the other side gave it,
// unless a wider number would spoil the indentation of its other lines.
func renumbered(edited, was, other block) string {
	own, given := numberOf(edited), numberOf(other)
	if own == "" || given == "" || own != numberOf(was) || len(own) != len(given) && strings.Contains(edited.text, "\n") {
		return edited.text
	}
	return strings.Replace(edited.text, own, given, 1)
}

// mergeParts merges inside a list, item or table. It returns nil if the parts
// would not make a sound whole.
func (m *merger) mergeParts(was, now, sent block) *sequence {
	if !sameShape(was, now) || !sameShape(was, sent) {
		return nil
	}
	inner := m.merge([3][]block{partsOf(was), partsOf(now), partsOf(sent)})
	if inner.unmarkable {
		return nil
	}
	for n, p := range inner.pieces {
		if (p.kind == head) != (n == 0 && was.kind != list) {
			return nil
		}
	}
	return inner
}

func partsOf(b block) []block {
	if b.parts == nil {
		b.kind = head // An item with nothing nested in it.
		return []block{b}
	}
	return b.parts
}

// sameShape reports whether parts made for one block fit in the other.
func sameShape(a, b block) bool {
	if a.kind != b.kind {
		return false
	}
	switch a.kind {
	case list:
		return (numberOf(a.parts[0]) == "") == (numberOf(b.parts[0]) == "")
	case item:
		return len(bulletOf(a.text)) == len(bulletOf(b.text))
	case table:
		return sameColumns(a.columns, b.columns)
	}
	return false
}

// sameColumns allows a column to be renamed, but not added, removed or moved.
func sameColumns(before, after []string) bool {
	known := make(map[string]bool, len(before))
	for _, name := range before {
		known[name] = true
	}
	return slices.EqualFunc(before, after, func(was, is string) bool { return was == is || !known[is] })
}

func (s *sequence) clash(at [3]int, note string) {
	var texts [3]string
	var kept []piece
	for _, side := range []int{current, incoming} {
		if at[side] == none {
			continue
		}
		b := s.versions[side][at[side]]
		texts[side] = b.text
		if s.keepBoth || side == current {
			alone := [3]int{none, none, none}
			alone[side] = at[side]
			kept = append(kept, piece{b.kind, b.text, alone})
		}
	}
	s.clashes = append(s.clashes, Clash{texts[current], texts[incoming]})
	if s.keepBoth {
		s.markAbove(kept[0], note)
	}
	s.pieces = append(s.pieces, kept...)
}

// markAbove writes the note in the form of what it stands among.
func (s *sequence) markAbove(p piece, note string) {
	marker := piece{kind: p.kind, at: [3]int{none, none, none}}
	switch p.kind {
	case item:
		marker.text = bulletOf(p.text) + " " + note
	case row:
		indent := p.text[:len(p.text)-len(strings.TrimLeft(p.text, " \t"))]
		marker.text = indent + "| " + note + " |"
	default:
		marker.kind, marker.text, s.unmarkable = other, "> "+note, true
	}
	s.pieces = append(s.pieces, marker)
}
