package transfer

import (
	"strings"

	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

// witness is the first cell that showed something. Its line is 0 until one has.
type witness struct {
	line int
	text string
}

func (w witness) seen() bool { return w.line > 0 }

func (w *witness) note(line int, text string) {
	if !w.seen() {
		*w = witness{line, text}
	}
}

// evidence is what all of a column's cells say of its type and spelling.
type evidence struct {
	// used is set by any value, and typed by one that is not damaged.
	used, typed                    bool
	notNumber, notDate, notBoolean bool

	currency string
	// small is set by a whole number too small to need groups.
	small bool
	// fractional says, by mark, whether any number has a fraction or an exponent.
	fractionalWithPoint, fractionalWithComma bool
	onlyPoint, onlyComma, eitherMark         witness

	timed bool
	// against holds, by order, a date that it cannot read.
	against  [len(dateOrders)]witness
	anyOrder witness
}

// weigh takes in one cell of a column whose type is settled, or empty if it is not.
func (e *evidence) weigh(line int, cell sheet.Cell, settled table.Type) {
	text := strings.TrimSpace(cell.Text)
	if text == "" {
		return
	}
	if e.used = true; checkIntact(text) != nil {
		return
	}
	e.typed = true
	open := settled == ""
	if open && !e.notNumber || isNumeric(settled) {
		e.weighNumber(line, cell)
	}
	if open && !e.notDate || isTemporal(settled) {
		e.weighDate(line, text)
	}
	e.notBoolean = e.notBoolean || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
}

func isNumeric(t table.Type) bool  { return t == table.Integer || t == table.Decimal }
func isTemporal(t table.Type) bool { return t == table.Date || t == table.DateTime }

func (e *evidence) weighNumber(line int, cell sheet.Cell) {
	n := readNumber(cell)
	if !n.valid() || n.code {
		e.notNumber = true
	}
	if n.currency != "" {
		// Amounts in several currencies would lose their meaning as numbers.
		e.notNumber = e.notNumber || e.currency != "" && e.currency != n.currency
		e.currency = n.currency
	}
	fits := func(plain string) bool {
		digits := strings.TrimPrefix(plain, "-")
		return plain == "" || isDigits(digits) && len(digits) <= exactDigits
	}
	e.fractionalWithPoint = e.fractionalWithPoint || !fits(n.withPoint)
	e.fractionalWithComma = e.fractionalWithComma || !fits(n.withComma)
	switch {
	case n.withPoint == n.withComma:
		e.small = e.small || n.valid() && len(n.withPoint) <= 3
	case n.withComma == "":
		e.onlyPoint.note(line, cell.Text)
	case n.withPoint == "":
		e.onlyComma.note(line, cell.Text)
	default:
		e.eitherMark.note(line, cell.Text)
	}
}

func (e *evidence) weighDate(line int, text string) {
	m := readMoment(text)
	if !m.valid() {
		e.notDate = true
		return
	}
	e.timed = e.timed || m.clock != ""
	for i, date := range m.dates {
		if date == "" {
			e.against[i].note(line, text)
		}
	}
	if m.only() == "" {
		e.anyOrder.note(line, text)
	}
}

// infer gives the narrowest type that loses nothing. Numbers count as decimals
// until their mark is known.
func (e *evidence) infer() table.Type {
	switch {
	case !e.typed:
		return table.Text
	case !e.notBoolean:
		return table.Boolean
	case !e.notNumber:
		return table.Decimal
	case !e.notDate && e.timed:
		return table.DateTime
	case !e.notDate:
		return table.Date
	default:
		return table.Text
	}
}

func (e *evidence) fractional(mark string) bool {
	if mark == comma {
		return e.fractionalWithComma
	}
	return e.fractionalWithPoint
}

// possibleOrders are those that read every date.
func (e *evidence) possibleOrders() (orders []string) {
	for i, order := range dateOrders {
		if !e.against[i].seen() {
			orders = append(orders, string(order))
		}
	}
	return orders
}
