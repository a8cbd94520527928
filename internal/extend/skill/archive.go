package skill

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"atrium/internal/kernel/fault"
)

const (
	// maxImport bounds an archive, both packed and unpacked.
	maxImport  = 64 << 20
	maxEntries = 20_000
)

// isClutter reports whether a path is something that a computer leaves in a
// folder, or a file of secrets, and so no part of a skill.
func isClutter(name string) bool {
	clutter := []string{"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", "node_modules", "__pycache__", ".venv", ".env", ".env.local"}
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains(clutter, part) || strings.HasPrefix(part, "._")
	})
}

// folder gathers the files of an import, within the limits.
type folder struct {
	files         bundle
	size, entries int
}

func errImportTooLarge() error {
	return fault.New(fault.TooLarge, "an import may hold at most %d files, of %d MiB in all", maxEntries, maxImport>>20)
}

func (f *folder) add(name string, content io.Reader) error {
	if !utf8.ValidString(name) {
		// Windows zips names in the local code page.
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name)
	}
	name = strings.TrimLeft(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
	if f.entries++; f.entries > maxEntries {
		return errImportTooLarge()
	}
	if name == ".." || strings.HasPrefix(name, "../") {
		return invalid("%.100q leads out of the folder", name)
	}
	if isClutter(name) {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(content, int64(maxImport-f.size+1)))
	if f.size += len(data); f.size > maxImport {
		return errImportTooLarge()
	}
	if err != nil {
		return invalid("%.100q is damaged or locked with a password", name)
	}
	f.files[name] = data
	return nil
}

// unpack adds a zip, a gzipped tar or a lone SKILL.md, told apart by content. It passes over links.
func (f *folder) unpack(content []byte) error {
	switch {
	case bytes.HasPrefix(content, []byte("PK")):
		return f.unzip(content)
	case bytes.HasPrefix(content, []byte("\x1f\x8b")):
		return f.untar(content)
	}
	if _, isText := textOf(content); !isText {
		return invalid("give a zip, a .tar.gz or a %s", manifestFile)
	}
	return f.add(manifestFile, bytes.NewReader(content))
}

func (f *folder) unzip(content []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return invalid("the zip is damaged: %s", err)
	}
	for _, entry := range archive.File {
		if !entry.Mode().IsRegular() || strings.HasSuffix(entry.Name, `\`) {
			continue
		}
		reader, err := entry.Open()
		if err != nil {
			return invalid("%.100q cannot be unpacked: %s", entry.Name, err)
		}
		err = f.add(entry.Name, reader)
		_ = reader.Close() // It only reads memory.
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) untar(content []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return invalid("the archive is damaged: %s", err)
	}
	// What is passed over must be unpacked too.
	limited := &io.LimitedReader{R: unzipped, N: 2 * maxImport}
	for archive := tar.NewReader(limited); ; {
		switch header, err := archive.Next(); {
		case limited.N == 0:
			return errImportTooLarge()
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return invalid("the archive is damaged: %s", err)
		case header.Typeflag == tar.TypeReg:
			if err := f.add(header.Name, archive); err != nil {
				return err
			}
		}
	}
}

// skills finds every folder that has a SKILL.md, however deep, and gives each
// file to the nearest one above it.
func (f *folder) skills() map[string]bundle {
	found := map[string]bundle{}
	for _, name := range sortedKeys(f.files) {
		if dir := path.Dir(name); strings.EqualFold(path.Base(name), manifestFile) && found[dir] == nil {
			found[dir] = bundle{manifestFile: f.files[name]}
		}
	}
	for name, content := range f.files {
		dir := path.Dir(name)
		for found[dir] == nil && dir != "." {
			dir = path.Dir(dir)
		}
		if inside := strings.TrimPrefix(name, dir+"/"); found[dir] != nil && !strings.EqualFold(inside, manifestFile) {
			found[dir][inside] = content
		}
	}
	return found
}

// pack writes skills as a zip with a folder for each.
func pack(w io.Writer, skills map[string]bundle) error {
	archive := zip.NewWriter(w)
	for _, dir := range sortedKeys(skills) {
		for _, name := range sortedKeys(skills[dir]) {
			content := skills[dir][name]
			header := &zip.FileHeader{Name: dir + "/" + name, Method: zip.Deflate, Modified: time.Now()}
			header.SetMode(0o644)
			if bytes.HasPrefix(content, []byte("#!")) {
				header.SetMode(0o755)
			}
			entry, err := archive.CreateHeader(header)
			if err != nil {
				return err
			}
			if _, err := entry.Write(content); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}
