package connection

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Hidden stands where a secret was.
const Hidden = "[hidden]"

const (
	// Shorter secrets and encodings would be found all over ordinary text.
	shortestSecret, shortestEncoding = 4, 8
	// deepestEscaping is how many times over a secret may be escaped, as in a URL inside JSON.
	deepestEscaping = 3
)

// Scrubber takes secrets out of text. It finds them plain, in base64 and in hex,
// in either case, escaped as for a URL, JSON or HTML, and broken over lines.
type Scrubber struct{ forms []string }

// NewScrubber makes a scrubber for some secrets.
func NewScrubber(secrets ...string) *Scrubber {
	var forms []string
	add := func(form string, shortest int) {
		if folded := folding.decode([]byte(form)); len(folded) >= shortest {
			forms = append(forms, string(folded))
		}
	}
	for _, secret := range secrets {
		add(secret, shortestSecret)
		for _, encoded := range encodings(secret) {
			add(encoded, shortestEncoding)
		}
	}
	slices.Sort(forms)
	return &Scrubber{slices.Compact(forms)}
}

func encodings(secret string) []string {
	if len(secret) < shortestSecret {
		return nil
	}
	quoted, _ := json.Marshal(secret) // A string always encodes.
	all := []string{hex.EncodeToString([]byte(secret))}
	for _, text := range []string{secret, url.QueryEscape(secret), string(quoted[1 : len(quoted)-1])} {
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			// Inside longer text it may start at any of three offsets, and its
			// first and last characters then depend on its neighbours.
			for offset, skip := range []int{0, 2, 3} {
				padded := append(make([]byte, offset), text...)
				all = append(all, alphabet.EncodeToString(padded)[skip:len(padded)*8/6])
			}
		}
	}
	return all
}

// String is [Scrubber.Bytes] for a string.
func (s *Scrubber) String(text string) string { return string(s.Bytes([]byte(text))) }

// Bytes returns text with [Hidden] in place of every secret.
func (s *Scrubber) Bytes(text []byte) []byte {
	if len(s.forms) == 0 {
		return text
	}
	found := s.find(text, deepestEscaping)
	if len(found) == 0 {
		return text
	}
	var clean []byte
	kept := 0
	for _, secret := range found {
		clean, kept = append(append(clean, text[kept:secret.from]...), Hidden...), secret.to
	}
	return append(clean, text[kept:]...)
}

type span struct{ from, to int }

// find looks in the text itself, and in what each kind of escape in it stands for.
func (s *Scrubber) find(text []byte, depth int) (found []span) {
	folded := folding.decode(text)
	for _, form := range s.forms {
		for at := 0; ; {
			next := bytes.Index(folded[at:], []byte(form))
			if next < 0 {
				break
			}
			found, at = append(found, span{at + next, at + next + len(form)}), at+next+len(form)
		}
	}
	found = folding.locate(text, merged(found))
	for i, escape := range escapes {
		if depth == 0 || bytes.IndexByte(text, escapeMarks[i]) < 0 {
			continue
		}
		if plain := escape.decode(text); !bytes.Equal(plain, text) {
			found = append(found, escape.locate(text, s.find(plain, depth-1))...)
		}
	}
	return merged(found)
}

// merged sorts spans, and joins those that overlap.
func merged(spans []span) (apart []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	for _, next := range spans {
		if last := len(apart) - 1; last >= 0 && next.from < apart[last].to {
			apart[last].to = max(apart[last].to, next.to)
		} else {
			apart = append(apart, next)
		}
	}
	return apart
}

// spelling appends what the start of text stands for, and says how much of text that took.
type spelling func(plain, text []byte) ([]byte, int)

const escapeMarks = `%\&`

var (
	escapes          = []spelling{unescapeURL, unescapeJSON, unescapeHTML}
	folding spelling = fold
)

func (read spelling) decode(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for size := 0; len(text) > 0; text = text[size:] {
		plain, size = read(plain, text)
	}
	return plain
}

// locate turns sorted spans of the decoded text into spans of text.
func (read spelling) locate(text []byte, spans []span) []span {
	var piece []byte
	at, size, decoded := 0, 0, 0
	// reach stops at the piece of text that gives one decoded byte.
	reach := func(index int) {
		for decoded <= index {
			at += size
			piece, size = read(piece[:0], text[at:])
			decoded += len(piece)
		}
	}
	for i, s := range spans {
		reach(s.from)
		spans[i].from = at
		reach(s.to - 1)
		spans[i].to = at + size
	}
	return spans
}

// fold evens out letter case and the two spellings of a space. It drops line
// breaks, and the zeros between the letters of UTF-16.
func fold(plain, text []byte) ([]byte, int) {
	switch b := text[0]; {
	case b == '\n' || b == '\r' || b == 0:
		return plain, 1
	case b == ' ':
		return append(plain, '+'), 1
	case 'A' <= b && b <= 'Z':
		return append(plain, b+'a'-'A'), 1
	default:
		return append(plain, b), 1
	}
}

func unescapeURL(plain, text []byte) ([]byte, int) {
	if text[0] == '%' && len(text) >= 3 {
		if longer, err := hex.AppendDecode(plain, text[1:3]); err == nil {
			return longer, 3
		}
	}
	return append(plain, text[0]), 1
}

func unescapeJSON(plain, text []byte) ([]byte, int) {
	if text[0] != '\\' || len(text) < 2 {
		return append(plain, text[0]), 1
	}
	if i := strings.IndexByte(`"'\/nrt`, text[1]); i >= 0 {
		return append(plain, "\"'\\/\n\r\t"[i]), 2
	}
	first, isUnit := codeUnit(text)
	if !isUnit {
		return append(plain, text[0]), 1
	}
	if second, isUnit := codeUnit(text[6:]); isUnit && utf16.IsSurrogate(first) {
		return utf8.AppendRune(plain, utf16.DecodeRune(first, second)), 12
	}
	return utf8.AppendRune(plain, first), 6
}

// codeUnit reads an escape such as \u00e9.
func codeUnit(text []byte) (rune, bool) {
	var unit [2]byte
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}

func unescapeHTML(plain, text []byte) ([]byte, int) {
	const longestEntity = 10
	if text[0] == '&' {
		if size := bytes.IndexByte(text[:min(len(text), longestEntity)], ';') + 1; size > 0 {
			if character := html.UnescapeString(string(text[:size])); utf8.RuneCountInString(character) == 1 {
				return append(plain, character...), size
			}
		}
	}
	return append(plain, text[0]), 1
}
