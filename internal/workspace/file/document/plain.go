package document

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"atrium/internal/workspace/plaintext"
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
		if label, err = plaintext.Encoding(bytes.NewReader(raw)); err != nil {
			return text, unreadable("%s", err)
		}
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
