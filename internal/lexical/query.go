package lexical

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Need says what a [Clause] means for a match.
type Need int

const (
	// Required clauses must all be met.
	Required Need = iota
	// Pair clauses are neighbouring characters. Half of them must be met, since
	// some straddle two words, which the text may well have apart.
	Pair
	// Preferred clauses only rank.
	Preferred
)

// Clause is met by Term or, unless Prefix is empty, any term that starts with Prefix.
type Clause struct {
	Term, Prefix string
	Need         Need
}

// Query is what someone typed, as clauses over [Terms]. No character in it has
// a special meaning.
type Query []Clause

// ParseQuery reads text whose last word may be unfinished. The commonest English
// words count only when there are no others.
func ParseQuery(text string) Query {
	all := slices.Collect(words(text))
	telling := func(w word) bool { return w.id != "" || !stopWords[fold(w.text)] }
	anyTelling := slices.ContainsFunc(all, telling)

	var q Query
	add := func(c Clause) {
		if !slices.Contains(q, c) {
			q = append(q, c)
		}
	}
	for i, w := range all {
		last := i == len(all)-1
		switch {
		case w.script == unspaced:
			for character := range strings.SplitSeq(w.text, "") {
				add(Clause{Term: character})
			}
			if characters := []rune(w.text); len(characters) > 1 {
				for _, pair := range bigrams(characters) {
					add(Clause{Term: pair, Need: Pair})
				}
			}
		case !last && all[i+1].id != "" && w.id == "": // The next word's id stands for both.
		case telling(w) || !anyTelling:
			for _, c := range wordClauses(w, last) {
				add(c)
			}
		}
	}
	return q
}

func wordClauses(w word, unfinished bool) []Clause {
	written := fold(w.text)
	if w.id != "" {
		written = fold(w.id)
	}
	term := written
	if !hasDigit(term) {
		term = stem(term)
	}
	if !unfinished || utf8.RuneCountInString(written) == 1 {
		return []Clause{{Term: term}}
	}
	return []Clause{{Term: term, Prefix: written}, {Term: term, Need: Preferred}}
}

// met has a bit for each of the first 64 clauses that text meets.
func (q Query) met(text string) (bits uint64) {
	for term := range termsOf(text) {
		for i, c := range q {
			if term == c.Term || c.Prefix != "" && strings.HasPrefix(term, c.Prefix) {
				bits |= 1 << i
			}
		}
	}
	return bits
}
