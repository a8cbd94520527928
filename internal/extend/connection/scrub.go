package connection

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Hidden stands where a secret was.
const Hidden = "[hidden]"

// Shorter secrets and encodings would be found all over ordinary text.
const shortestSecret, shortestEncoding = 4, 8

// Scrubber takes secrets out of text. It finds them plain, in base64 and in hex,
// in either case, with any characters escaped as for a URL, JSON or HTML, and
// broken over lines.
type Scrubber struct {
	// forms are lower-cased, and listed by their first byte, longest first.
	forms [256][]string
	all   []string
}

// NewScrubber makes a scrubber for some secrets.
func NewScrubber(secrets ...string) *Scrubber {
	s := &Scrubber{}
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			s.all = append(s.all, formsOf(secret)...)
		}
	}
	slices.SortFunc(s.all, func(a, b string) int { return 2*(len(b)-len(a)) + strings.Compare(a, b) })
	s.all = slices.Compact(s.all)
	for _, form := range s.all {
		s.forms[form[0]] = append(s.forms[form[0]], form)
	}
	return s
}

func formsOf(secret string) []string {
	quoted, _ := json.Marshal(secret) // A string always encodes.
	encodings := []string{hex.EncodeToString([]byte(secret))}
	for _, text := range []string{secret, url.QueryEscape(secret), string(quoted[1 : len(quoted)-1])} {
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			// Inside longer text it may start at any of three offsets, and its
			// first and last characters then depend on its neighbours.
			for offset, skip := range []int{0, 2, 3} {
				padded := append(make([]byte, offset), text...)
				encodings = append(encodings, alphabet.EncodeToString(padded)[skip:len(padded)*8/6])
			}
		}
	}
	encodings = slices.DeleteFunc(encodings, func(form string) bool { return len(form) < shortestEncoding })
	var forms []string
	for _, form := range append(encodings, secret) {
		form = strings.Map(func(r rune) rune {
			if isFiller(r) {
				return -1
			}
			return fold(r)
		}, form)
		if len(form) >= shortestSecret {
			forms = append(forms, form)
		}
	}
	return forms
}

// String is [Scrubber.Bytes] for a string.
func (s *Scrubber) String(text string) string { return string(s.Bytes([]byte(text))) }

// Bytes returns text with [Hidden] in place of every secret. Text that is built
// to make the search slow is hidden whole.
func (s *Scrubber) Bytes(text []byte) []byte {
	if len(s.all) == 0 {
		return text
	}
	m := matcher{text: text, allowance: 100_000 + 40*len(text)}
	var clean []byte
	kept := 0
	for at := 0; at < len(text); {
		end := s.secretAt(&m, at)
		switch {
		case m.allowance < 0:
			return []byte(Hidden)
		case end > 0:
			clean, kept, at = append(append(clean, text[kept:at]...), Hidden...), end, end
		default:
			at++
		}
	}
	if kept == 0 {
		return text
	}
	return append(clean, text[kept:]...)
}

// secretAt is where a secret that starts at a place ends, or zero.
func (s *Scrubber) secretAt(m *matcher, at int) int {
	first := byte(fold(rune(m.text[at])))
	for _, form := range s.forms[first] {
		if end := m.match(form, at); end > 0 {
			return end
		}
	}
	if r, size := unescape(m.text[at:]); size > 0 {
		for _, form := range s.forms[string(fold(r))[0]] {
			if end := m.match(form, at); end > 0 {
				return end
			}
		}
	}
	return 0
}

type matcher struct {
	text      []byte
	allowance int
}

