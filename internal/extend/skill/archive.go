package skill

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"atrium/internal/extend/archive"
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
	name = strings.TrimLeft(path.Clean(archive.Name(name)), "/")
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
		return invalid("%.100q is damaged", name)
	}
	f.files[name] = data
	return nil
}

// unpack adds an archive, passing over its links, or else a lone SKILL.md.
func (f *folder) unpack(content []byte) error {
	err := archive.Walk(content, func(entry archive.Entry) error {
		if !entry.Mode.IsRegular() {
			return nil
		}
		file, err := entry.Open()
		if err != nil {
			return err
		}
		defer file.Close()
		return f.add(entry.Name, file)
	})
	if !errors.Is(err, archive.ErrNone) {
		return err
	}
	if _, isText := textOf(content); !isText {
		return invalid("give a zip, a .tar.gz or a %s", manifestFile)
	}
	return f.add(manifestFile, bytes.NewReader(content))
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
	files := map[string][]byte{}
	for dir, b := range skills {
		for name, content := range b {
			files[dir+"/"+name] = content
		}
	}
	return archive.Zip(w, files)
}
