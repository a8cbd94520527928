// Package web holds the built web UI.
package web

import (
	"embed"
	"io/fs"
)

// The folder is committed empty, so that the server builds without the UI too.
//
//go:embed all:dist
var dist embed.FS

// App is the UI's files. It is empty unless the UI was built before the binary.
func App() fs.FS {
	app, _ := fs.Sub(dist, "dist/app") // Fails only for a malformed path.
	return app
}
