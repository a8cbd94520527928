package transfer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

// column is one column of the file, on its way into the table.
type column struct {
	// Mapping is what has been settled. Its Locale is a decimal mark.
	Mapping
	evidence
	// habit is what was declared for it in earlier imports, and then in this one.
	habit habit
	// position is its place in the table.
	position int
	inKey    bool
	// unwanted is set if somebody chose to skip it.
	unwanted bool
	// inferred is set if nobody chose its type.
	inferred bool
	samples  []sheet.Cell
}

// spelling is what the file as a whole says of its numbers.
type spelling struct {
	separator    string
	point, comma bool
	// thousands is set by a column such as 776 and "6,718" in a comma-separated file.
	thousands bool
}

func (s *spelling) add(c *column) {
	s.point, s.comma = s.point || c.onlyPoint.seen(), s.comma || c.onlyComma.seen()
	s.thousands = s.thousands || s.separator == "," && c.small && strings.Contains(c.eitherMark.text, ",")
}

// settleMark finds the decimal mark, or says what to ask.
func (c *column) settleMark(file spelling) *Question {
	choices := []string{point, comma}
	const how = "set `locale` to en for 1,280.50 or to de for 1.280,50"
	switch {
	case c.Locale != "":
	case c.onlyPoint.seen() && c.onlyComma.seen():
		return c.ask("locale", choices, c.onlyComma, "has a decimal comma, but %.40q in line %d has a decimal point: %s", c.onlyPoint.text, c.onlyPoint.line, how)
	case c.onlyComma.seen():
		c.Locale = comma
	case c.onlyPoint.seen(), !c.eitherMark.seen():
		c.Locale = point
	default:
		if c.Locale = cmp.Or(c.habit.Locale, c.markFrom(file)); c.Locale == "" {
			return c.ask("locale", choices, c.eitherMark, "could have thousands or decimals: %s", how)
		}
	}
	return nil
}

// markFrom settles a column in which every number is like 1,280 or 1.280.
func (c *column) markFrom(file spelling) string {
	hasComma := strings.Contains(c.eitherMark.text, ",")
	switch {
	case file.comma && !file.point && file.separator == ";":
		return comma
	case file.comma:
		return ""
	case file.point, hasComma && file.thousands:
		return point
	case hasComma || file.separator == ";" || c.currency != "" || c.Type == table.Integer:
		return ""
	default: // It is how programs write a number, and nothing suggests otherwise.
		return point
	}
}

// settleOrder finds the order of the dates, or says what to ask.
func (c *column) settleOrder() *Question {
	const how = "set `dateOrder` to dmy for day first, or to mdy for month first"
	switch orders := c.possibleOrders(); {
	case c.DateOrder != "":
	case len(orders) == 0:
		dmy, mdy := c.against[1], c.against[0]
		return c.ask("dateOrder", []string{"dmy", "mdy"}, dmy, "is not in the same order as %.40q in line %d: %s", mdy.text, mdy.line, how)
	case !c.anyOrder.seen():
	case len(orders) == 1:
		c.DateOrder = DateOrder(orders[0])
	case slices.Contains(orders, string(c.habit.DateOrder)):
		c.DateOrder = c.habit.DateOrder
	default:
		return c.ask("dateOrder", orders, c.anyOrder, "could be more than one date: set `dateOrder` to %s, for the order of day, month and year", strings.Join(orders, " or "))
	}
	return nil
}

func (c *column) ask(option string, choices []string, w witness, format string, args ...any) *Question {
	message := fmt.Sprintf("line %d, column %q: %.60q ", w.line, c.Header, w.text) + fmt.Sprintf(format, args...)
	return &Question{c.Header, option, choices, w.line, w.text, message}
}

var truths = map[string]bool{
	"true": true, "yes": true, "y": true, "t": true, "1": true, "是": true,
	"false": false, "no": false, "n": false, "f": false, "0": false, "否": false,
}

// read gives a cell as [table.Parser.Set] takes it.
func (c *column) read(cell sheet.Cell) (any, error) {
	text := strings.TrimSpace(cell.Text)
	if err := checkIntact(text); err != nil && (c.Type != table.Decimal || c.inferred) {
		return nil, err
	}
	switch {
	case text == "":
	case strings.IndexByte(text, 0) >= 0:
		return nil, invalid("it has a NUL character, which text cannot hold")
	case isNumeric(c.Type):
		return c.readNumber(cell)
	case isTemporal(c.Type):
		return c.readMoment(text)
	case c.Type == table.Boolean:
		if truth, known := truths[strings.ToLower(text)]; known {
			return truth, nil
		}
	case c.Type == table.MultiSelect && text[0] == '[':
		var list []string
		if json.Unmarshal([]byte(text), &list) == nil {
			return list, nil
		}
	}
	return cell.Text, nil
}

func (c *column) readNumber(cell sheet.Cell) (any, error) {
	n := readNumber(cell)
	switch plain := n.under(c.Locale); {
	case !n.valid():
		return nil, invalid("%.40q is not a number", cell.Text)
	case plain == "":
		return nil, invalid("%.40q is not a number in the `locale` %s", cell.Text, c.Locale)
	default:
		return plain, nil
	}
}

func (c *column) readMoment(text string) (any, error) {
	m := readMoment(text)
	switch date := m.under(c.DateOrder); {
	case !m.valid():
		return nil, invalid("%.40q is not a date such as 2026-05-31", text)
	case date == "":
		return nil, invalid("%.40q is not a date in the `dateOrder` %s", text, c.DateOrder)
	case c.Type == table.DateTime:
		return date + m.clock, nil
	case m.clock != "" && !strings.HasPrefix(m.clock, "T00:00:00"):
		return nil, invalid("%.40q has a time of day, which a date column would lose", text)
	default:
		return date, nil
	}
}
