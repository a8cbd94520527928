package sheet

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"atrium/internal/kernel/fault"
)

type workbookWriter struct {
	out     io.Writer
	file    *excelize.File
	stream  *excelize.StreamWriter
	columns []Column
	styles  map[Type]int
	line    int
}

func newWorkbookWriter(out io.Writer, columns []Column) (_ Writer, err error) {
	w := &workbookWriter{out: out, file: excelize.NewFile(), columns: columns, styles: map[Type]int{}}
	// Without a format of its own, a long integer would be shown as 2.67E+12.
	for kind, format := range map[Type]string{Integer: "0", Date: "yyyy-mm-dd", DateTime: "yyyy-mm-dd hh:mm:ss"} {
		if w.styles[kind], err = w.file.NewStyle(&excelize.Style{CustomNumFmt: &format}); err != nil {
			return nil, err
		}
	}
	if w.stream, err = w.file.NewStreamWriter(w.file.GetSheetName(0)); err != nil {
		return nil, err
	}
	const roomForATime = 20
	if err := w.stream.SetColWidth(1, len(columns), roomForATime); err != nil {
		return nil, err
	}
	header := make([]any, len(columns))
	for i, column := range columns {
		header[i] = column.Name
	}
	return w, w.add(header)
}

func (w *workbookWriter) add(cells []any) error {
	if w.line++; w.line > excelize.TotalRows {
		return fault.New(fault.TooLarge, "a workbook holds at most %d rows: export CSV or Parquet", excelize.TotalRows-1)
	}
	return w.stream.SetRow("A"+strconv.Itoa(w.line), cells)
}

func (w *workbookWriter) Write(values []any) error {
	cells := make([]any, len(values))
	for i, value := range values {
		cells[i] = w.cell(w.columns[i], value)
		if text, _ := cells[i].(string); len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
			return fault.New(fault.TooLarge, "column %q has text longer than the %d characters that a workbook's cell holds: export CSV or Parquet",
				w.columns[i].Name, excelize.TotalCellChars)
		}
	}
	return w.add(cells)
}

// cell is a number or a date wherever a spreadsheet holds that exactly, and otherwise text.
func (w *workbookWriter) cell(column Column, value any) any {
	if value == nil || column.Type == Boolean {
		return value
	}
	text := column.text(value)
	switch column.Type {
	case Integer, Decimal:
		digits := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")
		if number, err := strconv.ParseFloat(text, 64); err == nil && len(digits) <= exactDigits {
			return excelize.Cell{StyleID: w.styles[column.Type], Value: number}
		}
	case Date, DateTime:
		if serial, exact := serialOf(value.(time.Time)); exact {
			return excelize.Cell{StyleID: w.styles[column.Type], Value: serial}
		}
	}
	return text
}

// serialOf counts the days to a time on the wall clock. That is not exact for
// one before Excel's calendar is right, finer than a millisecond, or in the hour
// that comes twice when the clocks go back.
func serialOf(at time.Time) (serial float64, exact bool) {
	const unixEpoch, firstSound = 25_569, 61
	_, offset := at.Zone()
	serial = unixEpoch + float64(at.UnixMilli()+int64(offset)*1000)/float64(day.Milliseconds())
	again := time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), at.Location())
	return serial, serial >= firstSound && again.Equal(at.Truncate(time.Millisecond))
}

func (w *workbookWriter) Close() error {
	err := w.stream.Flush()
	if err == nil {
		err = w.file.Write(w.out)
	}
	return errors.Join(err, w.file.Close())
}
