package lexical

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Terms is the set of terms under which a [Query] finds text. It is wider than
// [Tokens]: it has every word as written beside its stem, so that half a word
// finds it; ids whole; and single characters beside their pairs.
//
//	Terms("Running BOX-12 退货") // running, run, box, 12, box12, 退, 货, 退货
func Terms(text string) []string { return slices.Sorted(maps.Keys(termsOf(text))) }

// TitleTerms is [Terms] with each word's initial, so that the first letter typed
// finds a title. In all the text there is, one letter would match too much.
func TitleTerms(title string) []string {
	terms := termsOf(title)
	for _, term := range slices.Collect(maps.Keys(terms)) {
		_, size := utf8.DecodeRuneInString(term)
		terms[term[:size]] = true
	}
	return slices.Sorted(maps.Keys(terms))
}

func termsOf(text string) map[string]bool {
	terms, stemmed := map[string]bool{}, map[string]bool{}
	add := func(written string) {
		term := fold(written)
		terms[term] = true
		if !hasDigit(term) && !stemmed[term] {
			stemmed[term], terms[stem(term)] = true, true
		}
	}
	for w := range words(text) {
		if w.script == unspaced {
			characters := []rune(w.text)
			for _, term := range slices.Concat(strings.Split(w.text, ""), bigrams(characters)) {
				terms[term] = true
			}
			continue
		}
		add(w.text)
		if parts := split([]rune(w.text), startsPart); len(parts) > 1 {
			for _, part := range parts {
				add(string(part))
			}
		}
		if w.id != "" {
			add(w.id)
		}
	}
	return terms
}

// word is a run of characters in one script.
type word struct {
	text   string
	script script
	// id is the word joined to the one before, if they make an id such as BOX-12.
	id string
}

func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var last, gap word
		for rest := norm.NFKC.String(text); rest != ""; {
			first, _ := utf8.DecodeRuneInString(rest)
			w := word{text: rest, script: scriptOf(first)}
			if end := strings.IndexFunc(rest, func(r rune) bool { return scriptOf(r) != w.script }); end >= 0 {
				w.text = rest[:end]
			}
			rest = rest[len(w.text):]
			if w.script == separator {
				gap = w
				continue
			}
			if last.script == spaced && w.script == spaced && len(gap.text) == 1 && strings.ContainsAny(gap.text, "-_./:") {
				w.id = joinID(last.text, w.text)
			}
			if last = w; !yield(w) {
				return
			}
		}
	}
}

// joinID makes SKU-88 the same as SKU88, but not 3.5 the same as 35.
func joinID(left, right string) string {
	switch {
	case hasDigit(left) && hasDigit(right):
		return left + "·" + right
	case hasDigit(left) || hasDigit(right):
		return left + right
	default:
		return ""
	}
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// fold is a word as it is indexed: without case, and no longer than is useful.
func fold(word string) string {
	const longest = 96
	if strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
		word = cases.Fold().String(word)
	} else {
		word = strings.ToLower(word)
	}
	if len(word) > longest {
		return strings.ToValidUTF8(word[:longest], "")
	}
	return word
}
