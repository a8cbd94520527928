package document

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/responses"
	"golang.org/x/text/width"
)

// A PDF holds letters at positions, in any order, and no lines or columns.
// layOut finds those again, and keeps them with line breaks and spaces.
func layOut(letters []*responses.GetPageTextStructuredChar) string {
	phrases := phrasesOf(letters)
	if len(phrases) == 0 {
		return ""
	}
	margin, length, cells := math.Inf(1), 0.0, 0
	for _, p := range phrases {
		margin, length, cells = min(margin, p.left), length+p.right-p.left, cells+cellsOf(p.text)
	}
	cellWidth := max(length/float64(cells), 1)

	const widest = 200
	var out strings.Builder
	for _, line := range linesOf(phrases) {
		column := 0
		for i, p := range line {
			gap := max(int(math.Round(min((p.left-margin)/cellWidth, widest)))-column, 0)
			if i > 0 {
				gap = max(gap, 2)
			}
			out.WriteString(strings.Repeat(" ", gap))
			out.Write(p.text)
			column += gap + cellsOf(p.text)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// phrase is letters that stand close together on one line. Its box is measured
// with the page turned so that they are upright.
type phrase struct {
	text                     []byte
	turns                    int
	left, right, bottom, top float64
}

func (p phrase) height() float64 { return p.top - p.bottom }
func (p phrase) middle() float64 { return (p.top + p.bottom) / 2 }

func upright(letter *responses.GetPageTextStructuredChar) phrase {
	at := letter.PointPosition
	p := phrase{text: []byte(letter.Text), left: at.Left, right: at.Right, bottom: at.Bottom, top: at.Top}
	p.turns = int(math.Round(letter.Angle/(math.Pi/2))) % 4
	for range p.turns {
		p.left, p.right, p.bottom, p.top = -p.top, -p.bottom, p.left, p.right
	}
	return p
}

// continues reports whether next is near enough to belong to the phrase.
func (p phrase) continues(next phrase) bool {
	size := max(p.height(), next.height())
	gap := max(next.left-p.right, p.left-next.right) // Either way, for scripts that run leftwards.
	return p.turns == next.turns && gap < 1.5*size && math.Abs(next.middle()-p.middle()) < size
}

func phrasesOf(letters []*responses.GetPageTextStructuredChar) (phrases []phrase) {
	var blanks string
	for _, letter := range letters {
		if letter.Text == "\x02" { // PDFium's mark for a hyphen that ends a line.
			letter.Text = "-"
		}
		if !strings.ContainsFunc(letter.Text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsControl(r) }) {
			blanks += letter.Text
			continue
		}
		next := upright(letter)
		if last := len(phrases) - 1; last >= 0 && !strings.Contains(blanks, "\n") && phrases[last].continues(next) {
			p := &phrases[last]
			if blanks != "" {
				p.text = append(p.text, ' ')
			}
			p.text = append(p.text, next.text...)
			p.left, p.right, p.bottom, p.top = min(p.left, next.left), max(p.right, next.right), min(p.bottom, next.bottom), max(p.top, next.top)
		} else {
			phrases = append(phrases, next)
		}
		blanks = ""
	}
	return phrases
}

// linesOf sorts phrases into lines, from the top and from the left.
func linesOf(phrases []phrase) (lines [][]phrase) {
	slices.SortStableFunc(phrases, func(a, b phrase) int {
		return cmp.Or(cmp.Compare(a.turns, b.turns), cmp.Compare(b.middle(), a.middle()))
	})
	for len(phrases) > 0 {
		first, n := phrases[0], 1
		for n < len(phrases) && phrases[n].turns == first.turns && first.middle()-phrases[n].middle() < max(first.height(), phrases[n].height())/2 {
			n++
		}
		slices.SortStableFunc(phrases[:n], func(a, b phrase) int { return cmp.Compare(a.left, b.left) })
		lines, phrases = append(lines, phrases[:n]), phrases[n:]
	}
	return lines
}

// cellsOf is the width of text in a fixed-width font.
func cellsOf(text []byte) (cells int) {
	for _, r := range string(text) {
		cells++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
	}
	return cells
}
