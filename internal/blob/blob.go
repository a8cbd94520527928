// Package blob keeps the contents of files, each under its SHA-256.
//
// It knows nothing of names or rights. Equal contents are stored once, and a
// blob never changes, so a row that holds a sum holds that content for good.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// Blob names some stored content.
type Blob struct {
	SHA256 string
	Size   int64
}

// Reader reads a blob.
type Reader interface {
	io.ReadSeekCloser
	io.ReaderAt
}

// Folder keeps blobs on disk, where only the server's own user can read them.
type Folder struct {
	dir string
	// naming keeps a sweep from removing a blob that has just been stored again.
	naming sync.Mutex
}

// drafts is the folder for blobs that are still being written.
const drafts = "drafts"

var validSum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// OpenFolder opens the store in dir, which is created if it is missing.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(filepath.Join(dir, drafts), 0o700); err != nil {
		return nil, fmt.Errorf("create the folder for files: %w", err)
	}
	return &Folder{dir: dir}, flush(filepath.Dir(dir))
}

// Put stores what write writes, and returns once that is on disk. If write
// fails, nothing is stored.
func (f *Folder) Put(_ context.Context, write func(io.Writer) error) (Blob, error) {
	draft, err := os.CreateTemp(filepath.Join(f.dir, drafts), "")
	if err != nil {
		return Blob{}, err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()

	hash := sha256.New()
	if err := write(io.MultiWriter(draft, hash)); err != nil {
		return Blob{}, err
	}
	size, err := draft.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return Blob{}, err
	}
	b := Blob{SHA256: hex.EncodeToString(hash.Sum(nil)), Size: size}
	return b, f.name(draft.Name(), f.path(b.SHA256))
}

// name moves a draft into place. Replacing an equal blob makes it young again.
func (f *Folder) name(draft, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f.naming.Lock()
	err := os.Rename(draft, path)
	f.naming.Unlock()
	return errors.Join(err, flush(filepath.Dir(path)), flush(f.dir))
}

// Open reads the blob with a sum.
func (f *Folder) Open(_ context.Context, sum string) (Reader, error) {
	if !validSum.MatchString(sum) {
		return nil, fmt.Errorf("%q is not the sum of a blob", sum)
	}
	return os.Open(f.path(sum))
}

// Sweep removes the blobs with the given sums, and the drafts that crashes left.
// It spares whatever was written after a time: a row may be about to point at it.
func (f *Folder) Sweep(_ context.Context, sums []string, before time.Time) error {
	left, err := os.ReadDir(filepath.Join(f.dir, drafts))
	for _, draft := range left {
		err = errors.Join(err, f.removeIfOld(filepath.Join(f.dir, drafts, draft.Name()), before))
	}
	for _, sum := range sums {
		err = errors.Join(err, f.removeIfOld(f.path(sum), before))
	}
	return err
}

func (f *Folder) removeIfOld(path string, before time.Time) error {
	f.naming.Lock()
	defer f.naming.Unlock()
	info, err := os.Stat(path)
	if err == nil && info.ModTime().Before(before) {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f *Folder) path(sum string) string { return filepath.Join(f.dir, sum[:2], sum) }

// flush makes a folder's list of names durable.
func flush(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
