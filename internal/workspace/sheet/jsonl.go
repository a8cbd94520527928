package sheet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"atrium/internal/kernel/fault"
)

// objects reads JSON Lines. A list or an object inside one stays JSON text.
type objects struct {
	lines   *lines
	reader  *Reader
	columns map[string]int
	decoder jsontext.Decoder
}

func (o *objects) read() (Row, error) {
	line, err := o.lines.next()
	row := Row{Line: o.lines.number}
	if line = bytes.TrimSpace(line); err != nil || len(line) == 0 {
		return row, err
	}
	if row.Flaw = o.lines.garbled(string(line)); row.Flaw == "" && (line[0] != '{' || !o.decode(line, &row)) {
		row.Flaw = "it is not one whole JSON object with distinct names"
	}
	if row.Flaw != "" {
		row.Cells = []Cell{{string(line), Written}}
	}
	if len(o.columns) > maxCells {
		return row, fault.New(fault.TooLarge, "the file has more than %d columns", maxCells)
	}
	return row, nil
}

func (o *objects) decode(line []byte, row *Row) (whole bool) {
	if !jsontext.Value(line).IsValid() {
		return false
	}
	// The line is valid, so nothing below can fail.
	o.decoder.Reset(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true))
	_, _ = o.decoder.ReadToken()
	row.Cells = make([]Cell, len(o.columns))
	for o.decoder.PeekKind() == '"' {
		name, _ := o.decoder.ReadToken()
		i := o.column(name.String())
		if i == len(row.Cells) {
			row.Cells = append(row.Cells, Cell{})
		}
		if row.Cells[i].Kind != Absent {
			return false
		}
		value, _ := o.decoder.ReadValue()
		row.Cells[i] = cellOf(value)
	}
	return true
}

func (o *objects) column(name string) int {
	folded := strings.ToLower(name)
	i, known := o.columns[folded]
	if !known {
		i = len(o.columns)
		o.columns[folded] = i
		o.reader.addColumn(name)
	}
	return i
}

func cellOf(value jsontext.Value) Cell {
	switch value.Kind() {
	case 'n':
		return Cell{Kind: Written}
	case '0':
		return Cell{string(value), Number}
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // It is valid.
		return Cell{string(text), Written}
	default:
		return Cell{string(value), Written}
	}
}

type objectWriter struct {
	out     *bufio.Writer
	columns []Column
}

func newObjectWriter(w io.Writer, columns []Column) Writer {
	return &objectWriter{out: bufio.NewWriter(w), columns: columns}
}

func (o *objectWriter) Write(values []any) error {
	line := append(o.out.AvailableBuffer(), '{')
	for i, value := range values {
		column := o.columns[i]
		if i > 0 {
			line = append(line, ',')
		}
		// Quoting only fails by mending bad UTF-8.
		line, _ = jsontext.AppendQuote(line, column.Name)
		line = append(line, ':')
		switch {
		case value == nil:
			line = append(line, "null"...)
		case column.Type == List:
			list, _ := json.Marshal(value)
			line = append(line, list...)
		case column.Type == Integer, column.Type == Boolean:
			line = append(line, column.text(value)...)
		default: // Decimals too, which most readers would round.
			line, _ = jsontext.AppendQuote(line, column.text(value))
		}
	}
	line = append(line, "}\n"...)
	_, err := o.out.Write(line)
	return err
}

func (o *objectWriter) Close() error { return o.out.Flush() }
