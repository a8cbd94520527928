package transfer

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"atrium/internal/workspace/sheet"
)

var totalLabel = regexp.MustCompile(`^(?i)\s*((grand )?totals?|sum|summe|gesamt|合计|总计|合計|總計)[:：]?\s*$`)

// isTotal reports whether a row is labelled as the total of those weighed so
// far, and really is: imported, it would double every sum.
func (p *plan) isTotal(row sheet.Row) bool {
	label := slices.IndexFunc(row.Cells, func(cell sheet.Cell) bool { return cell.Text != "" })
	if p.rows < 2 || label < 0 || !totalLabel.MatchString(row.Cells[label].Text) {
		return false
	}
	for i, cell := range row.Cells {
		for mark, size := range readNumber(cell).sizes() {
			if size != 0 && math.Abs(size-p.columns[i].sums[mark]) < 0.005 {
				return true
			}
		}
	}
	return false
}

// sizes are roughly what a number is under each mark, or zero.
func (n number) sizes() (sizes [2]float64) {
	for i, plain := range [...]string{n.withPoint, n.withComma} {
		if plain != "" {
			sizes[i], _ = strconv.ParseFloat(plain, 64) // It is well formed.
		}
	}
	return sizes
}
