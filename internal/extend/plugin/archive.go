package plugin

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"atrium/internal/kernel/fault"
)

const (
	// maxSize bounds an archive, and the files in it together.
	maxSize  = 32 << 20
	maxFiles = 2000
	// maxSkipped bounds the clutter that a tar file must be read through.
	maxSkipped = 256 << 20
)

// contents are a plugin's files by path. Nothing is ever unpacked onto the disk.
type contents struct {
	files map[string][]byte
	size  int64
}

// Pack makes an archive of a plugin's folder.
func Pack(folder fs.FS) ([]byte, error) {
	c, err := gather(folder)
	if err != nil {
		return nil, err
	}
	return c.zip()
}

func gather(folder fs.FS) (*contents, error) {
	c := &contents{files: map[string][]byte{}}
	return c, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isClutter(name):
			return fs.SkipDir
		}
		return c.add(name, entry.Type(), func() (io.ReadCloser, error) { return folder.Open(name) })
	})
}

// unpack reads a zip, tar or tar.gz file, whatever it is called.
func unpack(archive []byte) (c *contents, err error) {
	c = &contents{files: map[string][]byte{}}
	const tarMarkAt = 257
	switch {
	case bytes.HasPrefix(archive, []byte("PK")):
		err = c.addZip(archive)
	case bytes.HasPrefix(archive, []byte("\x1f\x8b")):
		var stream io.Reader
		if stream, err = gzip.NewReader(bytes.NewReader(archive)); err == nil {
			err = c.addTar(stream)
		}
	case len(archive) > tarMarkAt && bytes.HasPrefix(archive[tarMarkAt:], []byte("ustar")):
		err = c.addTar(bytes.NewReader(archive))
	default:
		err = invalid("a plugin comes as a zip or tar.gz file of its folder, and this is neither")
	}
	switch {
	case err == nil:
		return c, c.findRoot()
	case !fault.IsAny(err):
		err = invalid("the archive is damaged: %s", err)
	}
	return nil, err
}

func (c *contents) addZip(archive []byte) error {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	for _, f := range reader.File {
		const encrypted = 1
		if f.Flags&encrypted != 0 {
			return invalid("the archive has a password: make it again without one")
		}
		if err := c.add(f.Name, f.Mode(), f.Open); err != nil {
			return err
		}
	}
	return nil
}

func (c *contents) addTar(stream io.Reader) error {
	limited := &io.LimitedReader{R: stream, N: maxSkipped}
	for reader := tar.NewReader(limited); ; {
		header, err := reader.Next()
		switch {
		case limited.N <= 0:
			return errLarge()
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
		if err := c.add(header.Name, mode, func() (io.ReadCloser, error) { return io.NopCloser(reader), nil }); err != nil {
			return err
		}
	}
}

func (c *contents) add(written string, mode fs.FileMode, open func() (io.ReadCloser, error)) error {
	if !utf8.ValidString(written) {
		// Windows writes names in its own code page. This decoder replaces what it cannot read.
		written, _ = simplifiedchinese.GB18030.NewDecoder().String(written)
	}
	written = strings.ReplaceAll(written, `\`, "/")
	name := path.Clean(written)
	switch _, twice := c.files[name]; {
	case !fs.ValidPath(name) || slices.Contains(strings.Split(written, "/"), "..") || strings.Index(name, ":/") == 1 || strings.ContainsFunc(name, unicode.IsControl):
		return invalid("the path %.200q leads outside the plugin's folder", written)
	case mode.IsDir() || strings.HasSuffix(written, "/") || isClutter(name):
		return nil
	case !mode.IsRegular():
		return invalid("%.200q is a link or a device, and a plugin holds only plain files", name)
	case twice:
		return invalid("the archive holds %.200q twice", name)
	case len(c.files) == maxFiles:
		return fault.New(fault.TooLarge, "a plugin may have at most %d files", maxFiles)
	}
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	c.files[name], err = io.ReadAll(io.LimitReader(file, maxSize-c.size+1))
	if c.size += int64(len(c.files[name])); c.size > maxSize {
		return errLarge()
	}
	return err
}

// isClutter spots what tools leave in a folder, and hidden files such as .env.
func isClutter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return (strings.HasPrefix(part, ".") && part != ".") || part == "__MACOSX" || part == "node_modules" || part == "Thumbs.db"
	})
}

// findRoot keeps the folder of the topmost manifest, since most archives wrap theirs in one.
func (c *contents) findRoot() error {
	var roots []string
	for name := range c.files {
		if folder, base := path.Split(name); base == manifestFile {
			roots = append(roots, folder)
		}
	}
	if slices.Sort(roots); len(roots) == 0 {
		return invalid("the archive has no %s", manifestFile)
	}
	for _, other := range roots {
		if !strings.HasPrefix(other, roots[0]) {
			return invalid("the archive holds more than one plugin: in %.200q and in %.200q", roots[0], other)
		}
	}
	inside := map[string][]byte{}
	for name, content := range c.files {
		if rest, under := strings.CutPrefix(name, roots[0]); under {
			inside[rest] = content
		}
	}
	c.files = inside
	return nil
}

func (c *contents) names() []string { return slices.Sorted(maps.Keys(c.files)) }

// digest is the same for the same files, however they were packed.
func (c *contents) digest() string {
	hash := sha256.New()
	for _, name := range c.names() {
		fmt.Fprintf(hash, "%q %d %s", name, len(c.files[name]), c.files[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (c *contents) zip() ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range c.names() {
		file, err := writer.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(c.files[name]); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

func errLarge() error {
	return fault.New(fault.TooLarge, "a plugin may be at most %d MB, packed or unpacked", maxSize>>20)
}
