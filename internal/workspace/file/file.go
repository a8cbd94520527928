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

	"atrium/internal/blob"
	"atrium/internal/kernel/action"
	"atrium/internal/workspace/tree"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 2 << 30

// blobStore is where contents live. [blob.Folder] says what each method promises.
type blobStore interface {
	Put(ctx context.Context, write func(io.Writer) error) (blob.Blob, error)
	Open(ctx context.Context, sum string) (blob.Reader, error)
	Sweep(ctx context.Context, before time.Time, inUse func(context.Context, string) (bool, error)) error
}

// Files keeps the files.
type Files struct {
	*tree.Tree
	blobs     blobStore
	publicURL string
}

// Open keeps the files' contents under a data folder.
func Open(_ context.Context, t *tree.Tree, dataDir, publicURL string) (*Files, error) {
	blobs, err := blob.OpenFolder(filepath.Join(dataDir, "blobs"))
	if err != nil {
		return nil, err
	}
	f := &Files{Tree: t, blobs: blobs, publicURL: publicURL}
	action.OnRevert(t.Kernel.Actions, created, f.revertCreation)
	action.OnRevert(t.Kernel.Actions, replaced, f.revertReplacement)
	return f, nil
}