// match is where form ends if the text spells it from a place on, or zero.
func (m *matcher) match(form string, at int) int {
	for form != "" {
		if m.allowance--; m.allowance < 0 || at >= len(m.text) {
			return 0
		}
		want, wantSize := utf8.DecodeRuneInString(form)
		got, size := utf8.DecodeRune(m.text[at:])
		escaped, escapedSize := unescape(m.text[at:])
		switch literal := fold(got) == want; {
		case escapedSize > 0 && fold(escaped) == want:
			// A secret may itself hold what looks like an escape.
			if literal {
				if end := m.match(form[wantSize:], at+escapedSize); end > 0 {
					return end
				}
				escapedSize = size
			}
			form, at = form[wantSize:], at+escapedSize
		case literal, want == ' ' && got == '+':
			form, at = form[wantSize:], at+size
		case escapedSize > 0 && (escaped == '%' || escaped == '\\' || escaped == '&') && want != escaped:
			return m.matchNested(form, escaped, at+escapedSize)
		case isFiller(got):
			at += size
		case escapedSize > 0 && isFiller(escaped):
			at += escapedSize
		default:
			return 0
		}
	}
	return at
}

// matchNested goes on where the mark that opens an escape was itself escaped,
// as in a URL inside JSON.
func (m *matcher) matchNested(form string, mark rune, at int) int {
	want, wantSize := utf8.DecodeRuneInString(form)
	rest := m.text[at:min(at+longestEscape, len(m.text))]
	if got, size := unescape(append([]byte{byte(mark)}, rest...)); size > 0 && fold(got) == want {
		return m.match(form[wantSize:], at+size-1)
	}
	return 0
}

// isFiller is true of line breaks, and of the zeros between the letters of UTF-16.
func isFiller(r rune) bool { return r == '\n' || r == '\r' || r == 0 }

func fold(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

const longestEscape = 32

// unescape reads the escaped character that text starts with. Its size is zero if there is none.
func unescape(text []byte) (r rune, size int) {
	text = text[:min(len(text), longestEscape)]
	switch text[0] {
	case '%':
		return unescapeURL(text)
	case '\\':
		return unescapeJSON(text)
	case '&':
		if end := bytes.IndexByte(text, ';'); end > 0 {
			if plain := []rune(html.UnescapeString(string(text[:end+1]))); len(plain) == 1 {
				return plain[0], end + 1
			}
		}
	}
	return 0, 0
}

func unescapeURL(text []byte) (rune, int) {
	var decoded []byte
	for at := 0; at < len(text) && text[at] == '%'; {
		at++
		for bytes.HasPrefix(text[at:], []byte("25")) && number(text[at+2:], 2) >= 0 && !isPlain(number(text[at+2:], 2)) {
			at += 2 // It was escaped twice.
		}
		b := number(text[at:], 2)
		if b < 0 {
			break
		}
		if decoded, at = append(decoded, byte(b)), at+2; utf8.FullRune(decoded) {
			r, _ := utf8.DecodeRune(decoded)
			return r, at
		}
	}
	return 0, 0
}

func isPlain(r rune) bool { return 'a' <= fold(r) && fold(r) <= 'z' || '0' <= r && r <= '9' }

func unescapeJSON(text []byte) (rune, int) {
	if len(text) < 2 {
		return 0, 0
	}
	// JSON inside JSON has three backslashes before a quote or a slash.
	if rest, nested := bytes.CutPrefix(text, []byte(`\\\`)); nested && len(rest) > 0 && (rest[0] == '"' || rest[0] == '/') {
		return rune(rest[0]), 4
	}
	if i := strings.IndexByte(`"'\/nrt`, text[1]); i >= 0 {
		return rune("\"'\\/\n\r\t"[i]), 2
	}
	r := number(text[2:], 4)
	switch {
	case text[1] != 'u' || r < 0:
		return 0, 0
	case utf16.IsSurrogate(r) && bytes.HasPrefix(text[6:], []byte(`\u`)):
		return utf16.DecodeRune(r, number(text[8:], 4)), min(12, len(text))
	}
	return r, 6
}

// number reads so many hex digits, or is negative.
func number(text []byte, digits int) rune {
	if len(text) < digits {
		return -1
	}
	n, err := strconv.ParseUint(string(text[:digits]), 16, 32)
	if err != nil {
		return -1
	}
	return rune(n)
}
