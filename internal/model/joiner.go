package model

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Joiner puts a streamed string back together. Some servers cut it in the middle
// of a character, and decoding each piece alone would damage both halves.
type Joiner struct {
	text    []byte
	pending string
}

// highSurrogate is the first half of an escaped emoji, at the end of a piece.
var highSurrogate = regexp.MustCompile(`\\u[dD][89abAB][0-9a-fA-F]{2}$`)

// Add takes the next piece as it was on the wire, quotes included, and returns
// the text that it completes. It ignores anything that is not a JSON string.
func (j *Joiner) Add(raw string) string {
	if len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	j.pending += raw[1 : len(raw)-1]
	if endsMidCharacter(j.pending) || highSurrogate.MatchString(j.pending) {
		return ""
	}
	piece := unescape(j.pending)
	j.text, j.pending = append(j.text, piece...), ""
	return piece
}

// String is everything added so far.
func (j *Joiner) String() string {
	return string(j.text) + unescape(j.pending)
}

func endsMidCharacter(text string) bool {
	for i := len(text) - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) {
			return !utf8.FullRuneInString(text[i:])
		}
	}
	return false
}

func unescape(text string) string {
	return strings.ToValidUTF8(gjson.Parse(`"`+text+`"`).Str, "\uFFFD")
}
