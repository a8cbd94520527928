// Package plaintext says which encoding a text file is in.
package plaintext

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/gogs/chardet"

	"atrium/internal/kernel/fault"
)

const (
	sampleSize = 64 << 10
	longestRun = 16 << 20
	// leastSure is the detector's confidence, out of 100, below which it is not believed.
	leastSure = 60
)

// Encoding is UTF-8 for all that is valid as such, and otherwise what the
// detector says. Where that is unsure, a few accents are the web's default,
// Windows-1252. Anything else is an error, since a wrong guess would garble
// text without anyone noticing.
func Encoding(file io.Reader) (string, error) {
	sample, err := beyondASCII(file)
	if err != nil || utf8.Valid(sample) {
		return "utf-8", err
	}
	if guess, err := chardet.NewTextDetector().DetectBest(sample); err == nil && guess.Confidence >= leastSure {
		return guess.Charset, nil
	}
	if hasRun(sample) {
		return "", fault.New(fault.InvalidInput,
			"the file is not UTF-8, and has too little text to tell what it is: set its `encoding`, such as gbk, big5 or windows-1251")
	}
	return "windows-1252", nil
}

// hasRun reports whether a word is mostly bytes beyond ASCII, as no accented Latin one is.
func hasRun(sample []byte) bool {
	return slices.ContainsFunc(bytes.Fields(sample), func(word []byte) bool {
		high := len(slices.DeleteFunc(slices.Clone(word), func(b byte) bool { return b < utf8.RuneSelf }))
		return high > 1 && 2*high > len(word)
	})
}

// beyondASCII samples the words that tell encodings apart, from the whole file,
// whose first accent may be in its last line.
func beyondASCII(file io.Reader) (sample []byte, err error) {
	isHigh := func(r rune) bool { return r >= utf8.RuneSelf }
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, longestRun)
	for len(sample) < sampleSize && lines.Scan() {
		if !bytes.ContainsFunc(lines.Bytes(), isHigh) {
			continue
		}
		for word := range bytes.FieldsFuncSeq(lines.Bytes(), func(r rune) bool { return r < '@' }) {
			if bytes.ContainsFunc(word, isHigh) {
				sample = append(append(sample, word...), ' ')
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return sample, nil // Whoever reads the file has limits of its own.
	}
	return sample, lines.Err()
}
