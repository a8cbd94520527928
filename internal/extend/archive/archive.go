// Package archive reads and writes the zip and tar files in which plugins and
// skills travel. Nothing is ever unpacked onto the disk.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"atrium/internal/kernel/fault"
)

// maxStream bounds a tar file, which must be read through even where it is passed over.
const maxStream = 256 << 20

// ErrNone says that some content is no archive.
var ErrNone = errors.New("it is neither a zip nor a tar file")

// Entry is a file, folder or link in an archive. Its name may lead anywhere.
type Entry struct {
	Name string
	Mode fs.FileMode
	Open func() (io.ReadCloser, error)
}

// Name spells a path in UTF-8 with forward slashes, however Windows wrote it.
func Name(written string) string {
	if !utf8.ValidString(written) {
		written, _ = simplifiedchinese.GB18030.NewDecoder().String(written) // It replaces what it cannot read.
	}
	return strings.ReplaceAll(written, `\`, "/")
}

func entry(written string, mode fs.FileMode, open func() (io.ReadCloser, error)) Entry {
	name := Name(written)
	if strings.HasSuffix(name, "/") {
		mode |= fs.ModeDir
	}
	return Entry{name, mode, open}
}

// Walk visits each entry of a zip, tar or tar.gz file, told apart by content. Its
// error is [ErrNone] or a fault: any other that visit returns counts as damage.
func Walk(content []byte, visit func(Entry) error) (err error) {
	const tarMarkAt = 257
	switch {
	case bytes.HasPrefix(content, []byte("PK")):
		err = walkZip(content, visit)
	case bytes.HasPrefix(content, []byte("\x1f\x8b")):
		var stream io.Reader
		if stream, err = gzip.NewReader(bytes.NewReader(content)); err == nil {
			err = walkTar(stream, visit)
		}
	case len(content) > tarMarkAt && bytes.HasPrefix(content[tarMarkAt:], []byte("ustar")):
		err = walkTar(bytes.NewReader(content), visit)
	default:
		return ErrNone
	}
	if err != nil && !fault.IsAny(err) {
		return fault.New(fault.InvalidInput, "the archive is damaged: %s", err)
	}
	return err
}

func walkZip(content []byte, visit func(Entry) error) error {
	reader, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	for _, f := range reader.File {
		const encrypted = 1
		if f.Flags&encrypted != 0 {
			return fault.New(fault.InvalidInput, "the archive has a password: make it again without one")
		}
		if err := visit(entry(f.Name, f.Mode(), f.Open)); err != nil {
			return err
		}
	}
	return nil
}

func walkTar(stream io.Reader, visit func(Entry) error) error {
	limited := &io.LimitedReader{R: stream, N: maxStream}
	for reader := tar.NewReader(limited); ; {
		header, err := reader.Next()
		switch {
		case limited.N <= 0:
			return fault.New(fault.TooLarge, "the archive unpacks to more than %d MiB", maxStream>>20)
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, limited) // The checksum comes last.
			return err
		case err != nil:
			return err
		case header.Typeflag == tar.TypeXGlobalHeader: // git archive notes its commit there.
			continue
		}
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeLink {
			mode = fs.ModeSymlink
		}
		if err := visit(entry(header.Name, mode, func() (io.ReadCloser, error) { return io.NopCloser(reader), nil })); err != nil {
			return err
		}
	}
}

// Zip writes files by their paths. One that starts with #! is executable.
func Zip(w io.Writer, files map[string][]byte) error {
	writer := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
		header.SetMode(0o644)
		if bytes.HasPrefix(files[name], []byte("#!")) {
			header.SetMode(0o755)
		}
		file, err := writer.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(files[name]); err != nil {
			return err
		}
	}
	return writer.Close()
}
