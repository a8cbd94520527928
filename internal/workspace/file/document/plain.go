package document

import (
	"io"
	"strings"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
)

// Plain reads a text file, in whichever encoding it is.
func Plain(file io.Reader) (text Text, err error) {
	// UTF-16 can be twice the size of the text that it holds.
	raw, err := io.ReadAll(io.LimitReader(file, 2*MaxText+4))
	if err != nil || len(raw) == 0 {
		return text, err
	}
	guess, err := chardet.NewTextDetector().DetectBest(raw)
	if err != nil {
		return text, unreadable("the encoding of the text is not recognised: save it as UTF-8")
	}
	// The two libraries spell one name differently.
	encoding, name := charset.Lookup(strings.Replace(guess.Charset, "GB-", "GB", 1))
	if encoding == nil {
		return text, unreadable("the text seems to be in %s, which cannot be read: save it as UTF-8", guess.Charset)
	}
	decoded, err := encoding.NewDecoder().Bytes(raw)
	text.Charset = name
	text.add(strings.TrimPrefix(string(decoded), "\uFEFF"))
	return text, err
}
