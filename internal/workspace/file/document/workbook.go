package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/sheet"
)

// Rows opens a CSV or a sheet of a workbook, with no line set aside as its header.
func Rows(file io.ReaderAt, size int64, name, sheetName string) (*sheet.Reader, error) {
	return sheet.Open(file, size, name, sheet.Options{Sheet: sheetName, HeaderRow: new(0)})
}

// Workbook reads an XLSX file as text: each sheet's name, then its rows, with
// tabs between the cells.
func Workbook(file io.ReaderAt, size int64) (text Text, err error) {
	const maxSheets = 50
	book, err := Rows(file, size, "", "")
	if err != nil {
		return text, err
	}
	var out strings.Builder
	for i, name := range book.Sheets {
		if text.Cut = i == maxSheets || out.Len() > MaxText; text.Cut {
			break
		}
		fmt.Fprintf(&out, "[Sheet %s]\n", name)
		rows, err := Rows(file, size, "", name)
		for err == nil && out.Len() <= MaxText {
			var row sheet.Row
			if row, err = rows.Next(); err == nil {
				fmt.Fprintln(&out, strings.TrimRight(strings.Join(row.Texts(), "\t"), "\t"))
			}
		}
		// One sheet that is empty or damaged must not hide the others.
		if problem, said := errors.AsType[*fault.Error](err); said {
			fmt.Fprintf(&out, "[%s]\n", problem.Message)
		} else if err != nil && !errors.Is(err, io.EOF) {
			return text, err
		}
	}
	text.add(out.String())
	return text, nil
}
