// Package file keeps uploaded files and their versions.
//
// Bytes never pass through an action. They arrive as an upload, which an action
// then names, and they leave through a route that has first asked an action.
package file

import (
	"path/filepath"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"atrium/internal/blob"
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/file/document"
	"atrium/internal/workspace/tree"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 2 << 30

// BlobTables refer to contents in the blob store.
var BlobTables = []string{"file_versions", "file_parcels"}

// Files keeps the files.
type Files struct {
	*tree.Tree
	blobs     blob.Store
	publicURL string

	pdfs *document.PDFEngine
	// Reading text and drawing pages take much memory, so each has only a few slots.
	readers, painters *semaphore.Weighted
	// drawn keeps page images, which a model is shown again on each turn.
	drawn *lru.Cache[pageOf, []byte]
}

// Open keeps the files' contents in a store, and a cache under the data folder.
func Open(t *tree.Tree, blobs blob.Store, dataDir, publicURL string) (_ *Files, err error) {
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
	t.Index.OnAwait(f.awaitFreshTexts)
	action.OnRevert(t.Kernel.Actions, created, f.revertCreation)
	action.OnRevert(t.Kernel.Actions, replaced, f.revertReplacement)
	f.retain()
	return f, nil
}

// Close frees what reading documents has loaded.
func (f *Files) Close() { f.pdfs.Unload() }
