// Package document gets text, tables and page images out of files.
//
// It trusts no file: each reader is bounded in time and memory, and what is
// wrong with a file comes back as a fault that a person can act on.
package document

import (
	"strings"

	"atrium/internal/kernel/fault"
)

// MaxText bounds the text that is taken from one file, in bytes.
const MaxText = 2 << 20

// Text is what a file says.
type Text struct {
	// Pages has one entry for a file that has no pages.
	Pages []string
	// PageCount is how many pages a PDF has, read or not.
	PageCount int
	// Charset is the encoding of a plain-text file.
	Charset string
	// Cut reports that there is more than the limits let through.
	Cut bool

	size int
}

// add appends as much of a page as fits within [MaxText].
func (t *Text) add(page string) {
	if room := MaxText - t.size; len(page) > room {
		page, t.Cut = strings.ToValidUTF8(page[:room], ""), true
	}
	t.Pages, t.size = append(t.Pages, page), t.size+len(page)
}

func unreadable(format string, args ...any) error {
	return fault.New(fault.InvalidInput, format, args...)
}
