// Package skill reads SKILL.md files. A skill is knowledge, not code: it tells
// an agent how to reach one kind of goal with the actions that it already has.
package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"

	"atrium/internal/capability"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// maxSize keeps a skill small enough to be put in a prompt.
const maxSize = 64 << 10

// frontMatter follows the Agent Skills format, whose metadata holds only strings.
type frontMatter struct {
	Name        string
	Description string
	Metadata    struct {
		Title        string
		Version      string
		Keywords     string
		Capabilities string
	}
}

// Load adds every skills/NAME/SKILL.md in files to the catalogue.
func Load(catalog *capability.Catalog, files fs.FS, source capability.Source) error {
	paths, err := fs.Glob(files, "skills/*/SKILL.md")
	if err != nil {
		return err
	}
	var entries []*capability.Entry
	for _, path := range paths {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		entry, err := parse(string(text))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		entry.Source = source
		entries = append(entries, entry)
	}
	catalog.Supply("skill "+source.ID, entries...)
	return nil
}

var (
	layout    = regexp.MustCompile(`(?s)\A\x{FEFF}?\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?\z`)
	validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)
)

func parse(text string) (*capability.Entry, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("a skill may be at most %d KiB", maxSize>>10)
	}
	parts := layout.FindStringSubmatch(strings.ReplaceAll(text, "\r\n", "\n"))
	if parts == nil {
		return nil, errors.New("it must start with YAML between two lines of ---")
	}
	var front frontMatter
	if err := yaml.Unmarshal([]byte(parts[1]), &front); err != nil {
		return nil, fmt.Errorf("its front matter is not valid: %w", err)
	}
	description, instructions := strings.TrimSpace(front.Description), strings.TrimSpace(parts[2])
	switch {
	case !validName.MatchString(front.Name):
		return nil, fmt.Errorf("the name %q must be 1 to 64 lower-case letters, digits, dots, hyphens or underscores", front.Name)
	case description == "":
		return nil, errors.New("it needs a description that says when to use it")
	case instructions == "":
		return nil, errors.New("it has no instructions after its front matter")
	}
	return &capability.Entry{
		Detail: capability.Detail{
			Summary: capability.Summary{
				ID: front.Name, Type: capability.Skill, Name: cmp.Or(front.Metadata.Title, front.Name),
				Description: description, Level: action.Business,
			},
			Version: front.Metadata.Version, RequiredCapabilities: strings.Fields(front.Metadata.Capabilities), Instructions: instructions,
		},
		Keywords: front.Metadata.Keywords,
		Permits:  func(caller access.Caller) error { return permits(caller, front.Name) },
	}, nil
}

// permits looks only at the agent that acts: skills belong to it, and do not
// shrink with whoever asks.
func permits(caller access.Caller, name string) error {
	if len(caller.Agents) == 0 {
		return nil
	}
	allowed := caller.Agents[len(caller.Agents)-1].Limits.V.Skills
	if len(allowed) > 0 && !access.Matches(allowed, name) {
		return fault.New(fault.Forbidden, "%s is not one of this agent's skills", name)
	}
	return nil
}
