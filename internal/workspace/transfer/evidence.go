package transfer

import (
	"cmp"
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

// tally counts the cells that a type can read, and those that it cannot.
type tally struct {
	fits, misses int
	odd          witness
}

func (t *tally) count(fits bool, line int, text string) {
	if fits {
		t.fits++
		return
	}
	t.misses++
	t.odd.note(line, text)
}

// hopeless is when counting on would only waste time.
func (t *tally) hopeless() bool { return t.misses > 20 }

func (t *tally) nearly() bool { return !t.hopeless() && t.misses > 0 && t.fits > t.misses }

// evidence is what all of a column's cells say of its type and spelling.
type evidence struct {
	// used is set by any value, and typed by one that is not damaged.
	used, typed    bool
	notBoolean     bool
	numbers, dates tally
	// sums are rough, under each mark.
	sums [2]float64

	// currency is the first that an amount names, and otherCurrency the first that differs.
	currency, otherCurrency string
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
	if open && !e.numbers.hopeless() || isNumeric(settled) {
		e.weighNumber(line, cell)
	}
	if open && !e.dates.hopeless() || isTemporal(settled) {
		e.weighDate(line, text)
	}
	e.notBoolean = e.notBoolean || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
}

func isNumeric(t table.Type) bool  { return t == table.Integer || t == table.Decimal }
func isTemporal(t table.Type) bool { return t == table.Date || t == table.DateTime }

func (e *evidence) weighNumber(line int, cell sheet.Cell) {
	n := readNumber(cell)
	// Amounts in several currencies would lose their meaning as numbers.
	if e.currency = cmp.Or(e.currency, n.currency); n.currency != e.currency {
		e.otherCurrency = cmp.Or(e.otherCurrency, n.currency)
	}
	e.numbers.count(n.valid() && !n.code && (n.currency == "" || n.currency == e.currency), line, cell.Text)
	for mark, size := range n.sizes() {
		e.sums[mark] += size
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
	if e.dates.count(m.valid(), line, text); !m.valid() {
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
	case e.numbers.misses == 0:
		return table.Decimal
	case e.dates.misses == 0 && e.timed:
		return table.DateTime
	case e.dates.misses == 0:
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
