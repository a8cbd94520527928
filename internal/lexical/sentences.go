package lexical

import (
	"regexp"
	"strings"
)

// sentenceEnd wants a space after a full stop, which spares numbers and addresses.
var sentenceEnd = regexp.MustCompile(`[.!?;]\s+|[\n。！？；]`)

// Sentences cuts text into its sentences and lines, without those that have no [Tokens].
func Sentences(text string) (sentences []string) {
	add := func(sentence string) {
		if len(Tokens(sentence)) > 0 {
			sentences = append(sentences, strings.TrimSpace(sentence))
		}
	}
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		add(text[start:end[1]])
		start = end[1]
	}
	add(text[start:])
	return sentences
}

// Spell writes identifiers as plain words.
//
//	Spell("shop.listOrders_v2") // shop list Orders v 2
func Spell(text string) string {
	var spelled []string
	for w := range words(text) {
		for _, part := range split([]rune(w.text), startsPart) {
			spelled = append(spelled, string(part))
		}
	}
	return strings.Join(spelled, " ")
}
