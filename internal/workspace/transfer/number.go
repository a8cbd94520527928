package transfer

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/width"

	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

// A number is written with one of two decimal marks. Each is named by a locale that uses it.
const (
	point = "en"
	comma = "de"
)

// markOf gives the decimal mark of a locale, or nothing for none.
func markOf(locale string) (string, error) {
	if locale == "" {
		return "", nil
	}
	tag, err := language.Parse(locale)
	if err != nil {
		return "", invalid("%q is not a `locale` such as en, zh-CN or de", locale)
	}
	if strings.Contains(message.NewPrinter(tag).Sprintf("%.1f", 0.5), ",") {
		return comma, nil
	}
	return point, nil
}

// number is what a cell could mean as one.
type number struct {
	// withPoint and withComma are its plain spelling if that is the decimal
	// mark, and empty if it cannot be.
	withPoint, withComma string
	currency             string
	// code is set if it would lose something as a number, as 00731 would.
	code bool
}

func (n number) valid() bool { return n.withPoint != "" || n.withComma != "" }

func (n number) under(mark string) string {
	if mark == comma {
		return n.withComma
	}
	return n.withPoint
}

// exactDigits is the longest whole number that browsers and spreadsheets keep.
const exactDigits = 15

func readNumber(cell sheet.Cell) (n number) {
	text := narrow(cell.Text)
	if digits := strings.TrimPrefix(text, "-"); isDigits(digits) || cell.Kind == sheet.Number {
		return number{withPoint: text, withComma: text, code: isDigits(digits) && isCode(digits)}
	}
	body, sign, currency := unwrap(text)
	body, exponent := cutExponent(body)
	n.currency = currency
	// A telephone number has a plus and many digits, or is in groups.
	const shortestTelephone = 7
	whole, _, _ := strings.Cut(body, ".")
	n.code = isDigits(whole) && len(whole) > 1 && whole[0] == '0' || isDigits(body) && isCode(body) ||
		sign == "+" && len(body) >= shortestTelephone && !strings.ContainsAny(body, ".,")
	spell := func(mark, other string) string {
		digits := plain(body, mark, other, exponent == "")
		if digits == "" {
			return ""
		}
		return strings.TrimPrefix(sign, "+") + digits + exponent
	}
	n.withPoint, n.withComma = spell(".", ","), spell(",", ".")
	return n
}

// narrow trims text, and turns the full-width digits of East Asian keyboards into plain ones.
func narrow(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.TrimSpace(width.Fold.String(text))
		}
	}
	return strings.TrimSpace(text)
}

func isCode(digits string) bool {
	return len(digits) > exactDigits || len(digits) > 1 && digits[0] == '0'
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(rune(text[i])) {
			return false
		}
	}
	return text != ""
}

var (
	minuses    = strings.NewReplacer("−", "-", "–", "-")
	currencies = map[string]bool{
		"元": true, "円": true, "US$": true, "HK$": true, "R$": true, "CN¥": true, "kr": true, "zł": true,
		"USD": true, "EUR": true, "GBP": true, "CNY": true, "RMB": true, "JPY": true, "CHF": true,
	}
)

// unwrap takes the sign and the currency from around a number's digits. It
// gives no body if anything else is there.
func unwrap(text string) (body, sign, currency string) {
	first := strings.IndexFunc(text, func(r rune) bool { return isDigit(r) || r == '.' || r == ',' })
	last := strings.LastIndexFunc(text, isDigit)
	if first < 0 || last < first {
		return "", "", ""
	}
	body, around := text[first:last+1], text[:first]+text[last+1:]
	if around == "" {
		return body, "", ""
	}
	around = minuses.Replace(around)
	for _, mark := range []string{"-", "+"} {
		if before, after, found := strings.Cut(around, mark); found && sign == "" && (mark == "-" || text[0] == '+') {
			sign, around = mark, before+after
		}
	}
	if sign == "" && strings.Contains(text[:first], "(") && strings.Contains(text[last:], ")") {
		sign, around = "-", strings.Replace(strings.Replace(around, "(", "", 1), ")", "", 1) // As accountants write it.
	}
	currency = strings.TrimSpace(around)
	symbol, size := utf8.DecodeRuneInString(currency)
	isSymbol := size == len(currency) && unicode.Is(unicode.Sc, symbol)
	// USD-12 and USD12 are more likely codes than amounts.
	isLabel := len(currency) == 3 && currency[0] < utf8.RuneSelf && !strings.ContainsAny(text, " \u00a0$")
	if currency != "" && !isSymbol && (!currencies[currency] || isLabel) {
		return "", "", ""
	}
	return body, sign, currency
}

// scientific leaves out the likes of 12E5, which is as likely a product's code.
var scientific = regexp.MustCompile(`^\d+([.,]\d+[eE][+-]?|[eE][+-])\d{1,2}$`)

func cutExponent(text string) (body, exponent string) {
	if i := strings.IndexAny(text, "eE"); i >= 0 && scientific.MatchString(text) {
		return text[:i], text[i:]
	}
	return text, ""
}

// plain spells digits with a decimal point and no groups, if they are well
// formed under the given mark.
func plain(text, mark, other string, grouped bool) string {
	whole, fraction, marked := strings.Cut(text, mark)
	switch {
	case marked && !isDigits(fraction):
		return ""
	case isDigits(whole) && mark == ".":
		return text
	case marked && whole == "":
		whole = "0"
	case !isDigits(whole) && grouped:
		whole = ungroup(whole, other)
	}
	switch {
	case !isDigits(whole):
		return ""
	case marked:
		return whole + "." + fraction
	default:
		return whole
	}
}

// ungroup joins thousands, and India's lakhs.
func ungroup(text, other string) string {
	at := strings.IndexAny(text, other+" '’\u00a0\u202f\u2009")
	if at < 1 || at > 3 || text[0] == '0' {
		return ""
	}
	separator, _ := utf8.DecodeRuneInString(text[at:])
	groups := strings.Split(text, string(separator))
	for i, group := range groups[1:] {
		if lakh := len(group) == 2 && separator == ',' && i < len(groups)-2; len(group) != 3 && !lakh {
			return ""
		}
	}
	return strings.Join(groups, "")
}

// checkIntact refuses a long id that a spreadsheet has rounded, under either mark.
func checkIntact(text string) error {
	if len(text) > 4 && text[len(text)-3] == '+' {
		return table.CheckIntact(strings.Replace(text, ",", ".", 1))
	}
	return nil
}
