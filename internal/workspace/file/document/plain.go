package document

import (
	"io"
	"strings"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
)

// Plain reads a text file in an encoding, which is detected if it is not stated.
func Plain(file io.Reader, stated string) (text Text, err error) {
	// UTF-16 can be twice the size of the text that it holds.
	raw, err := io.ReadAll(io.LimitReader(file, 2*MaxText+4))
	if err != nil || len(raw) == 0 {
		return text, err
	}
	label := stated
	if label == "" {
		guess, err := chardet.NewTextDetector().DetectBest(raw)
		if err != nil {
			return text, unreadable("the encoding of the text is not recognised: save it again with its `encoding`")
		}
		label = guess.Charset
	}
	encoding, name := charset.Lookup(label)
	if encoding == nil {
		return text, unreadable("the text seems to be in %s, which cannot be read: save it again with its `encoding`", label)
	}
	decoded, err := encoding.NewDecoder().Bytes(raw)
	text.Charset = name
	text.add(strings.TrimPrefix(string(decoded), "\uFEFF"))
	return text, err
}
