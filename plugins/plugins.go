// Package plugins lists the plugins that come inside the program.
package plugins

import (
	"embed"
	"io/fs"

	"atrium/internal/extend/plugin"
	"atrium/internal/kernel/egress"
	"atrium/plugins/seo"
)

// The github plugin is a folder in the public format, with no Go in it.
//
//go:embed github
var folders embed.FS

// Bundled has the plugins by name.
func Bundled(guard *egress.Guard) map[string]plugin.Bundled {
	github, _ := fs.Sub(folders, "github") // The path is valid.
	return map[string]plugin.Bundled{
		"github": {Files: github},
		"seo":    {Files: seo.Files, Actions: seo.Actions(guard), Preinstalled: true},
	}
}
