package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

func (m Mapping) names(header string) bool { return fold(m.Header) == fold(header) }

func fold(header string) string { return strings.ToLower(strings.Join(strings.Fields(header), " ")) }

// newColumn starts from what was asked for. Its Column is empty if the table has no place for it.
func (p *plan) newColumn(header string) (c *column, err error) {
	c = &column{samples: make([]sheet.Cell, sampleRows), habit: p.habits.Columns[fold(header)]}
	if i := slices.IndexFunc(p.Columns, func(m Mapping) bool { return m.names(header) }); i >= 0 {
		c.Mapping = p.Columns[i]
	}
	c.Header, c.DateOrder = header, cmp.Or(c.DateOrder, p.DateOrder)
	if c.Locale, err = markOf(cmp.Or(c.Locale, p.Locale)); err != nil {
		return nil, err
	}
	c.unwanted = c.Skip || c.Column == "" && c.habit.Skip
	if c.Skip = c.unwanted || c.Column == "" && header == problemHeader; c.Skip {
		return c, nil
	}
	if p.table == nil {
		c.Column = cmp.Or(c.Column, clip(header, maxName))
		return c, nil
	}
	return c, c.place(p.table)
}

// place finds the table's column: the one asked for, the one filled last time, or the one of that name.
func (c *column) place(t *table.Table) (err error) {
	c.position = slices.IndexFunc(t.Columns, func(other table.Column) bool { return other.ID == c.habit.Column })
	if c.position < 0 {
		c.position = slices.IndexFunc(t.Columns, func(other table.Column) bool { return c.names(other.Name) })
	}
	if c.position < 0 || c.Column != "" {
		if c.position, err = t.Position(cmp.Or(c.Column, c.Header)); err != nil && c.Column == "" {
			return nil // It becomes a question, once we know what the column holds.
		}
	}
	if err != nil {
		return err
	}
	target := t.Columns[c.position]
	if c.Type != "" && c.Type != target.Type {
		return invalid("column %q is of the type %s, and an import cannot change that", target.Name, target.Type)
	}
	// A formula's values come from the table, even if an export has them.
	c.Column, c.Type, c.Skip = target.Name, target.Type, target.Type == table.Formula
	return nil
}

func (p *plan) settle(reader *sheet.Reader) error {
	for _, m := range p.Columns {
		if !slices.ContainsFunc(reader.Header, m.names) {
			return invalid("the file has no column %.100q; its columns are %.1000s", m.Header, fmt.Sprintf("%q", reader.Header))
		}
	}
	if len(p.columns) == 0 {
		return invalid("the file has no rows that can be read")
	}
	file := spelling{separator: p.settings.Separator}
	for i, c := range p.columns {
		c.Skip = c.Skip || !c.used && !reader.Named(i) && (p.table == nil || c.Column == "")
		if c.inferred = c.Type == ""; c.inferred {
			c.Type = c.infer()
		}
		if isNumeric(c.Type) && !c.Skip {
			file.add(c)
		}
		if p.habits.Separator != file.separator {
			c.habit.Locale = "" // Another program wrote this file.
		}
		c.habit.Locale, c.habit.DateOrder = cmp.Or(c.Locale, c.habit.Locale), cmp.Or(c.DateOrder, c.habit.DateOrder)
	}
	for _, c := range p.columns {
		if question := p.settleColumn(c, file); question != nil {
			p.questions = append(p.questions, *question)
		}
	}
	return p.checkTargets()
}

func (p *plan) settleColumn(c *column, file spelling) (question *Question) {
	if !isNumeric(c.Type) {
		c.Locale = ""
	}
	if !isTemporal(c.Type) {
		c.DateOrder = ""
	}
	switch {
	case c.Skip:
		return nil
	case isTemporal(c.Type):
		question = c.settleOrder()
	case isNumeric(c.Type):
		if question = c.settleMark(file); c.inferred && question == nil && !c.fractional(c.Locale) {
			c.Type = table.Integer
		}
	}
	if c.Column != "" {
		return question
	}
	var names []string
	for _, target := range p.table.Columns {
		if target.Type != table.Formula {
			names = append(names, target.Name)
		}
	}
	return &Question{Header: c.Header, Option: "column", Choices: names, Message: fmt.Sprintf(
		"the table has no column %.100q: map it or skip it in `columns`, or add it with table.column.add; the table's columns are %.500s", c.Header, fmt.Sprintf("%q", names))}
}

// checkTargets sees that no column is filled twice, and that the key is filled.
func (p *plan) checkTargets() error {
	filledBy := map[string]string{}
	for _, c := range p.kept() {
		if other, taken := filledBy[fold(c.Column)]; taken && c.Column != "" {
			return invalid("%q and %q would both fill the column %q: skip one in `columns`", other, c.Header, c.Column)
		}
		filledBy[fold(c.Column)] = c.Header
	}
	if len(filledBy) == 0 {
		return invalid("every column of the file is skipped")
	}
	if p.table == nil || len(p.questions) > 0 {
		return nil
	}
	for _, target := range p.table.Columns {
		if _, filled := filledBy[fold(target.Name)]; !filled && slices.Contains(p.table.Key, target.ID) {
			return invalid("the file has no column for %q, which is part of the table's key", target.Name)
		}
	}
	return nil
}
