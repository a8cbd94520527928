package merge

import "strings"

// Block is the smallest part of a page that can be pointed at: a paragraph, a
// heading, a code block, a list item's own text, a table's row.
type Block struct {
	Text string
	// Top counts the top-level blocks before the one that holds it.
	Top int
	// Line is where it starts, from 1.
	Line int
	// Code marks text that is not read as Markdown.
	Code bool

	source block
}

// Blocks lists a text's blocks in order.
func Blocks(markdown string) []Block {
	var all []Block
	line, counted := 1, 0
	var collect func(top int, b block)
	collect = func(top int, b block) {
		for _, part := range b.parts {
			collect(top, part)
		}
		if b.parts == nil {
			line, counted = line+strings.Count(markdown[counted:b.start], "\n"), b.start
			all = append(all, Block{b.text, top, line, b.kind == code || b.kind == frontMatter, b})
		}
	}
	for top, b := range split(markdown).blocks {
		collect(top, b)
	}
	return all
}

// Gone is where [Follow] puts a block that was deleted, or replaced by
// something unlike it.
const Gone = none

// Follow gives the place in after of each block in before, through edits and moves.
func Follow(before, after []Block) []int {
	return align(sources(before), sources(after), barelyAlike, new(mostComparisons)).to
}

func sources(blocks []Block) []block {
	all := make([]block, len(blocks))
	for i, b := range blocks {
		all[i] = b.source
	}
	return all
}
