// Package file keeps uploaded files and their versions.
//
// Bytes never pass through an action. They arrive as an upload, which an action
// then names, and they leave through a route that has first asked an action.
package file

import (
	"context"
	"io"
	"path/filepath"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"atrium/internal/blob"
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/file/document"
	"atrium/internal/workspace/tree"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 2 << 30

// blobStore is where contents live. [blob.Folder] says what each method promises.
type blobStore interface {
	Put(ctx context.Context, write func(io.Writer) error) (blob.Blob, error)
	Open(ctx context.Context, sum string) (blob.Reader, error)
	Sweep(ctx context.Context, sums []string, before time.Time) error
}

// Files keeps the files.
type Files struct {
	*tree.Tree
	blobs     blobStore
	publicURL string

	pdfs *document.PDFEngine
	// Reading text and drawing pages take much memory, so each has only a few slots.
	readers, painters *semaphore.Weighted
	// drawn keeps page images, which a model is shown again on each turn.
	drawn *lru.Cache[pageOf, []byte]
}

// Open keeps the files' contents under a data folder.
func Open(_ context.Context, t *tree.Tree, dataDir, publicURL string) (*Files, error) {
	blobs, err := blob.OpenFolder(filepath.Join(dataDir, "blobs"))
	if err != nil {
		return nil, err
	}
	const slots, pagesKept = 2, 64
	f := &Files{
		Tree: t, blobs: blobs, publicURL: publicURL,
		pdfs:    &document.PDFEngine{CacheDir: filepath.Join(dataDir, "cache")},
		readers: semaphore.NewWeighted(slots), painters: semaphore.NewWeighted(slots),
	}
	if f.drawn, err = lru.New[pageOf, []byte](pagesKept); err != nil {
		return nil, err
	}
	t.Tasks.Handle(textReader, f.readTexts)
	t.Index.BeforeSearch(f.awaitFreshTexts)
	action.OnRevert(t.Kernel.Actions, created, f.revertCreation)
	action.OnRevert(t.Kernel.Actions, replaced, f.revertReplacement)
	return f, nil
}
