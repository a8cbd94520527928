// Package search finds text anywhere in the workspace, for those who may read it.
//
// Features hand it the text of each part of a resource. It cuts that into
// pieces, and indexes the terms of each. Who may read what is no part of the
// index: each search asks the permission graph afresh.
package search

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash/crc32"
	"strings"

	"atrium/internal/kernel"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/retention"
	"atrium/internal/kernel/store"
	"atrium/internal/lexical"
)

// Title is the part that holds a resource's title, and outranks all others.
const Title = "title"

// Index holds the searchable text of every resource.
type Index struct {
	*kernel.Kernel
	catchUps, awaits hooks
	listeners        []Listener
}

// New returns the index.
func New(k *kernel.Kernel) *Index {
	x := &Index{Kernel: k}
	k.Retention.OnErase(retention.AnyKind, x.erase)
	return x
}

// BeforeSearch has catchUp run ahead of each search, for text that is indexed
// late. Call it at start-up.
func (x *Index) BeforeSearch(catchUp func(context.Context) error) {
	x.catchUps = append(x.catchUps, catchUp)
}

// Part is one part of a resource.
type Part struct {
	Resource, Name string
	// Thread is the thread that a message or comment is in, if it is in one.
	Thread string
	// Sources are what its text was derived from. Only those who can see them find it.
	Sources access.SetID
	// Alone makes a message in a room a hit of its own, which must hold every word sought.
	Alone  bool
	Origin Origin
}

// Put is [Index.PutPart] for a part that every reader of its resource may find.
func (x *Index) Put(ctx context.Context, resource, part, text string) error {
	return x.PutPart(ctx, Part{Resource: resource, Name: part}, text)
}

// PutPart sets the text of a part, in the transaction in ctx. Empty text removes
// the part. Only the pieces that changed are indexed again.
func (x *Index) PutPart(ctx context.Context, part Part, text string) error {
	return x.DB.Write(ctx, func(ctx context.Context) error {
		if err := x.DB.Lock(ctx, "search "+part.Resource); err != nil {
			return err
		}
		text := store.Text(text)
		for _, hear := range x.listeners {
			if err := hear(ctx, part, text); err != nil {
				return err
			}
		}
		stored, err := store.All[struct {
			ID     int64
			Digest string
		}](ctx, x.DB, "SELECT id, digest FROM search_pieces WHERE resource_id = ? AND part = ?", part.Resource, part.Name)
		if err != nil {
			return err
		}
		indexed, wanted := map[string]bool{}, map[string]bool{}
		for _, old := range stored {
			indexed[old.Digest] = true
		}
		for _, piece := range part.pieces(text) {
			digest := part.digestOf(piece)
			if !indexed[digest] {
				if err := x.add(ctx, part, piece); err != nil {
					return err
				}
			}
			indexed[digest], wanted[digest] = true, true
		}
		for _, old := range stored {
			if !wanted[old.Digest] {
				if err := x.remove(ctx, old.ID); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func termsOf(part Part, piece string) []string {
	read, marks := lexical.Terms, []string{""}
	if part.Name == Title {
		read, marks = lexical.TitleTerms, []string{"", titleMark}
	} else if part.Alone {
		marks = []string{aloneMark}
	}
	var terms []string
	for _, term := range read(piece) {
		for _, mark := range marks {
			terms = append(terms, mark+ended(term))
		}
	}
	return terms
}

func (x *Index) add(ctx context.Context, part Part, piece string) error {
	id, err := x.DB.AddTerms(ctx, termsOf(part, piece))
	if err != nil {
		return err
	}
	err = x.DB.Insert(ctx, "search_pieces", store.Row{
		"id": id, "resource_id": part.Resource, "part": part.Name, "thread": part.Thread, "sources": part.Sources, "alone": part.Alone,
		"digest": part.digestOf(piece), "size": len(piece),
	})
	if err != nil {
		return err
	}
	return x.DB.Insert(ctx, "search_texts", store.Row{"id": id, "text": piece})
}

func (x *Index) remove(ctx context.Context, id int64) error {
	if err := x.DB.Exec(ctx, "DELETE FROM search_pieces WHERE id = ?", id); err != nil {
		return err
	}
	if err := x.DB.Exec(ctx, "DELETE FROM search_texts WHERE id = ?", id); err != nil {
		return err
	}
	return x.DB.RemoveTerms(ctx, id)
}

// digestOf covers the sources too, so that no piece outlives a change of them.
func (p Part) digestOf(piece string) string {
	sum := sha256.Sum256([]byte(string(p.Sources) + " " + piece))
	return hex.EncodeToString(sum[:12])
}

// The sizes of a piece, in bytes.
const (
	smallPiece     = 8 << 10
	largePiece     = 32 << 10
	largestMessage = 128 << 10
)

// pieces cuts text after lines that are picked by their content, so that an edit
// near the start of a long text does not move every later cut.
// A message stays whole, since all the words sought must be in one piece of it.
func (p Part) pieces(text string) (all []string) {
	if p.Alone && len(text) <= largestMessage && strings.TrimSpace(text) != "" {
		return []string{text}
	}
	for strings.TrimSpace(text) != "" {
		size := 0
		for line := range strings.Lines(text) {
			if size+len(line) > largePiece {
				break
			}
			size += len(line)
			if size >= smallPiece && crc32.ChecksumIEEE([]byte(line))%32 == 0 {
				break
			}
		}
		if size == 0 {
			size = len(lexical.Head(text, largePiece))
		}
		all, text = append(all, text[:size]), text[size:]
	}
	return all
}
