package merge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const grid2 = "| a | b |\n|---|---|\n"

func TestMerges(t *testing.T) {
	t.Parallel()
	const both, deleted = "> " + bothChanged + "\n\n", "> " + oneDeleted + "\n\n"
	for name, c := range map[string]struct {
		base, current, incoming, want string
		clashes                       int
	}{
		"neighbours":            {"A\n\nB\n", "A1\n\nB\n", "A\n\nB2\n", "A1\n\nB2\n", 0},
		"odd bytes":             {"\uFEFF\r\nA  \r\n\r\n \r\nB\r\n\r\nC", "\uFEFF\r\nA  \r\n\r\n \r\nB1\r\n\r\nC", "\uFEFF\r\nA  \r\n\r\n \r\nB\r\n\r\nC\r\n\r\nD", "\uFEFF\r\nA  \r\n\r\n \r\nB1\r\n\r\nC\r\n\r\nD", 0},
		"line endings":          {"A\r\na\r\n\r\nB\r\n", "A\na\n\nB\n", "A\r\na\r\n\r\nB2\r\n", "A\na\n\nB2\n", 0},
		"both append":           {"A", "A\n\nB", "A\n\nC", "A\n\nB\n\nC", 0},
		"both start a page":     {"", "B\n", "C\n", "B\n\nC\n", 0},
		"the same change":       {"A\n\nB", "A1\n\nB\n\nN", "A1\n\nB2\n\nN", "A1\n\nB2\n\nN", 0},
		"entries share a line":  {"A", "A\n\n# Mon\n\nDone", "A\n\n# Tue\n\nDone", "A\n\n# Mon\n\nDone\n\n# Tue\n\nDone", 0},
		"insert amid deletions": {"A\n\nB\n\nC\n\nD", "A\n\nD", "A\n\nB\n\nN\n\nC\n\nD", "A\n\nN\n\nD", 0},
		"move and edit":         {"A\n\nB\n\nC\n\nD", "B\n\nC\n\nD\n\nA", "A2\n\nB\n\nC\n\nD", "B\n\nC\n\nD\n\nA2", 0},
		"both move":             {"A\n\nB\n\nC\n\nD", "B\n\nC\n\nD\n\nA", "B\n\nC\n\nA\n\nD", "B\n\nC\n\nD\n\nA", 0},
		"repeated blocks":       {"x\n\nx\n\nx\n\nx", "y\n\nx\n\nx\n\nx", "x\n\nx\n\nx\n\nz", "y\n\nx\n\nx\n\nz", 0},
		"headings become text":  {"# A\n# B", "A\n# B", "# A\nB", "A\n\nB", 0},
		"list items":            {"- a\n- b\n", "- a1\n- b\n- c\n", "- a\n- b2\n- d\n", "- a1\n- b2\n- c\n- d\n", 0},
		"loose list":            {"- a\n\n- b\n", "- a\n\n- b\n\n- c\n", "- a\n\n- b\n\n- d\n", "- a\n\n- b\n\n- c\n\n- d\n", 0},
		"nested items":          {"- a\n  - x\n  - y", "- a1\n  - x1\n  - y", "- a\n  - x\n  - y2", "- a1\n  - x1\n  - y2", 0},
		"both nest":             {"- a\n- b", "- a\n  - x\n- b", "- a\n  - y\n- b", "- a\n  - x\n  - y\n- b", 0},
		"renumbered":            {"1. a\n2. b", "1. n\n2. a\n3. b", "1. a\n2. b2", "1. n\n2. a\n3. b2", 0},
		"a list emptied":        {"A\n\n- a\n- b\n\nB", "A\n\n- a\n\nB", "A\n\n- b\n\nB", "A\n\nB", 0},
		"table rows":            {grid2 + "|1|2|\n|3|4|\n", grid2 + "|1|9|\n|3|4|\n|5|6|\n", grid2 + "|1|2|\n|3|8|\n|7|7|\n", grid2 + "|1|9|\n|3|8|\n|5|6|\n|7|7|\n", 0},
		"padded cells":          {grid2 + "|1|2|\n|3|4|", "| a  | b |\n|----|---|\n| 10 | 2 |\n| 3  | 4 |", grid2 + "|1|2|\n|3|8|", "| a  | b |\n|----|---|\n| 10 | 2 |\n|3|8|", 0},
		"new front matter":      {"A", "N\n\nA", "---\nk: v\n---\nA", "---\nk: v\n---\n\nN\n\nA", 0},

		"one paragraph":     {"A\n\nB\n\nC", "A\n\nMine\n\nC", "A\n\nYours\n\nC2", "A\n\n" + both + "Mine\n\nYours\n\nC2", 1},
		"edit of a deleted": {"A\n\nB\n\nC", "A\n\nC", "A\n\nB2\n\nC", "A\n\n" + deleted + "B2\n\nC", 1},
		"fenced code":       {"```\na\n\nb\n```", "```\na1\n\nb\n```", "```\na\n\nb2\n```", both + "```\na1\n\nb\n```\n\n```\na\n\nb2\n```", 1},
		"front matter":      {"---\na: 1\n\nb: 1\n---\nA", "---\na: 2\n\nb: 1\n---\nA", "---\na: 1\n\nb: 2\n---\nA", "---\na: 2\n\nb: 1\n---\n\n" + both + "---\na: 1\n\nb: 2\n---\nA", 1},
		"one item":          {"- a\n- b", "- a\n- b1", "- a\n- b2", "- a\n- " + bothChanged + "\n- b1\n- b2", 1},
		"one row":           {grid2 + "|1|2|", grid2 + "|1|3|", grid2 + "|1|4|", grid2 + "| " + bothChanged + " |\n|1|3|\n|1|4|", 1},
		"row of a deleted":  {"A\n\n" + grid2 + "|1|2|", "A", "A\n\n" + grid2 + "|1|2|\n|3|4|", "A\n\n" + deleted + grid2 + "|1|2|\n|3|4|", 1},
		"swapped columns":   {grid2 + "|1|2|", "|b|a|\n|-|-|\n|2|1|", grid2 + "|1|2|\n|3|4|", both + "|b|a|\n|-|-|\n|2|1|\n\n" + grid2 + "|1|2|\n|3|4|", 1},
	} {
		got := KeepBoth(c.base, c.current, c.incoming)
		assert.Equal(t, c.want, got.Text, name)
		assert.Len(t, got.Clashes, c.clashes, name)
		assert.Len(t, KeepBoth(c.base, c.incoming, c.current).Clashes, c.clashes, "%s, the other way round", name)
	}
}

