package page

import (
	"context"
	"regexp"
	"strings"
	"unicode"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/workspace/page/merge"
	"atrium/internal/workspace/tree"
)

// Anchors ties comment threads to the blocks of pages. Nothing is written into
// the Markdown: each save works out where the anchored blocks went.
type Anchors struct{ *tree.Tree }

// Block is a block as it is in a page's newest version.
type Block struct {
	Top  int    `json:"index" doc:"Which top-level block it is, or is in, from 0."`
	Line int    `json:"line" doc:"The line where it starts, from 1."`
	Text string `json:"text" doc:"Its Markdown: a paragraph, a heading, a list item, a table's row."`
}

// Anchor is where a thread is. One on the whole page has no text. One whose
// block is gone keeps the block's last text, and goes back to it if it returns.
type Anchor struct {
	ID string
	// Place is its index in [merge.Blocks], or [merge.Gone].
	Place int
	Block
}

// Spot is a place for an anchor, in one version of a page.
type Spot struct {
	page, quote string
	near        int
	version     int64
	anchor      Anchor
}

// Locate finds the block that holds a quote: the one nearest to a top-level
// block, if several do. With no quote, the spot is the whole page.
func (a Anchors) Locate(ctx context.Context, id, quote string, near int) (Spot, error) {
	head, err := pages{Tree: a.Tree}.head(ctx, id)
	spot := Spot{id, quote, near, head.Version, Anchor{Place: merge.Gone}}
	if err != nil || quote == "" {
		return spot, err
	}
	blocks := merge.Blocks(head.Markdown)
	place := findQuote(blocks, quote, near)
	if place == merge.Gone {
		return spot, fault.New(fault.InvalidInput, "the quote is not in version %d of the page: copy some of its text exactly, or leave the quote out", head.Version)
	}
	spot.anchor = anchorAt(blocks, place)
	return spot, nil
}

// findQuote takes a quote from the Markdown, or as a reader saw it, without
// marks. One that spans blocks is found by its first line.
func findQuote(blocks []merge.Block, quote string, near int) int {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(quote), "\n")
	distance := func(place int) int { return max(blocks[place].Top-near, near-blocks[place].Top) }
	for _, wanted := range []string{quote, strings.TrimSpace(firstLine)} {
		found, bare := merge.Gone, letters(wanted)
		for place, b := range blocks {
			if (found == merge.Gone || distance(place) < distance(found)) &&
				(strings.Contains(b.Text, wanted) || bare != "" && strings.Contains(letters(b.Text), bare)) {
				found = place
			}
		}
		if found != merge.Gone {
			return found
		}
	}
	return merge.Gone
}

var linkTarget = regexp.MustCompile(`\]\([^()\s]*\)`)

func letters(markdown string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, linkTarget.ReplaceAllString(markdown, ""))
}

func anchorAt(blocks []merge.Block, place int) Anchor {
	b := blocks[place]
	return Anchor{Place: place, Block: Block{b.Top, b.Line, b.Text}}
}

// Add anchors a thread, in the transaction in ctx.
func (a Anchors) Add(ctx context.Context, thread string, spot Spot) error {
	version, err := pages{Tree: a.Tree}.lock(ctx, spot.page)
	if err == nil && version != spot.version {
		spot, err = a.Locate(ctx, spot.page, spot.quote, spot.near)
	}
	if err != nil {
		return err
	}
	at := spot.anchor
	return a.DB.Insert(ctx, "page_anchors", store.Row{
		"id": thread, "page_id": spot.page, "place": at.Place, "top": at.Top, "line": at.Line, "text": at.Text, "in_use": true,
	})
}

// SetInUse says whether a thread has any comments left. An unused anchor still
// follows its block, in case they are brought back.
func (a Anchors) SetInUse(ctx context.Context, thread string, inUse bool) error {
	return a.DB.Exec(ctx, "UPDATE page_anchors SET in_use = ? WHERE id = ?", inUse, thread)
}

// Of reads the anchors of the threads that were put on a block, by thread.
func (a Anchors) Of(ctx context.Context, threads []string) (map[string]Anchor, error) {
	all, err := store.All[Anchor](ctx, a.DB, "SELECT id, place, top, line, text FROM page_anchors WHERE id IN (?) AND text <> ''", threads)
	found := make(map[string]Anchor, len(all))
	for _, anchor := range all {
		found[anchor.ID] = anchor
	}
	return found, err
}

// movement is where the blocks of one version are in the next.
type movement struct {
	blocks []merge.Block
	to     []int
	// added finds the blocks that are new, by their text.
	added map[string]int
}

func movementOf(before, after string) movement {
	m := movement{blocks: merge.Blocks(after), added: map[string]int{}}
	m.to = merge.Follow(merge.Blocks(before), m.blocks)
	followed := make(map[int]bool, len(m.to))
	for _, place := range m.to {
		followed[place] = true
	}
	for place, b := range m.blocks {
		if !followed[place] {
			m.added[b.Text] = place
		}
	}
	return m
}

func (m movement) follow(a Anchor) Anchor {
	// The place is out of range if a newer parser cuts the page into fewer blocks.
	if a.Place != merge.Gone && a.Place < len(m.to) && m.to[a.Place] != merge.Gone {
		return anchorAt(m.blocks, m.to[a.Place])
	}
	// Cutting and pasting a block often takes two autosaves.
	if place, returned := m.added[a.Text]; returned {
		return anchorAt(m.blocks, place)
	}
	return Anchor{Place: merge.Gone, Block: a.Block}
}

func (p pages) moveAnchors(ctx context.Context, d *draft) error {
	anchors, err := store.All[Anchor](ctx, p.DB, "SELECT id, place, top, line, text FROM page_anchors WHERE page_id = ? AND text <> ''", d.over.ID)
	if err != nil {
		return err
	}
	for _, was := range anchors {
		is := d.movement().follow(was)
		if is.Place == was.Place && is.Block == was.Block {
			continue
		}
		err := p.DB.Exec(ctx, "UPDATE page_anchors SET place = ?, top = ?, line = ?, text = ? WHERE id = ?", is.Place, is.Top, is.Line, is.Text, was.ID)
		if err != nil {
			return err
		}
	}
	return nil
}
