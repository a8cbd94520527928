// Package plugins drives plugins and their scripts from outside.
package plugins

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type in = rig.In

const secret = "marked-secret-7f3a9c"

// shop is a plugin with the given lines after its name, and main.js as its script.
func shop(manifest, script string) fs.FS {
	return rig.Folder(map[string]string{
		"plugin.yaml":     "name: shop\nversion: '1'\ndescription: A shop.\n" + manifest,
		"scripts/main.js": script,
	})
}

// scripted is the manifest's entry for the function of that name.
func scripted(name, effect string, uses ...string) string {
	var used []string
	for _, use := range uses {
		used = append(used, "{capability: '"+use+"'}")
	}
	return "- {id: shop." + name + ", name: N, description: D, effect: " + effect +
		", input: {additionalProperties: true}, script: {file: scripts/main.js, uses: [" + strings.Join(used, ", ") + "]}}\n"
}

// upstream is an outside system that remembers what it was sent.
type upstream struct {
	URL string

	mu   sync.Mutex
	seen []string
}

// connect starts an upstream behind a company connection that everyone may use.
func connect(t *testing.T, org *rig.Org, name string, handle func(w http.ResponseWriter, r *http.Request, body string)) *upstream {
	t.Helper()
	u := &upstream{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		line := r.Method + " " + r.RequestURI
		if len(body) > 0 {
			line += " " + string(body)
		}
		u.mu.Lock()
		u.seen = append(u.seen, line)
		u.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		handle(w, r, string(body))
	}))
	t.Cleanup(server.Close)
	u.URL = server.URL
	org.Admin.Must("connection.create", in{"name": name, "baseUrl": u.URL, "scope": "company", "everyone": true, "auth": in{"type": "bearer", "secret": secret}})
	return u
}

// take returns the requests that have come since it was last called.
func (u *upstream) take() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	seen := slices.Clone(u.seen)
	u.seen = nil
	return seen
}

func say(w http.ResponseWriter, status int, body string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

// finish waits for the task that a reply started.
func finish(u *rig.User, started rig.Reply) rig.Reply {
	return rig.Reply{Result: u.Await("task.get", in{"id": started.Get("taskId").Str}, ended)}
}

func ended(task gjson.Result) bool {
	return !slices.Contains([]string{"pending", "running", "waiting"}, task.Get("status").Str)
}
