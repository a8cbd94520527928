package merge

import "strings"

// join is the text of the pieces, with no line ending after the last.
func (s *sequence) join() string {
	var text strings.Builder
	for n, p := range s.pieces {
		if p.text == "" { // A list whose items were all deleted.
			continue
		}
		if text.Len() > 0 {
			text.WriteString(s.gap(s.pieces[n-1], p))
		}
		text.WriteString(p.text)
	}
	return text.String()
}

// gap is what a side had between two pieces or, if they are new neighbours,
// what keeps them apart.
func (s *sequence) gap(before, after piece) string {
	var had [3]string
	for v, blocks := range s.versions {
		i, j := before.at[v], after.at[v]
		// A heading needs no blank line after it, but the paragraph that it became does.
		if before.text != "" && i != none && j == i+1 && blocks[i].kind == before.kind && blocks[j].kind == after.kind {
			had[v] = blocks[i].gap
		}
	}
	switch {
	case had[incoming] != "" && (had[current] == "" || had[current] == had[base]):
		return had[incoming]
	case had[current] != "":
		return had[current]
	case after.kind == row, after.kind == item && !s.loose():
		return s.newline
	}
	return s.newline + s.newline
}

// loose reports whether the items of a list have blank lines between them.
func (s *sequence) loose() bool {
	parts := s.versions[current]
	return len(parts) > 1 && strings.Count(parts[0].gap, "\n") > 1
}
