package transfer

import (
	"fmt"
	"strings"

	"atrium/internal/workspace/table"
)

// notes tell of the decisions that may surprise whoever saved the file.
func (p *plan) notes() (notes []string) {
	if encoding := p.settings.Encoding; p.Encoding == "" && encoding != "" && !strings.HasPrefix(encoding, "utf") {
		notes = append(notes, fmt.Sprintf("The file is not UTF-8, and was read as %s.", encoding))
	}
	if p.Sheet == "" && len(p.sheets) > 1 {
		notes = append(notes, fmt.Sprintf("Of the workbook's %d sheets, only %q is read.", len(p.sheets), p.settings.Sheet))
	}
	if p.totalLine > 0 {
		notes = append(notes, fmt.Sprintf("Line %d is the total of the rows above it, and is left out.", p.totalLine))
	}
	for _, c := range p.kept() {
		if isNumeric(c.Type) && c.otherCurrency != "" {
			notes = append(notes, fmt.Sprintf("Column %q has amounts in both %s and %s, and only their numbers are kept.", c.Header, c.currency, c.otherCurrency))
		}
		for _, t := range []tally{c.numbers, c.dates} {
			if c.inferred && c.Type == table.Text && t.nearly() {
				notes = append(notes, fmt.Sprintf("Column %q is text, because of %.40q in line %d.", c.Header, t.odd.text, t.odd.line))
			}
		}
	}
	return notes
}
