// Package plugin installs folders of actions, resources, skills and workflows
// while the server runs. docs/plugins.md describes their format.
package plugin

import (
	"context"
	"io/fs"

	"atrium/internal/kernel/action"
)

// Part is a feature that plugins can add to, such as skills or workflows. Each
// reads a folder of its own.
type Part interface {
	// Check finds what is wrong with one plugin's files, and names what they add.
	Check(files fs.FS) (names []string, err error)
	// Load replaces all that plugins have added, given the enabled ones by name.
	// It may change only memory.
	Load(ctx context.Context, plugins map[string]fs.FS) error
}

// Bundled is a plugin that comes inside the program.
type Bundled struct {
	// Files has plugin.yaml at its root.
	Files fs.FS
	// Actions are written in Go, and exist while the plugin is enabled.
	Actions []*action.Action
	// Preinstalled ones are there from the first start, until they are removed.
	Preinstalled bool
}