func TestKeepCurrentTakesOnlyWhatDoesNotClash(t *testing.T) {
	t.Parallel()
	got := KeepCurrent("A\n\n- b\n- c\n\nD", "A1\n\n- b1\n- c", "A2\n\n- b2\n- c2\n\nD2")
	assert.Equal(t, Result{"A1\n\n- b1\n- c2", []Clash{{"A1", "A2"}, {"- b1", "- b2"}, {"", "D2"}}}, got)
}

// draft is a page as blocks of lines, so that a test knows what it changed.
type draft [][]string

type author struct {
	*rand.Rand
	name  string
	lines int
}

func (a *author) words() string {
	a.lines++
	return fmt.Sprintf("%s%d %x 退货%x.", a.name, a.lines, a.Uint64(), a.Uint32())
}

func (a *author) block() []string {
	return [][]string{
		{a.words()}, {a.words(), a.words() + "  "}, {"## " + a.words()}, {"> " + a.words()}, {"***"}, {"Same again."},
		{"```", a.words(), "", a.words(), "```"},
		{"- " + a.words(), "  - " + a.words(), "- " + a.words()},
		{"1. " + a.words(), "2. " + a.words()},
		{"| a | b |", "|---|---|", "| " + a.words() + " | 1 |", "| " + a.words() + " | 2 |"},
	}[a.IntN(10)]
}

func (a *author) edit(d draft) draft {
	d = slices.Clone(d)
	for range 1 + a.IntN(4) {
		if len(d) == 0 || a.IntN(5) == 0 {
			d = slices.Insert(d, a.IntN(len(d)+1), a.block())
			continue
		}
		i := a.IntN(len(d))
		lines := slices.Clone(d[i])
		l := a.IntN(len(lines))
		switch a.IntN(5) {
		case 0:
			d = slices.Delete(d, i, i+1)
		case 1:
			d = slices.Delete(d, i, i+1)
			d = slices.Insert(d, a.IntN(len(d)+1), lines)
		case 2:
			d[i] = a.block()
		case 3:
			d[i] = slices.Insert(lines, l, strings.Replace(lines[l], "退货", a.words(), 1))
		default:
			lines[l] = strings.Replace(lines[l], "退货", a.words(), 1)
			d[i] = lines
		}
	}
	return d
}

func (d draft) text(newline string) string {
	var blocks []string
	for _, lines := range d {
		blocks = append(blocks, strings.Join(lines, newline))
	}
	return strings.Join(blocks, newline+newline)
}

// wordsOf is a draft's unique lines, without the numbers that a merge may change.
func (d draft) wordsOf() (lines []string) {
	for _, line := range slices.Concat(d...) {
		if strings.Contains(line, " ") && line != "Same again." && line != "| a | b |" {
			lines = append(lines, strings.TrimLeft(line, "12"))
		}
	}
	return lines
}

