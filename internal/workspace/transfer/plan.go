package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/file"
	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

const (
	sampleRows = 10
	// maxFileColumns leaves room to skip some of a file that is wider than a table.
	maxFileColumns = 1000
	// progressRows is how many rows pass between two looks at the clock.
	progressRows = 4096
	maxName      = 200
)

// plan is how one file will be read.
type plan struct {
	Request
	content *file.Content
	// table is nil until a new table has been drafted.
	table  *table.Table
	habits habits

	settings sheet.Options
	sheets   []string
	columns  []*column
	rows     int
	// totalLine is that of a last row that only adds up the others, and is not among rows.
	totalLine int
	questions []Question
}

// survey reads a whole file, and works out what to do with each of its columns.
func (s *transfers) survey(ctx context.Context, c *action.Call, in Request, content *file.Content) (p *plan, err error) {
	p = &plan{Request: in, content: content}
	if in.Table != "" {
		if in.Parent != "" || in.Name != "" || in.Key != nil || in.TimeZone != "" {
			return nil, invalid("`parent`, `name`, `key` and `timeZone` are for a new table, so they cannot go with `table`")
		}
		if p.table, err = s.Open(ctx, in.Table); err != nil {
			return nil, err
		}
		if p.habits, err = s.habitsOf(ctx, in.Table); err != nil {
			return nil, err
		}
	}
	reader, err := p.open()
	if err != nil {
		return nil, err
	}
	p.settings, p.sheets = reader.Options, reader.Sheets
	if err := p.weigh(ctx, c, reader); err != nil {
		return nil, err
	}
	return p, p.settle(reader)
}

func (p *plan) openWith(options sheet.Options) (*sheet.Reader, error) {
	return sheet.Open(p.content, p.content.Size, p.content.Name, options)
}

// open prefers the settings that the table remembers, while they fit the file.
func (p *plan) open() (*sheet.Reader, error) {
	reader, err := p.openWith(p.Options)
	old, usual := p.habits.Settings, p.Options
	if err != nil || !strings.HasPrefix(reader.Options.Encoding, "utf") {
		usual.Encoding = cmp.Or(usual.Encoding, old.Encoding)
	}
	usual.Sheet, usual.Separator, usual.HeaderRow = cmp.Or(usual.Sheet, old.Sheet), cmp.Or(usual.Separator, old.Separator), cmp.Or(usual.HeaderRow, old.HeaderRow)
	if usual == p.Options {
		return reader, err
	}
	// With no header to match, any file would seem to fit.
	if usual.HeaderRow != nil && *usual.HeaderRow == 0 && err == nil && p.fits(reader) {
		return reader, nil
	}
	if remembered, err := p.openWith(usual); err == nil && p.fits(remembered) {
		return remembered, nil
	}
	return reader, err
}

func (p *plan) fits(reader *sheet.Reader) bool {
	for i, header := range reader.Header {
		if c, err := p.newColumn(header); reader.Named(i) && (err != nil || !c.Skip && c.Column == "") {
			return false
		}
	}
	return true
}

func (p *plan) weigh(ctx context.Context, call *action.Call, reader *sheet.Reader) error {
	var total sheet.Row // It waits to see whether it is the last.
	for {
		row, failure := reader.Next()
		if err := p.addColumns(reader.Header); err != nil || errors.Is(failure, io.EOF) {
			p.totalLine = total.Line
			return err
		}
		if failure != nil {
			return failure
		}
		if total.Line > 0 {
			p.weighRow(total)
		}
		if total = row; row.Flaw != "" || !p.isTotal(row) {
			total = sheet.Row{}
			p.weighRow(row)
		}
		if p.rows > table.MaxLoad {
			return fault.New(fault.TooLarge, "one import may have at most %d rows: split the file", table.MaxLoad)
		}
		if p.rows%progressRows == 0 {
			if err := cmp.Or(ctx.Err(), call.Progress(ctx, int64(p.rows), 0, "Reading the file")); err != nil {
				return err
			}
		}
	}
}

func (p *plan) weighRow(row sheet.Row) {
	if p.rows++; row.Flaw != "" {
		return
	}
	for i, cell := range row.Cells {
		c := p.columns[i]
		c.weigh(row.Line, cell, c.Type)
		if p.rows <= sampleRows {
			c.samples[p.rows-1] = cell
		}
	}
}

func (p *plan) addColumns(headers []string) error {
	if len(headers) > maxFileColumns {
		return fault.New(fault.TooLarge, "the file has more than %d columns", maxFileColumns)
	}
	for _, header := range headers[len(p.columns):] {
		c, err := p.newColumn(header)
		if err != nil {
			return err
		}
		p.columns = append(p.columns, c)
	}
	return nil
}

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
			return nil //nolint:nilerr // It becomes a question, once we know what the column holds.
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

func (p *plan) kept() []*column {
	return slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool { return c.Skip })
}

// stem is the file's name without its extension.
func (p *plan) stem() string {
	stem := strings.TrimSpace(strings.TrimSuffix(p.content.Name, path.Ext(p.content.Name)))
	return cmp.Or(clip(stem, maxName), "Import")
}

// define describes the new table, and gives each column its place in it.
func (p *plan) define() table.Definition {
	d := table.Definition{Parent: p.Parent, Name: cmp.Or(p.Name, p.stem()), Key: p.Key, TimeZone: p.TimeZone}
	for i, c := range p.kept() {
		spec := table.ColumnSpec{Name: c.Column, Type: c.Type}
		if c.position = i; isNumeric(c.Type) && c.currency != "" {
			spec.Description = "In " + c.currency
		}
		d.Columns = append(d.Columns, spec)
	}
	return d
}

func clip(text string, letters int) string { return fmt.Sprintf("%.*s", letters, text) }

func (s *transfers) preview(ctx context.Context, c *action.Call, in Request) (out Preview, err error) {
	content, err := s.files.Source(ctx, c, in.Ref)
	if err != nil {
		return out, err
	}
	defer content.Close()
	p, err := s.survey(ctx, c, in, content)
	if err != nil {
		return out, err
	}
	out = Preview{Name: cmp.Or(p.Name, p.stem()), Settings: p.settings, Sheets: p.sheets, RowCount: p.rows, Questions: p.questions, Notes: p.notes()}
	for _, c := range p.columns {
		shown := PreviewColumn{Mapping: c.Mapping}
		undecided := slices.ContainsFunc(p.questions, func(q Question) bool { return q.Header == c.Header })
		for _, cell := range c.samples[:min(p.rows, sampleRows)] {
			value, err := c.read(cell)
			if err != nil || undecided {
				value = cell.Text
			}
			shown.Samples, shown.Values = append(shown.Samples, clip(cell.Text, maxName)), append(shown.Values, clip(fmt.Sprint(value), maxName))
		}
		if !c.onlyComma.seen() && !c.eitherMark.seen() {
			shown.Locale = "" // Nothing turned on it, so a client should not send it back as a choice.
		}
		out.Columns = append(out.Columns, shown)
	}
	return out, nil
}
