package interop

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

func TestTheServerPassesTheConformanceSuite(t *testing.T) {
	t.Parallel()
	if !isolated(t) {
		return
	}
	org := rig.Start(t)
	admin := org.Admin
	tools := []string{"test.*"}
	agent := admin.Make("agent.create", in{"name": "Examinee", "mcpTools": tools})

	// Two of the plugin's tools call this, so that the lists really change.
	var changes atomic.Int32
	changer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/tools" {
			admin.Call("agent.update", in{"id": agent, "mcpTools": slices.Concat(tools, []string{"page.get", "table.get"}[changes.Add(1)%2:])})
		} else {
			admin.Call("skill.save", in{"name": strings.ToLower(rand.Text()), "description": "A new skill.", "instructions": "None."})
		}
	}))
	defer changer.Close()
	admin.Must("connection.create", in{"name": "admin", "baseUrl": changer.URL, "scope": "company", "everyone": true})
	admin.InstallPlugin(os.DirFS("testdata/conformance"))

	front := httptest.NewServer(withToken(t, admin.Through(agent)))
	defer front.Close()
	for _, revision := range revisions {
		printed := conformance(t, nil, "server", "--url", front.URL+"/api/mcp", "--requirements", revision)
		required := requiredOfServers(t, revision)
		for _, scenario := range required {
			assert.Regexp(t, "✓ "+scenario+": [1-9][0-9]* passed, 0 failed", printed)
		}
		t.Logf("%s requires %d scenarios", revision, len(required))
	}
}

func requiredOfServers(t *testing.T, revision string) []string {
	text, err := os.ReadFile("node_modules/@modelcontextprotocol/conformance/requirements/" + revision + ".yaml")
	require.NoError(t, err)
	var required struct{ Server []string }
	require.NoError(t, yaml.Unmarshal(text, &required))
	require.NotEmpty(t, required.Server)
	return required.Server
}

// withToken adds the one header that the suite has no option for, and changes nothing else.
func withToken(t *testing.T, client *rig.User) http.Handler {
	target, err := url.Parse(client.Org().URL)
	require.NoError(t, err)
	return &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+client.Token)
	}}
}

// Each script signs in by OAuth and uses the server, and leaves a page named for each way that it did.
func TestTheOfficialClients(t *testing.T) {
	t.Parallel()
	for name, client := range map[string]struct {
		interpreter func(*testing.T) string
		script      string
		ways        []string
	}{
		"TypeScript": {node, "clients/typescript.js", []string{"v1 http", "v2 http legacy", "v2 http 2026-07-28", "v1 stdio", "v2 stdio 2026-07-28"}},
		"Python":     {python, "clients/python.py", []string{"http 2025-11-25", "http 2026-07-28", "stdio 2026-07-28"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			interpreter := client.interpreter(t)
			ann := rig.Start(t).Invite("ann", "member")
			agent := ann.Make("agent.create", in{"name": "Careful", "policy": in{"requireApprovalFor": []string{"page.create"}}})
			env := ann.Through(agent).Env()
			env["PERSON_TOKEN"], env["AGENT"], env["SPACE"] = ann.Token, agent, ann.Space
			env["TABLE"] = ann.Make("table.create", in{"parent": ann.Space, "name": "Orders", "columns": []in{{"name": "order", "type": "integer"}}})
			atrium := rig.Command(t, env)
			cmd := exec.CommandContext(t.Context(), interpreter, client.script, atrium.Path)
			cmd.Env = atrium.Env
			printed, err := cmd.CombinedOutput()
			require.NoError(t, err, string(printed))
			assert.Subset(t, ann.Titles(ann.Space), client.ways)
		})
	}
}

func python(t *testing.T) string { return installed(t, "../../.tools/python/bin/python") }
