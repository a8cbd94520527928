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
