package httpapi

import (
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

const noApp = `<!doctype html><meta charset="utf-8"><title>Atrium</title>
<h1>Atrium is running</h1>
<p>This binary was built without the web UI. Its API and command line work.
<p>To get the UI, run <code>make build</code> in a checkout of Atrium, and start <code>bin/atrium</code>.
`

// serveApp serves the web UI. Every path that is not a file is one of its routes.
func (api *API) serveApp(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		noSuchRoute(w, r)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	w.Header().Set("Cache-Control", "no-cache")
	switch {
	case api.hasFile(name) && strings.HasPrefix(name, "assets/"):
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable") // Their names hold their hashes.
	case api.hasFile(name):
	case strings.HasPrefix(name, "assets/"):
		http.NotFound(w, r)
		return
	case api.hasFile("index.html"):
		name = "index.html"
	default:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, noApp) // Fails only when the client has gone.
		return
	}
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, api.App, name)
	}))(w, r)
}

func (api *API) hasFile(name string) bool {
	info, err := fs.Stat(api.App, name)
	return err == nil && !info.IsDir()
}
