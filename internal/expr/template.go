package expr

import (
	"encoding/json"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"atrium/internal/kernel/fault"
)

// dollar is the placeholder for a plain $, for text that would otherwise read as a placeholder.
const dollar = "'$'"

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	// word is a name with its fields. Its second group is empty if nothing is picked from it.
	word = regexp.MustCompile(`([A-Za-z_]\w*)((?:\.\??\w*)*\[?)`)
	pick = regexp.MustCompile(`(?:^|[^\w.])(\w+)(?:\.\??(\w+)\b(\(?)|\[\??["']([^"']+)["']\])`)
)

// Fill replaces the placeholders in a template's strings. One that is a whole
// string keeps its value's type, and is left out if its value is absent; one
// within a longer string becomes text. What names none of the variables, such
// as ${HOME}, is no placeholder.
func (v Vars) Fill(template json.RawMessage) (json.RawMessage, error) {
	return v.scope().fill(template)
}

// Filler is [Vars.Fill] for one goroutine that fills many templates, each with a
// few variables more. Those that they share are decoded only once.
func (v Vars) Filler() func(template json.RawMessage, more Vars) (json.RawMessage, error) {
	shared := v.scope()
	return func(template json.RawMessage, more Vars) (json.RawMessage, error) {
		s := more.scope()
		maps.Copy(s.values, shared.values)
		s.names = slices.Sorted(maps.Keys(s.values))
		return s.fill(template)
	}
}

func (s *scope) fill(template json.RawMessage) (json.RawMessage, error) {
	filled, err := rewrite(template, func(leaf any) (any, error) {
		text, isText := leaf.(string)
		if !isText {
			return leaf, nil
		}
		for at, expression := range placeholders(text, s.names) {
			if at == 0 && len(expression) == len(text)-len("${}") {
				return s.evaluate(expression)
			}
			return s.interpolate(text, nil)
		}
		return text, nil
	})
	if err != nil {
		return nil, err
	}
	return encode(filled)
}

// FillText replaces the placeholders in one text, passing each value through escape unless that is nil.
func (v Vars) FillText(text string, escape func(string) string) (string, error) {
	return v.scope().interpolate(text, escape)
}

func (s *scope) interpolate(text string, escape func(string) string) (string, error) {
	var filled strings.Builder
	done := 0
	for at, expression := range placeholders(text, s.names) {
		value, err := s.evaluate(expression)
		if err != nil {
			return "", err
		}
		plain, err := asText(value)
		if err != nil {
			return "", err
		}
		if escape != nil {
			plain = escape(plain)
		}
		filled.WriteString(text[done:at] + plain)
		done = at + len(expression) + len("${}")
	}
	return filled.String() + text[done:], nil
}

// Check finds what is wrong with the placeholders of a template over the given
// names. It takes ${inptu.url} for a slip, though [Vars.Fill] would leave it as text.
func Check(template json.RawMessage, names ...string) error {
	return eachText(template, func(text string) error {
		for _, inside := range braces(text) {
			if isPlaceholder(inside, names) {
				if err := CheckExpression(inside, names...); err != nil {
					return err
				}
			} else if first := word.FindStringSubmatch(inside); first != nil && first[2] != "" {
				return fault.New(fault.InvalidInput, "${%.200s} uses %s, and here there is only %s. Write ${'$'} for a plain $",
					inside, first[1], strings.Join(names, ", "))
			}
		}
		return nil
	})
}

// Expressions lists the expressions in a template's placeholders.
func Expressions(template json.RawMessage, names ...string) (found []string, err error) {
	err = eachText(template, func(text string) error {
		for _, expression := range placeholders(text, names) {
			found = append(found, expression)
		}
		return nil
	})
	slices.Sort(found)
	return slices.Compact(found), err
}

// Fields lists what an expression picks from a variable: scan, for steps.scan.errors.
func Fields(expression, name string) (fields []string) {
	literals := quoted.FindAllStringIndex(expression, -1)
	for from := 0; ; {
		at := pick.FindStringSubmatchIndex(expression[from:])
		if at == nil {
			return fields
		}
		match, start := pick.FindStringSubmatch(expression[from:]), from+at[2]
		inQuotes := slices.ContainsFunc(literals, func(span []int) bool { return span[0] < start && start < span[1] })
		if isMethod := match[3] != ""; match[1] == name && !inQuotes && !isMethod {
			fields = append(fields, match[2]+match[4])
		}
		from += at[1]
	}
}

func eachText(template json.RawMessage, visit func(string) error) error {
	_, err := rewrite(template, func(leaf any) (any, error) {
		text, _ := leaf.(string)
		return leaf, visit(text)
	})
	return err
}

func placeholders(text string, names []string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at, inside := range braces(text) {
			if isPlaceholder(inside, names) && !yield(at, inside) {
				return
			}
		}
	}
}

// isPlaceholder tells an expression from prose such as ${number of steps}.
func isPlaceholder(inside string, names []string) bool {
	var named bool
	for _, match := range word.FindAllStringSubmatch(quoted.ReplaceAllString(inside, `""`), -1) {
		if slices.Contains(names, match[1]) {
			if named = true; match[2] != "" {
				return true
			}
		}
	}
	return inside == dollar || (named && CheckExpression(inside, names...) == nil)
}

// braces yields where each ${...} starts, and what is inside it.
func braces(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], "${")
			if at < 0 {
				return
			}
			from += at + len("${")
			if length, closed := untilClosed(text[from:]); closed {
				if !yield(from-len("${"), text[from:from+length]) {
					return
				}
				from += length
			}
		}
	}
}

// untilClosed measures the text before the closing brace, past quotes and nested braces.
func untilClosed(text string) (length int, closed bool) {
	var (
		depth int
		quote byte
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '$' || c == '\\': // Never in CEL, so the search need go no further.
			return 0, false
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return i, true
		case c == '}':
			depth--
		}
	}
	return 0, false
}
