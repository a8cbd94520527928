package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"atrium/internal/kernel/fault"
)

const (
	manifestFile = "SKILL.md"
	// rulesFile is both the name of a scope's rules and their only file.
	rulesFile = "AGENTS.md"

	maxFiles  = 500
	maxBundle = 16 << 20
	maxPath   = 300
)

// bundle is the files of one skill, by their paths inside its folder.
type bundle map[string][]byte

// inventory is a bundle without its contents.
type inventory map[string]fingerprint

type fingerprint struct {
	SHA256 string `json:"sha256"`
	Size   int    `json:"size"`
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (b bundle) inventory() inventory {
	files := inventory{}
	for name, content := range b {
		sum := sha256.Sum256(content)
		files[name] = fingerprint{hex.EncodeToString(sum[:]), len(content)}
	}
	return files
}

// check reads a skill's manifest, once its files are known to be fit to store and to unpack.
func (b bundle) check() (manifest, error) {
	size, folded := 0, map[string]bool{}
	for name, content := range b {
		size += len(content)
		folded[strings.ToLower(name)] = true
	}
	if len(b) > maxFiles || size > maxBundle {
		return manifest{}, fault.New(fault.TooLarge, "a skill may have at most %d files, of %d MiB in all", maxFiles, maxBundle>>20)
	}
	if len(folded) < len(b) {
		return manifest{}, invalid("two of its files have paths that differ only in letter case")
	}
	for _, name := range sortedKeys(b) {
		if err := checkPath(name); err != nil {
			return manifest{}, err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if folded[strings.ToLower(dir)] {
				return manifest{}, invalid("%s cannot be both a file and a folder", dir)
			}
		}
	}
	content, found := b[manifestFile]
	if !found {
		return manifest{}, invalid("a skill needs a %s", manifestFile)
	}
	m, err := parseManifest(content)
	if err != nil {
		return m, err
	}
	return m, m.check()
}

func checkPath(name string) error {
	odd := func(r rune) bool { return r == '\\' || r == ':' || unicode.In(r, unicode.Cc, unicode.Cf) }
	if !fs.ValidPath(name) || name == "." || len(name) > maxPath || strings.ContainsFunc(name, odd) {
		return invalid("%.100q is not a plain path inside the skill's folder, such as references/terms.md", name)
	}
	return nil
}
