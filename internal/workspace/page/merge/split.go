package merge

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

type kind int

const (
	paragraph kind = iota
	heading
	code
	frontMatter
	other

	list  // Its parts are items.
	item  // Its parts, if it has any, are a head and then what is nested in it.
	table // Its parts are a head and then rows.
	head
	row
)

// block is a stretch of whole lines. The text and gap of each block in turn
// give back every byte of the source.
type block struct {
	kind  kind
	start int
	text  string
	// gap is the last line's ending, and the blank lines that follow.
	gap string
	// key is the text without what editors change in passing: line endings, a
	// list item's number and the padding of a table's cells.
	key   string
	parts []block
	// columns are a table's headings.
	columns []string
}

type document struct {
	// lead is what comes before the first block: a byte order mark, blank lines.
	lead   string
	blocks []block
}

var (
	frontMatterLines = regexp.MustCompile(`\A---[ \t]*\r?\n(?:#.*\n)*[^\s:]+:(?:.*\n)+?(?:---|\.\.\.)[ \t]*(?:\r?\n|\z)`)
	delimiterRow     = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*$`)
	dashes           = regexp.MustCompile(`-+`)
)

// blockParser leaves out what is not needed to find where blocks start, and
// whose cost a page could blow up: inline syntax, link definitions and cells.
var blockParser = func() parser.Parser {
	parsers := parser.DefaultBlockParsers()
	for i := range parsers {
		if p := parsers[i].Value.(parser.BlockParser); p.Trigger() != nil {
			parsers[i].Value = shallow{p}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...))
}()

// shallow reads what is nested too deep as plain text.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const deepest = 24
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > deepest && parent.Kind() != ast.KindList { // A list that has opened must get its item.
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// splitter cuts a source whose body, after any front matter, has been parsed.
type splitter struct {
	source string
	body   int
}

// mark is where a block starts. Its node is nil if there is nothing to look into.
type mark struct {
	at   int
	kind kind
	node ast.Node
}

func split(source string) document {
	s := splitter{source, len(source) - len(strings.TrimPrefix(source, "\uFEFF"))}
	var marks []mark
	if front := frontMatterLines.FindString(source[s.body:]); front != "" {
		marks = append(marks, mark{at: s.body, kind: frontMatter})
		s.body += len(front)
	}
	root := blockParser.Parse(text.NewReader([]byte(source[s.body:])))
	for n := root.FirstChild(); n != nil; n = n.NextSibling() {
		marks = s.mark(marks, n, len(source))
	}
	if len(marks) == 0 {
		return document{lead: source}
	}
	return document{source[:marks[0].at], s.cut(marks, len(source))}
}

// mark adds a node, unless it starts on the same line as the one before.
func (s splitter) mark(marks []mark, n ast.Node, end int) []mark {
	at := s.lineOf(max(n.Pos(), 0))
	if at >= end || len(marks) > 0 && at <= marks[len(marks)-1].at {
		return marks
	}
	return append(marks, mark{at, kindOf(n), n})
}

func (s splitter) lineOf(offset int) int {
	return s.body + strings.LastIndexByte(s.source[s.body:min(s.body+offset, len(s.source))], '\n') + 1
}

func kindOf(n ast.Node) kind {
	switch n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return paragraph
	case *ast.Heading:
		return heading
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return code
	case *ast.List:
		return list
	case *ast.ListItem:
		return item
	}
	return other
}

// cut makes a block from each mark to the next.
func (s splitter) cut(marks []mark, end int) []block {
	blocks := make([]block, len(marks))
	for i, m := range marks {
		to := end
		if i+1 < len(marks) {
			to = marks[i+1].at
		}
		b := block{kind: m.kind, start: m.at}
		b.text, b.gap = cutGap(s.source[m.at:to])
		b.key = strings.ReplaceAll(b.text, "\r\n", "\n")
		switch m.kind {
		case list, item:
			b.parts = s.nested(b, m.node)
		case paragraph:
			s.findTable(&b, m.node.Lines())
		case row:
			b.key = strings.Join(cells(b.text), "|")
		}
		if number := numberOf(b); number != "" {
			b.key = strings.Replace(b.key, number, "", 1)
		}
		blocks[i] = b
	}
	return blocks
}

// cutGap keeps the spaces that end the last line with its text.
func cutGap(lines string) (text, gap string) {
	end := len(strings.TrimRight(lines, " \t\r\n"))
	end = len(lines) - len(strings.TrimLeft(lines[end:], " \t"))
	return lines[:end], lines[end:]
}

// nested cuts up a list or an item. The items of a nested list are parts of the
// item above, so that two people can each start such a list.
func (s splitter) nested(b block, n ast.Node) []block {
	end := b.start + len(b.text)
	marks := []mark{{at: b.start, kind: head}}
	if b.kind == list {
		marks[0] = mark{b.start, item, n.FirstChild()}
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if child.Kind() != ast.KindList {
			marks = s.mark(marks, child, end)
			continue
		}
		for inner := child.FirstChild(); inner != nil; inner = inner.NextSibling() {
			marks = s.mark(marks, inner, end)
		}
	}
	if b.kind == item && len(marks) == 1 {
		return nil
	}
	return s.cut(marks, end)
}

// findTable applies GFM's rule: a paragraph is a table from the line above a
// delimiter row onwards.
func (s splitter) findTable(b *block, lines *text.Segments) {
	line := func(i int) string { return s.source[s.body+lines.At(i).Start : s.body+lines.At(i).Stop] }
	for i := 1; i < lines.Len(); i++ {
		if !delimiterRow.MatchString(line(i)) {
			continue
		}
		marks := []mark{{at: b.start, kind: head}}
		end := b.start + len(b.text)
		for r := i + 1; r < lines.Len(); r++ {
			if at := s.lineOf(lines.At(r).Start); at < end {
				marks = append(marks, mark{at: at, kind: row})
			}
		}
		b.kind, b.columns, b.parts = table, cells(line(i-1)), s.cut(marks, end)
		if i == 1 {
			b.parts[0].key = strings.Join(b.columns, "|") + "\n" + dashes.ReplaceAllString(strings.Join(cells(line(i)), "|"), "-")
		}
		return
	}
}

func cells(line string) []string {
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "&#124;")
	all := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

// bulletOf is an item's indentation and its bullet or number, such as "  12.".
func bulletOf(text string) string {
	rest := strings.TrimLeft(strings.TrimLeft(text, " \t"), "0123456789")
	return text[:min(len(text)-len(rest)+1, len(text))]
}

// numberOf is the number of an item in an ordered list, or empty.
func numberOf(b block) string {
	bullet := strings.TrimSpace(bulletOf(b.text))
	if b.kind != item && b.kind != head || !strings.HasSuffix(bullet, ".") && !strings.HasSuffix(bullet, ")") {
		return ""
	}
	return bullet[:len(bullet)-1]
}
