package seo

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"atrium/internal/lexical"
)

// A phrase has up to this many English words, or from two to this many Chinese characters.
const longestEnglish, longestChinese = 3, 6

// run is words or Chinese characters that follow each other with no
// punctuation or filler between them. Every phrase is part of one.
type run struct {
	written []string
	stems   []string
	chinese bool
	page    int
	field   field
}

var (
	// unit is one Chinese character, one word, or one mark that ends a run.
	unit = regexp.MustCompile(`\p{Han}|(?:[^\P{L}\p{Han}]|[\p{N}\p{M}])+(?:[-'’](?:[^\P{L}\p{Han}]|\p{N})+)*|\S`)

	// The search index drops the commonest English words. These make no keyword either.
	englishFiller = setOf(`after again all always because before between both click copyright don't down each even ever every get gets
		got it's let like made make makes many more most much must need needs never no not now off once one only other out over own
		per read really same see since still through two under until up use used uses using via want way we're well without yet you're`)
	chineseFiller = strings.NewReplacer(pairedWith(" , ", `我们 你们 他们 它们 可以 这个 那个 这些 那些 一个 一些 以及 或者 因为 所以 但是
		如果 如何 怎么 什么 没有 已经 就是 还是 非常 更多 需要 的 了 是 吗 呢 吧 很`)...)
	// These begin or end a phrase far more often by chance than as part of a word.
	chineseEdges = setOf("和 与 及 或 也 就 而 把 被 让 这 那 我 你 他 她 它 们")
)

func pairedWith(replacement, list string) (pairs []string) {
	for word := range strings.FieldsSeq(list) {
		pairs = append(pairs, word, replacement)
	}
	return pairs
}

// splitter cuts text into runs. It remembers stems, which are slow to work out.
type splitter map[string]string

func (stems splitter) runs(text string, page int, where field) (runs []run) {
	open := false
	for _, u := range unit.FindAllString(chineseFiller.Replace(strings.ToLower(norm.NFKC.String(text))), -1) {
		stem, known := stems[u]
		if !known {
			stem = stemOf(u)
			stems[u] = stem
		}
		if stem == "" {
			open = false
			continue
		}
		if chinese := strings.ContainsFunc(u, isHan); !open || runs[len(runs)-1].chinese != chinese {
			runs, open = append(runs, run{chinese: chinese, page: page, field: where}), true
		}
		last := &runs[len(runs)-1]
		last.written, last.stems = append(last.written, u), append(last.stems, stem)
	}
	return runs
}

// stemOf is empty for what can be no part of a phrase.
func stemOf(u string) string {
	const longestWord = 40
	if len(u) == 1 || len(u) > longestWord || !strings.ContainsFunc(u, unicode.IsLetter) || englishFiller[strings.ReplaceAll(u, "’", "'")] {
		return ""
	}
	return strings.Join(lexical.Tokens(u), "-")
}

// sighting is one place where a phrase starts.
type sighting struct {
	*run
	at int
}

// phrase is a sequence that occurs more than once.
type phrase struct {
	length    int
	sightings []sighting
}

// recurring finds the phrases that stand on their own. Chinese has no spaces,
// so this is also how its words are found with no dictionary: 啡豆 is none,
// because 咖 nearly always comes before it.
func recurring(runs []run) (found []phrase) {
	var everywhere phrase
	for i := range runs {
		for at := range runs[i].stems {
			everywhere.sightings = append(everywhere.sightings, sighting{&runs[i], at})
		}
	}
	for queue := []phrase{everywhere}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		after := p.neighbours(p.length)
		for _, sightings := range after {
			if longer := (phrase{p.length + 1, sightings}); len(sightings) > 1 && longer.fits() {
				queue = append(queue, longer)
			}
		}
		if p.length > 0 && p.wellFormed() && p.varies(after) && p.varies(p.neighbours(-1)) {
			found = append(found, p)
		}
	}
	return found
}

// neighbours groups the sightings by what stands at an offset from their start.
func (p phrase) neighbours(offset int) map[string][]sighting {
	groups := map[string][]sighting{}
	for _, s := range p.sightings {
		if i := s.at + offset; i >= 0 && i < len(s.stems) {
			groups[s.stems[i]] = append(groups[s.stems[i]], s)
		}
	}
	return groups
}

// varies reports whether no one neighbour is there more than three times in four.
func (p phrase) varies(neighbours map[string][]sighting) bool {
	for _, sightings := range neighbours {
		if 4*len(sightings) > 3*len(p.sightings) {
			return false
		}
	}
	return true
}

func (p phrase) chinese() bool { return p.sightings[0].chinese }

func (p phrase) fits() bool {
	return p.length <= longestEnglish || (p.chinese() && p.length <= longestChinese)
}

func (p phrase) wellFormed() bool {
	s := p.sightings[0]
	return !p.chinese() || (p.length > 1 && !chineseEdges[s.stems[s.at]] && !chineseEdges[s.stems[s.at+p.length-1]])
}

// spelling is how the phrase is most often written.
func (p phrase) spelling() string {
	gap, counts, best := " ", map[string]int{}, ""
	if p.chinese() {
		gap = ""
	}
	for _, s := range p.sightings {
		written := strings.Join(s.written[s.at:s.at+p.length], gap)
		if counts[written]++; counts[written] > counts[best] {
			best = written
		}
	}
	return best
}

func (p phrase) in(where field) bool {
	return slices.ContainsFunc(p.sightings, func(s sighting) bool { return s.field == where })
}