func TestAMergeNeverDropsWhatOneSideAddedOrChanged(t *testing.T) {
	t.Parallel()
	clean := 0
	const seeds = 1500
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		var original draft
		for first := (&author{Rand: random, name: "o"}); len(original) < int(seed%14); {
			original = append(original, first.block())
		}
		mine, yours := (&author{Rand: random, name: "m"}).edit(original), (&author{Rand: random, name: "y"}).edit(original)
		newline := []string{"\n", "\r\n"}[seed%2]
		got := KeepBoth(original.text(newline), mine.text(newline), yours.text(newline))

		for _, line := range slices.Concat(mine.wordsOf(), yours.wordsOf()) {
			changed := !slices.Contains(original.wordsOf(), line)
			keptByBoth := slices.Contains(mine.wordsOf(), line) && slices.Contains(yours.wordsOf(), line)
			if changed || keptByBoth {
				require.Contains(t, got.Text, line, "seed %d", seed)
			}
		}
		for _, line := range original.wordsOf() {
			if !slices.Contains(mine.wordsOf(), line) && !slices.Contains(yours.wordsOf(), line) {
				require.NotContains(t, got.Text, line, "seed %d", seed)
			}
		}
		require.Equal(t, len(got.Clashes), strings.Count(got.Text, Marker), "seed %d", seed)
		if len(got.Clashes) == 0 {
			clean++
		}
	}
	assert.Greater(t, clean, seeds/2, "keeping everything twice would pass the rest")
}

func TestEditsOfDifferentBlocksMergeExactly(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 2)), name: "o"}
		var original, mine, yours, want draft
		for range 12 {
			was := a.block()
			is := strings.Split(strings.Replace(strings.Join(was, "\n"), "退货", "换货", 1), "\n")
			sides := [][2][]string{{was, was}, {is, was}, {was, is}}
			n := a.IntN(3)
			original, mine, yours, want = append(original, was), append(mine, sides[n][0]), append(yours, sides[n][1]), append(want, sides[min(n, 1)][0])
		}
		require.Equal(t, Result{Text: want.text("\n")}, KeepBoth(original.text("\n"), mine.text("\n"), yours.text("\n")), "seed %d", seed)
	}
}

func TestLargeAndRepetitivePagesMerge(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{"x\n\n", "- x\n", "|x|\n|-|\n", "> ", "- ", "[a]: b\n", "[*a"} {
		page := "First\n\n" + strings.Repeat(unit, 20000) + "\n\nLast"
		mine, yours := strings.Replace(page, "First", "Mine", 1), strings.Replace(page, "Last", "Yours", 1)
		got := KeepBoth(page, mine, yours)
		assert.Equal(t, Result{Text: strings.Replace(mine, "Last", "Yours", 1)}, got, "%q", unit)
	}

	var was, mine, yours strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&was, "line %d\n\n", i)
		fmt.Fprintf(&mine, "mine %d\n\n", i)
		fmt.Fprintf(&yours, "yours %d\n\n", i)
	}
	assert.Len(t, KeepBoth(was.String(), mine.String(), yours.String()).Clashes, 5000)
}

func TestFollowTracksBlocksThroughEditsAndMoves(t *testing.T) {
	t.Parallel()
	before := Blocks("# Plan\n\nShip the order on Friday.\n\n- pack\n- label\n\n华东仓的退货率偏高\n\nOld news")
	after := Blocks("华东仓的退货率偏高了\n\n# Plan\n\nNew first.\n\nShip the order on Monday.\n\n- label\n\nSomething else")
	assert.Equal(t, []int{1, 3, Gone, 4, 0, Gone}, Follow(before, after))
	assert.Equal(t, []any{"- label", 2, 6}, []any{before[3].Text, before[3].Top, before[3].Line})
}

func FuzzSplitAndMerge(f *testing.F) {
	f.Add("\n\n- a\n\t- b\n\n      code\n-\n\nT\n===\n<div>\n\n", "- - a\n  - b\r\n", "a|b\n-|-\nc\n \n")
	f.Add("---\nk: v\n---", "\uFEFF", "1.\n\t-\n2) x\r")
	f.Fuzz(func(t *testing.T, was, now, sent string) {
		d := split(was)
		require.Equal(t, was, d.lead+rejoin(t, d.blocks))
		Follow(Blocks(was), Blocks(now))
		got := KeepBoth(was, now, sent)
		require.GreaterOrEqual(t, strings.Count(got.Text, Marker), len(got.Clashes))
	})
}

func rejoin(t *testing.T, blocks []block) string {
	var text strings.Builder
	for _, b := range blocks {
		if b.parts != nil {
			require.Equal(t, b.text, rejoin(t, b.parts))
		}
		text.WriteString(b.text + b.gap)
	}
	return text.String()
}
