package httpapi

import (
	_ "embed"
	"io"
	"net/http"
)

const framePath = "/api/app-frame"

// frame holds an app's page, which the web UI hands to it. The page is in a second
// frame inside this one, because no policy of a document's own can stop it from
// navigating itself: only its parent's frame-src can, and the web UI's allows this server.
//
//go:embed frame.html
var frame string

// framePolicy is inherited by the page. Forms are allowed so that they check their
// fields and raise submit, and form-action leaves them nowhere to go.
const framePolicy = "sandbox allow-scripts allow-forms; default-src 'none'; " +
	"script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; " +
	"frame-src 'none'; worker-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"

func serveFrame(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", framePolicy)
	// An empty list closes what the policy above does not govern: WebRTC and early connections.
	w.Header().Set("Connection-Allowlist", "()")
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	w.Header().Set("Cache-Control", "no-cache")
	_, _ = io.WriteString(w, frame) // Fails only when the client has gone.
}

func describeFrameRoute(add func(method, path string, operation object)) {
	add("GET", framePath, object{
		"summary":   "Get the empty, sandboxed document in which the web UI shows an app's page",
		"security":  []any{},
		"responses": object{"200": object{"description": "The same for every app and person.", "content": object{"text/html": object{}}}},
	})
}
