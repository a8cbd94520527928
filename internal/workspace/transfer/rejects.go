package transfer

import (
	"fmt"
	"io"
	"strings"

	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/sheet"
)

const (
	rowsInMessage = 5
	rowsInDetails = 100
	// maxSetAside bounds the memory that rows set aside take.
	maxSetAside = 64 << 20
	// problemHeader heads the reasons in the file of rows set aside. An import
	// skips it, so the file can go back in once it is mended.
	problemHeader = "Import problem"
)

// rejects collects the bad rows.
type rejects struct {
	*plan
	// keep is set if they are to be set aside.
	keep  bool
	count int
	first []BadRow
	all   [][]string
	size  int
}

func (b BadRow) String() string {
	if b.Column == "" {
		return fmt.Sprintf("line %d: %s", b.Line, b.Reason)
	}
	return fmt.Sprintf("line %d, column %q: %s", b.Line, b.Column, b.Reason)
}

func (r *rejects) add(row sheet.Row, flaw BadRow) error {
	if r.count++; r.count <= rowsInDetails {
		r.first = append(r.first, flaw)
	}
	if !r.keep {
		return nil
	}
	const overhead = 16
	texts := append([]string{flaw.String()}, row.Texts()...)
	for _, text := range texts {
		r.size += overhead + len(text)
	}
	if r.all = append(r.all, texts); r.size > maxSetAside {
		return fault.New(fault.TooLarge, "nothing was imported, because too many rows are bad to set aside; the first is %s", r.first[0])
	}
	return nil
}

func (r *rejects) refusal() error {
	var message strings.Builder
	fmt.Fprintf(&message, "nothing was imported, because of bad rows (%d of %d):", r.count, r.rows)
	for _, row := range r.first[:min(r.count, rowsInMessage)] {
		fmt.Fprint(&message, "\n", row)
	}
	if r.count < r.rows {
		message.WriteString("\nMend them, or use `setAside` to import the rest and get these back as a file.")
	}
	return invalid("%s", message.String()).With(refusal{BadRows: r.first, BadRowCount: r.count})
}

func (r *rejects) writeTo(w io.Writer) error {
	columns := []sheet.Column{{Name: problemHeader}}
	for _, c := range r.columns {
		columns = append(columns, sheet.Column{Name: c.Header})
	}
	for _, texts := range r.all {
		for len(columns) < len(texts) {
			columns = append(columns, sheet.Column{}) // For a row with more cells than the header.
		}
	}
	out, err := sheet.NewWriter(w, sheet.CSV, columns)
	if err != nil {
		return err
	}
	for _, texts := range r.all {
		values := make([]any, len(texts))
		for i, text := range texts {
			values[i] = text
		}
		if err := out.Write(values); err != nil {
			return err
		}
	}
	return out.Close()
}
