package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"atrium/internal/kernel/fault"
)

// sampleSize is how much text a guess is made from.
const sampleSize = 64 << 10

var (
	opensObject = regexp.MustCompile(`^\s*\{\s*"`)
	opensArray  = regexp.MustCompile(`^\s*\[\s*\{\s*"`)
)

func (r *Reader) openText(content *io.SectionReader, extension string) (err error) {
	o := &r.Options
	if o.Encoding == "" {
		if o.Encoding, err = detectEncoding(content); err != nil {
			return err
		}
	}
	encoding, err := htmlindex.Get(strings.NewReplacer("latin-1", "latin1", "gb-", "gb").Replace(strings.ToLower(o.Encoding)))
	if err != nil {
		return invalid("%q is not an `encoding` such as utf-8, gbk or windows-1252", o.Encoding)
	}
	o.Encoding, _ = htmlindex.Name(encoding) // It came from the same index.
	var decoder transform.Transformer = encoding.NewDecoder()
	if o.Encoding == "utf-8" {
		decoder = transform.Nop // So that a bad byte can be told from a real U+FFFD.
	}
	buffered := bufio.NewReaderSize(transform.NewReader(fromStart(content), unicode.BOMOverride(decoder)), sampleSize)
	text := newLines(buffered)
	text.decoded = o.Encoding != "utf-8"
	sample, err := buffered.Peek(sampleSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case 8*bytes.Count(sample, []byte{0}) > len(sample):
		return invalid("this is not text in %s: if it is a CSV, TSV or JSON Lines file, set its `encoding`, such as utf-16le", o.Encoding)
	case o.Format == "" && opensArray.Match(sample):
		return invalid("this is one JSON list: save it as JSON Lines, with one object on each line")
	case o.Format == JSONL, o.Format == "" && (extension == ".jsonl" || opensObject.Match(sample)):
		o.Format, r.read = JSONL, (&objects{lines: text, reader: r, columns: map[string]int{}}).read
		return nil
	}
	return r.openDelimited(text, sample, extension)
}

// detectEncoding looks at the whole file, whose first accent may be in its last line.
func detectEncoding(content *io.SectionReader) (string, error) {
	sample, err := beyondASCII(fromStart(content))
	switch {
	case err != nil:
		return "", err
	case bytes.HasPrefix(sample, []byte("\xff\xfe")):
		return "utf-16le", nil
	case bytes.HasPrefix(sample, []byte("\xfe\xff")):
		return "utf-16be", nil
	case utf8.Valid(sample), bytes.HasPrefix(sample, []byte(byteOrderMark)):
		return "utf-8", nil
	}
	const sure = 60
	if guess, err := chardet.NewTextDetector().DetectBest(sample); err == nil && guess.Confidence >= sure {
		return guess.Charset, nil
	}
	// A few words are too little for the detector.
	switch shape := string(shapeOf(sample)); {
	case !strings.Contains(shape, "HHH") && strings.Count(shape, "HH")*4 <= strings.Count(shape, "H"):
		return "windows-1252", nil
	case !strings.Contains(strings.ReplaceAll(shape, "HH", ""), "H") && isCommonChinese(sample):
		return "gbk", nil
	}
	return "", invalid("the file is not UTF-8, and too short to tell what it is: set its `encoding`, such as gbk, big5, shift_jis or windows-1251")
}

// shapeOf marks each byte beyond ASCII with an H.
func shapeOf(sample []byte) []byte {
	shape := bytes.Repeat([]byte{' '}, len(sample))
	for i, b := range sample {
		if b >= utf8.RuneSelf {
			shape[i] = 'H'
		}
	}
	return shape
}

// isCommonChinese reports whether pairs of bytes are GBK's punctuation and everyday characters.
func isCommonChinese(sample []byte) bool {
	var common, rare int
	for i := 0; i < len(sample); i++ {
		if lead := sample[i]; lead >= utf8.RuneSelf {
			if i++; lead >= 0xB0 && lead <= 0xD7 || lead == 0xA1 || lead == 0xA3 {
				common++
			} else {
				rare++
			}
		}
	}
	return common > 4*rare
}

// beyondASCII collects the words that tell encodings apart.
func beyondASCII(content io.Reader) (sample []byte, err error) {
	isHigh := func(r rune) bool { return r >= utf8.RuneSelf }
	for lines := newLines(content); len(sample) < sampleSize; {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if !bytes.ContainsFunc(line, isHigh) {
			continue
		}
		for word := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r < '@' }) {
			if bytes.ContainsFunc(word, isHigh) {
				sample = append(append(sample, word...), ' ')
			}
		}
	}
	return sample, nil
}

// lines splits text at LF, CRLF or a lone CR, and keeps the endings.
type lines struct {
	scanner *bufio.Scanner
	number  int
	// decoded is set if U+FFFD stands for bytes that a decoder could not read.
	decoded bool
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, sampleSize), maxRowBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data, "\r\n") + 1
		switch {
		case atEOF && end == 0 && len(data) > 0:
			end = len(data)
		case end == 0, !atEOF && end == len(data) && data[end-1] == '\r':
			return 0, nil, nil
		case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
			end++
		}
		return end, data[:end], nil
	})
	return &lines{scanner: scanner}
}

// next returns bytes that are good until it is called again.
func (l *lines) next() ([]byte, error) {
	if l.number++; l.scanner.Scan() {
		return l.scanner.Bytes(), nil
	}
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return nil, fault.New(fault.TooLarge, "line %d is longer than %d MB", l.number, maxRowBytes>>20)
	}
	return nil, cmp.Or(l.scanner.Err(), io.EOF)
}

// garbled is the flaw of text that its encoding could not decode.
func (l *lines) garbled(text string) string {
	if l.decoded && strings.Contains(text, "\uFFFD") || !utf8.ValidString(text) {
		return "it has characters that cannot be read: set the right `encoding`"
	}
	if strings.Contains(text, "\x00") {
		return "it has a NUL character, which text cannot hold"
	}
	return ""
}
