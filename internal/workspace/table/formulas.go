package table

import (
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"atrium/internal/workspace/table/formula"
)

var (
	kindOf = map[Type]formula.Kind{
		Text: formula.Text, Select: formula.Text, Integer: formula.Number, Decimal: formula.Number, Boolean: formula.Truth, Date: formula.Date,
	}
	typeOf = map[formula.Kind]Type{formula.Text: Text, formula.Number: Decimal, formula.Truth: Boolean, formula.Date: Date}
)

// formulas are a table's formula columns, each after those that it uses.
// Results are stored, so that they filter and sort like any other cell.
type formulas struct {
	table    *Table
	order    []int
	compiled map[int]formula.Formula
}

func (t *Table) formulas() (*formulas, error) {
	f := &formulas{table: t, compiled: map[int]formula.Formula{}}
	for i, c := range t.Columns {
		if c.Type == Formula {
			if err := f.compile(i, nil); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func (f *formulas) compile(position int, waiting []int) error {
	c := f.table.Columns[position]
	if _, done := f.compiled[position]; done {
		return nil
	}
	if slices.Contains(waiting, position) {
		return invalid("it depends on itself")
	}
	compiled, err := formula.Parse(c.Formula, func(name string) (int, formula.Kind, error) {
		i, err := f.table.Position(name)
		if err != nil {
			return 0, "", err
		}
		used := f.table.Columns[i]
		if used.Type == Formula {
			err := f.compile(i, append(waiting, position))
			return i, f.compiled[i].Kind, err
		}
		if kindOf[used.Type] == "" {
			return 0, "", invalid("it cannot use the %s column %q", used.Type, used.Name)
		}
		return i, kindOf[used.Type], nil
	})
	if err != nil {
		return invalid("the formula of %q: %w", c.Name, err)
	}
	f.compiled[position], f.order = compiled, append(f.order, position)
	return nil
}

// compute fills in a row's formula cells.
func (f *formulas) compute(cells []Value) {
	if len(f.order) == 0 {
		return
	}
	read := func(i int) any {
		switch holds := f.table.Columns[i].Holds(); {
		case holds == Boolean:
			return cells[i] == int64(1)
		case cells[i] != nil && kindOf[holds] == formula.Number:
			return asDecimal(cells[i])
		default:
			return cells[i]
		}
	}
	for _, i := range f.order {
		cells[i] = fromFormula(f.compiled[i].Eval(read))
	}
}

func fromFormula(result any) Value {
	switch result := result.(type) {
	case *apd.Decimal:
		if text, err := parseDecimal(fitted(result).String()); err == nil {
			return text
		}
	case bool:
		return map[bool]int64{true: 1}[result]
	case string:
		if result != "" {
			return result
		}
	}
	return nil
}

// settleFormulas checks every formula, has each name its columns by id, and
// notes the type of its result.
func (t *Table) settleFormulas() error {
	f, err := t.formulas()
	if err != nil {
		return err
	}
	for i, compiled := range f.compiled {
		t.Columns[i].Result = typeOf[compiled.Kind]
		t.Columns[i].Formula = t.respell(t.Columns[i].Formula, byID)
	}
	return nil
}

func (t *Table) respell(source string, spell func(Column) string) string {
	return formula.Rename(source, func(name string) string {
		if c, err := t.column(name); err == nil && !strings.ContainsAny(spell(c), "{}") {
			return spell(c)
		}
		return name
	})
}
