package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// These five stories show the capability runtime from end to end.

func discover(u *rig.User, search in) []string {
	return rig.Strings(u.Do(http.MethodPost, "/api/capabilities/search", search).Get("items.#.id"))
}

func TestDemoCapabilityDiscovery(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	for _, query := range []string{"deploy application", "部署应用"} {
		found := discover(ann, in{"query": query, "limit": 3})
		assert.ElementsMatch(t, []string{"application.deploy", "docker.build", "server.health_check"}, found, query)
		assert.Equal(t, "application.deploy", found[0], query)
	}

	// What was found works: an agent deploys to a real server, once a person agrees.
	host := ann.AddHost("prod")
	commit := host.AddApp("shop").Commit("state", "ok")
	agent := ann.Through("agt_devops")
	call := agent.Call("application.deploy", in{"connection": "prod", "application": "shop"})
	assert.Equal(t, commit, ann.Cards(1)[0].Get("input.commit").Str)
	assert.Contains(t, approved(t, ann, call).Get("logs").Raw, "Restarting and checking health")
	assert.Equal(t, "healthy", agent.Must("server.health_check", in{"connection": "prod"}).Get("applications.0.state").Str)
	assert.Equal(t, "forbidden", agent.Call("ssh.execute", in{"connection": "prod", "command": "true"}).Code())
}

func TestDemoSkillDiscovery(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{"seo.website.audit"}, discover(rig.Start(t).Admin, in{"query": "SEO audit", "limit": 1}))
}

func TestDemoGoalBecomesReport(t *testing.T) {
	t.Parallel()
	website := newSite(t, nil)
	org, _ := withModel(t, audits(website.URL))
	ann := org.Admin
	goal := ann.Ask("检查 " + website.URL + " 的 SEO")
	report := goal.Reach("completed").Get("report").Str

	opening, call := goal.Steps().Get("0.output"), goal.Steps().Get(`#(type=="tool_call")`)
	assert.Equal(t, "seo.website.audit", opening.Get("skill").Str)
	assert.Contains(t, rig.Strings(opening.Get("capabilities.#.id")), "seo.website.scan")
	assert.Equal(t, "completed", ann.Must("task.get", in{"id": call.Get("taskId").Str}).Get("status").Str)
	execution := ann.Must("execution.get", in{"id": call.Get("executionId").Str})
	assert.JSONEq(t, `["seo.website.scan", 3]`, execution.Get("[capability,output.pages]").Raw)
	assert.Regexp(t, `^3 pages: .*broken-link`, ann.Must("page.get", in{"id": path.Base(report)}).Get("markdown").Str)
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestDemoAnMCPToolIsTheSameAction(t *testing.T) {
	t.Parallel()
	org, website := rig.Start(t), newSite(t, nil)
	ann := org.Admin
	agent := ann.Through(ann.Assistant)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: org.URL + "/api/mcp", HTTPClient: &http.Client{Transport: bearer(agent.Token)}}, nil)
	require.NoError(t, err)
	defer session.Close()

	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	require.Contains(t, names, "seo_scan_website")
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "seo_scan_website", Arguments: in{"url": website.URL}})
	require.NoError(t, err)
	overMCP, err := json.Marshal(result.StructuredContent)
	require.NoError(t, err)
	assert.JSONEq(t, agent.Must("seo.website.scan", in{"url": website.URL}).Raw, string(overMCP))

	// The records differ only in their own ids and times.
	var records []map[string]any
	for _, id := range rig.Strings(ann.Must("audit.list", in{"capability": "seo.website.scan"}).Get("items.#.id")) {
		record := ann.Must("execution.get", in{"id": id}).Value().(map[string]any)
		for _, own := range []string{"id", "taskId", "createdAt", "finishedAt"} {
			assert.NotEmpty(t, record[own], own)
			delete(record, own)
		}
		records = append(records, record)
	}
	require.Len(t, records, 2)
	assert.Equal(t, records[0], records[1])
	assert.Equal(t, "completed", records[0]["status"])
	assert.Len(t, records[0]["chain"], 2)
}

func TestDemoAnAgentUsesAPluginAsSoonAsItIsInstalled(t *testing.T) {
	t.Parallel()
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/repos/acme/shop Bearer a-github-token", r.URL.Path+" "+r.Header.Get("Authorization"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, githubRepository)
	}))
	defer github.Close()
	// The model calls the action only if a search gives it.
	org, model := withModel(t, turns(
		calls(scripted.Call("search", in{"query": "get a GitHub repository"})),
		func(r request) reply {
			id := repositoryGet.FindString(r.Last().Results[0].Text)
			if id == "" {
				return reply{Text: "I have no way to reach GitHub."}
			}
			return reply{Calls: []scripted.ToolCall{act(id, in{"owner": "acme", "repo": "shop"})}}
		},
		func(r request) reply { return reply{Text: lastData(r).Get("description").Str} },
	))
	ann := org.Admin
	ann.Must("connection.create", in{"name": "github", "baseUrl": github.URL, "auth": in{"type": "bearer", "secret": "a-github-token"}})
	ask := func() gjson.Result { return ann.Ask("What is the GitHub repository acme/shop for?").Reach("completed") }

	assert.Equal(t, "I have no way to reach GitHub.", ask().Get("report").Str)
	ann.Must("plugin.install", in{"name": "github"})
	assert.Regexp(t, `^github\.repository\.`, discover(ann, in{"query": "GitHub repository"})[0])
	assert.Equal(t, "Sells tea.", ask().Get("report").Str)
	assert.Equal(t, model.Requests()[0].Tools, lastRequest(model).Tools, "the agent is the same")
}

var repositoryGet = regexp.MustCompile(`github\.repository\.get\b`)

const githubRepository = `{"id": 1, "name": "shop", "full_name": "acme/shop", "owner": {"login": "acme"}, "description": "Sells tea.",
	"private": false, "archived": false, "fork": false, "default_branch": "main", "html_url": "https://github.com/acme/shop",
	"clone_url": "https://github.com/acme/shop.git", "language": "Go", "topics": [], "stargazers_count": 0, "forks_count": 0, "open_issues_count": 0, "pushed_at": "2026-01-31T00:00:00Z"}`
