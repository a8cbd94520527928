package table

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/tree"
)

// reference is a text that names a person, a row, a file or an option.
type reference struct{ column, text string }

// maxRemembered bounds the references that a parser keeps.
const maxRemembered = 100_000

// refer finds what a text names, asking the database once for each text.
func (p *Parser) refer(ctx context.Context, c *Column, text string) (v Value, err error) {
	if known, found := p.references[reference{c.ID, text}]; found {
		return known, nil
	}
	switch c.Type {
	case Person:
		v, err = p.person(ctx, text)
	case File:
		v, err = p.file(ctx, text)
	default:
		v, err = p.linked(ctx, c.Table, text)
	}
	if fault.Is(err, fault.NotFound) {
		err = invalid("%w", err)
	}
	if err == nil && len(p.references) < maxRemembered {
		p.references[reference{c.ID, text}] = v
	}
	return v, err
}

func (p *Parser) person(ctx context.Context, text string) (Value, error) {
	people, err := p.tables.Access.PeopleCalled(ctx, text)
	switch {
	case err != nil:
		return nil, err
	case len(people) == 0:
		return nil, invalid("nobody has the id or name %.100q", text)
	case len(people) > 1:
		return nil, invalid("several people are called %.100q: give an id", text)
	}
	return people[0], nil
}

func (p *Parser) file(ctx context.Context, id string) (Value, error) {
	if err := p.tables.Access.Require(ctx, p.call.Caller, id, access.Viewer); err != nil {
		return nil, err
	}
	_, err := p.tables.Access.ResourceOf(ctx, id, tree.File)
	return id, err
}

// linked finds a row of another table by its id or, if that table's key is one
// column, by its key.
func (p *Parser) linked(ctx context.Context, table, text string) (Value, error) {
	if err := p.tables.Access.Require(ctx, p.call.Caller, table, access.Viewer); err != nil {
		return nil, err
	}
	p.call.Read(table) // The answer tells whether it has such a row.
	target, err := p.tables.Open(ctx, table)
	if err != nil {
		return nil, err
	}
	match := store.Expr("FALSE")
	if id, isID := parseRowID(text); isID {
		match = store.Expr("id = ?", id)
	} else if len(target.Key) == 1 {
		key := target.label()
		if v, err := parseKey(key, text, target); err == nil {
			match = withKeys(table, []Value{joinKey([]string{keyPart(key, v)})})
		}
	}
	id, found, err := store.Find[int64](ctx, p.tables.DB, "SELECT id FROM "+sqlName(table)+" WHERE ? AND ?", match, target.visible())
	if err == nil && !found {
		err = invalid("the linked table has no row with the id or key %.100q", text)
	}
	return id, err
}

func parseKey(c Column, text string, t *Table) (Value, error) {
	switch c.Type {
	case Select:
		return c.option(text)
	case Person, File:
		return text, nil
	default:
		return parseScalar(c.Type, text, t.Zone())
	}
}

// IsRowID reports whether a link would take a text for a row's id, and not for a key.
func IsRowID(text string) bool {
	_, isID := parseRowID(strings.TrimSpace(text))
	return isID
}

// label is the column that stands for a row elsewhere: a key of one column, or
// else the first.
func (t *Table) label() Column {
	if len(t.Key) == 1 {
		if key, err := t.column(t.Key[0]); err == nil {
			return key
		}
	}
	return t.Columns[0]
}

// Labels names what the people, links and files in some rows stand for: by
// column name, and then by value. What the caller may not read gets no label.
func (s *Tables) Labels(ctx context.Context, c *action.Call, t *Table, rows []Row) (map[string]map[string]string, error) {
	all, _ := t.positions() // Only a name can be wrong.
	return s.labelColumns(ctx, c, t, all, rows)
}

func (s *Tables) labelColumns(ctx context.Context, c *action.Call, t *Table, positions []int, rows []Row) (map[string]map[string]string, error) {
	all := map[string]map[string]string{}
	for _, i := range positions {
		column := t.Columns[i]
		labels, err := s.labelColumn(ctx, c, column, i, rows)
		if err != nil {
			return nil, err
		}
		if len(labels) > 0 {
			all[column.Name] = labels
		}
	}
	return all, nil
}

func (s *Tables) labelColumn(ctx context.Context, c *action.Call, column Column, position int, rows []Row) (map[string]string, error) {
	if column.Type != Person && column.Type != Link && column.Type != File {
		return nil, nil
	}
	distinct := map[Value]bool{}
	for _, row := range rows {
		distinct[row.Cells[position]] = true
	}
	delete(distinct, nil)
	values := slices.Collect(maps.Keys(distinct))
	if column.Type == Link && len(values) > 0 {
		return s.labelRows(ctx, c, column.Table, values)
	}
	labels, names := map[string]string{}, s.Access.Names(ctx)
	for _, v := range values {
		id := fmt.Sprint(v)
		if column.Type == Person {
			labels[id] = names.Ref(id).Name
			continue
		}
		title, err := s.Access.Title(ctx, c.Caller, id)
		if err != nil {
			return nil, err
		}
		if title != "" {
			c.Read(id)
			labels[id] = title
		}
	}
	return labels, names.Err()
}

func (s *Tables) labelRows(ctx context.Context, c *action.Call, table string, ids []Value) (map[string]string, error) {
	err := s.Access.Require(ctx, c.Caller, table, access.Viewer)
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	c.Read(table)
	target, err := s.Open(ctx, table)
	if err != nil {
		return nil, err
	}
	column, labels := target.label(), map[string]string{}
	query := "SELECT id, " + column.field() + " FROM " + sqlName(table) + " WHERE id IN (?)"
	return labels, s.DB.Each(ctx, store.Expr(query, store.List(ids)), func(values []any) error {
		labels[fmt.Sprint(rowPrefix, values[0])] = column.Text(values[1])
		return nil
	})
}
