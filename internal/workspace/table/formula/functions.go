package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
)

type function struct {
	takes string
	// gives is the kind of the result, or empty if the arguments do not fit.
	gives func([]Kind) Kind
	eval  func([]any) any
}

var (
	// exact has room for any product of stored numbers; only a quotient is rounded.
	exact    = apd.BaseContext.WithPrecision(200)
	dividing = apd.BaseContext.WithPrecision(28)
)

var functions = map[string]function{
	"+": arithmetic(exact.Add), "-": arithmetic(exact.Sub), "*": arithmetic(exact.Mul), "/": arithmetic(divide),
	"==": comparison(0), "!=": comparison(-1, 1), "<": comparison(-1), "<=": comparison(-1, 0), ">": comparison(1), ">=": comparison(0, 1),

	"ROUND": {"a number and its places", fixed(Number, Number, Number), strict(round)},
	"ABS":   {"a number", fixed(Number, Number), strict(func(v []any) any { return new(apd.Decimal).Abs(number(v[0])) })},
	"MIN":   {"values of one kind", alike, extreme(slices.MinFunc[[]any])},
	"MAX":   {"values of one kind", alike, extreme(slices.MaxFunc[[]any])},

	"IF":       {"a condition and two values of one kind", branches, choose},
	"AND":      {"conditions", conditions, func(v []any) any { return !slices.Contains(v, any(false)) && !slices.Contains(v, nil) }},
	"OR":       {"conditions", conditions, func(v []any) any { return slices.Contains(v, any(true)) }},
	"NOT":      {"a condition", fixed(Truth, Truth), func(v []any) any { return v[0] != true }},
	"ISBLANK":  {"one value", one(Truth), func(v []any) any { return v[0] == nil }},
	"COALESCE": {"values of one kind", alike, func(v []any) any { return cmp.Or(v...) }},

	"CONCAT": {"any values", func([]Kind) Kind { return Text }, concat},
	"UPPER":  {"a text", fixed(Text, Text), strict(func(v []any) any { return strings.ToUpper(text(v[0])) })},
	"LOWER":  {"a text", fixed(Text, Text), strict(func(v []any) any { return strings.ToLower(text(v[0])) })},
	"LEN":    {"a text", fixed(Number, Text), strict(func(v []any) any { return apd.New(int64(utf8.RuneCountInString(text(v[0]))), 0) })},
	"DAYS":   {"an end date and a start date", fixed(Number, Date, Date), strict(days)},
}

func functionNames() string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool { return !unicode.IsLetter(rune(name[0])) })
	return strings.Join(names, ", ")
}

func fixed(result Kind, takes ...Kind) func([]Kind) Kind {
	return func(given []Kind) Kind { return when(slices.Equal(given, takes), result) }
}

func one(result Kind) func([]Kind) Kind {
	return func(given []Kind) Kind { return when(len(given) == 1, result) }
}

func alike(given []Kind) Kind {
	if kinds := slices.Compact(slices.Clone(given)); len(kinds) == 1 {
		return kinds[0]
	}
	return ""
}

func conditions(given []Kind) Kind { return when(alike(given) == Truth, Truth) }

func branches(given []Kind) Kind {
	if len(given) != 3 || given[0] != Truth {
		return ""
	}
	return alike(given[1:])
}

func when(fits bool, kind Kind) Kind {
	if !fits {
		return ""
	}
	return kind
}

// strict makes the result empty if any argument is: a missing price is not a price of zero.
func strict(eval func([]any) any) func([]any) any {
	return func(values []any) any {
		if slices.Contains(values, nil) {
			return nil
		}
		return eval(values)
	}
}

func number(v any) *apd.Decimal {
	d, _ := v.(*apd.Decimal) // The kinds were checked when the formula was parsed.
	return d
}

func text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case *apd.Decimal:
		return v.Text('f')
	default:
		return fmt.Sprint(v)
	}
}

func arithmetic(operate func(result, a, b *apd.Decimal) (apd.Condition, error)) function {
	return function{"two numbers (CONCAT joins texts)", fixed(Number, Number, Number), strict(func(v []any) any {
		var result apd.Decimal
		if _, err := operate(&result, number(v[0]), number(v[1])); err != nil {
			return nil
		}
		return &result
	})}
}

func divide(result, a, b *apd.Decimal) (apd.Condition, error) {
	condition, err := dividing.Quo(result, a, b)
	result.Reduce(result)
	return condition, err
}

func round(v []any) any {
	const mostPlaces = 30
	places, err := number(v[1]).Int64()
	if err != nil || places > mostPlaces || places < -mostPlaces {
		return nil
	}
	var rounded apd.Decimal
	if _, err := exact.Quantize(&rounded, number(v[0]), int32(-places)); err != nil {
		return nil
	}
	return &rounded
}

func compare(a, b any) int {
	if x, y := number(a), number(b); x != nil && y != nil {
		return x.Cmp(y)
	}
	return strings.Compare(text(a), text(b))
}

// comparison holds when comparing gives one of some results. An empty value
// equals only another, and is neither less nor greater than anything.
func comparison(results ...int) function {
	gives := func(given []Kind) Kind {
		// A date may be written as a text: {Due} < "2027-01-01".
		return when(alike(given) != "" || (slices.Contains(given, Date) && slices.Contains(given, Text)), Truth)
	}
	unequal := slices.Equal(results, []int{-1, 1})
	return function{"two values of one kind", gives, func(v []any) any {
		if order := compare(v[0], v[1]); order == 0 || (v[0] != nil && v[1] != nil) {
			return slices.Contains(results, order)
		}
		return unequal
	}}
}

func extreme(pick func([]any, func(a, b any) int) any) func([]any) any {
	return func(values []any) any {
		if values = slices.DeleteFunc(values, func(v any) bool { return v == nil }); len(values) == 0 {
			return nil
		}
		return pick(values, compare)
	}
}

func choose(v []any) any {
	if v[0] == true {
		return v[1]
	}
	return v[2]
}

// maxText keeps formulas that build on each other from doubling a text without end.
const maxText = 100_000

func concat(values []any) any {
	var joined strings.Builder
	for _, v := range values {
		if joined.WriteString(text(v)); joined.Len() > maxText {
			return nil
		}
	}
	return joined.String()
}

func days(v []any) any {
	const day = 24 * 60 * 60
	end, _ := time.Parse(time.DateOnly, text(v[0])) // Dates are checked before they are stored.
	start, _ := time.Parse(time.DateOnly, text(v[1]))
	return apd.New((end.Unix()-start.Unix())/day, 0)
}
