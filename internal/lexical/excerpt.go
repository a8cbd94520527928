package lexical

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A long line is cut into segments, of which an excerpt shows a few.
const (
	segmentBytes  = 60
	segmentsShown = 4
)

// Excerpt is the line of text that meets most of the query or, of a long line,
// the best stretch. If nothing meets any of it, it is how the text starts.
func (q Query) Excerpt(text string) string {
	var best string
	most := -1
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if window, n := q.bestWindow(line); n > most {
			best, most = window, n
		}
		if most == len(q) {
			break
		}
	}
	return strings.Join(strings.Fields(best), " ")
}

func (q Query) bestWindow(line string) (window string, most int) {
	if len(line) <= segmentBytes*segmentsShown {
		return line, bits.OnesCount64(q.met(line))
	}
	var (
		segments []string
		met      []uint64
	)
	for rest := line; rest != ""; {
		segment := Head(rest, segmentBytes)
		segments, met, rest = append(segments, segment), append(met, q.met(segment)), rest[len(segment):]
	}
	from := 0
	for i := range segments {
		var together uint64
		for _, m := range met[i:min(i+segmentsShown-1, len(met))] {
			together |= m
		}
		if n := bits.OnesCount64(together); met[i] != 0 && n > most {
			from, most = max(i-1, 0), n // The segment before gives the match its context.
		}
	}
	to := min(from+segmentsShown, len(segments))
	window = strings.TrimSpace(strings.Join(segments[from:to], ""))
	if from > 0 {
		window = "…" + window
	}
	if to < len(segments) {
		window += "…"
	}
	return window, most
}

// Head is the start of text, at most size bytes of it. It ends between two words
// if it can, and always between two characters.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 1 && !utf8.RuneStart(text[size]) {
		size--
	}
	head := text[:size]
	at := strings.LastIndexAny(head, " \t，。；、！？")
	if at < 0 {
		at = strings.LastIndexFunc(head, func(r rune) bool { return scriptOf(r) != spaced })
	}
	if at < 0 {
		return head
	}
	_, width := utf8.DecodeRuneInString(head[at:])
	return head[:at+width]
}
