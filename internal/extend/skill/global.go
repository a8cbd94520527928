package skill

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"path"

	"atrium/internal/capability"
)

//go:embed skills
var core embed.FS

// Check finds what is wrong with a plugin's skills, and names them.
func (s *Skills) Check(files fs.FS) (names []string, err error) {
	found, problems := readGlobal(files, capability.Source{})
	if len(problems) > 0 {
		return nil, problems[0]
	}
	for _, skill := range found {
		names = append(names, skill.Name)
	}
	return names, nil
}

// Load replaces the global skills with those of the core and of the given plugins.
func (s *Skills) Load(_ context.Context, plugins map[string]fs.FS) error {
	global, problems := readGlobal(core, capability.SourceOf(""))
	for _, name := range sortedKeys(plugins) {
		found, more := readGlobal(plugins[name], capability.SourceOf(name))
		global, problems = append(global, found...), append(problems, more...)
	}
	for _, problem := range problems {
		slog.Warn("a plugin's skill is left out", "error", problem)
	}
	s.update(func(l *library) { l.global = global })
	return nil
}

// readGlobal reads each skills/NAME/SKILL.md with the files beside it.
func readGlobal(files fs.FS, source capability.Source) (found []*skill, problems []error) {
	manifests, _ := fs.Glob(files, "skills/*/"+manifestFile) // The pattern is valid.
	for _, name := range manifests {
		b, err := readFolder(files, path.Dir(name))
		var m manifest
		if err == nil {
			m, err = b.check()
		}
		if err == nil && named(found, m.name()) != nil {
			err = invalid("another skill is called %s", m.name())
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
			continue
		}
		found = append(found, &skill{
			record: record{scope: scope{Kind: global}, Name: m.name()}, source: source, manifest: m, files: b.inventory(), contents: b,
		})
	}
	return found, problems
}

func readFolder(files fs.FS, dir string) (bundle, error) {
	b := bundle{}
	return b, fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !isClutter(name) {
			b[name[len(dir)+1:]], err = fs.ReadFile(files, name)
		}
		return err
	})
}
