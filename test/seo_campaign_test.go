package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// elsewhere is the rest of the web: a search service, blogs that may link to
// us, and a WordPress and a directory that take posts.
type elsewhere struct {
	URL string

	mu    sync.Mutex
	pages map[string]string
	posts []gjson.Result
}

func newElsewhere(t *testing.T, pages map[string]string) *elsewhere {
	e := &elsewhere{pages: pages}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		switch page, found := e.pages[r.URL.Path]; {
		case r.URL.Path == "/search":
			fmt.Fprintf(w, `{"results": [{"url": "%[1]s/fan"}, {"url": "%[1]s/list"}, {"url": "%[1]s/list#top"}, {"url": "%[1]s/gone"}]}`, e.URL)
		case found:
			fmt.Fprint(w, "<!doctype html>", page)
		case r.Method != http.MethodPost:
			http.NotFound(w, r)
		case r.Header.Get("Authorization") == "" || r.URL.Path == "/closed":
			http.Error(w, "not taking any", http.StatusForbidden)
		case r.URL.Path == "/flaky":
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/wp-json/wp/v2/posts", r.URL.Path == "/submit":
			e.posts = append(e.posts, gjson.ParseBytes(body))
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"id": %[2]d, "link": "%[1]s/?p=%[2]d"}`, e.URL, len(e.posts))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL
	return e
}

func (e *elsewhere) posted() []gjson.Result {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.posts
}

func (e *elsewhere) connect(u *rig.User) {
	u.Must("connection.create", in{"name": "outside", "baseUrl": e.URL, "auth": in{"type": "bearer", "secret": "a long secret"}})
}

// approved has the person approve the one card of their agent's call, and gives its task.
func approved(t *testing.T, person *rig.User, call rig.Reply) gjson.Result {
	t.Helper()
	require.Equal(t, http.StatusAccepted, call.Status, call.Body)
	person.Decide(person.Cards(1)[0], true)
	return person.Await("task.get", in{"id": call.Get("taskId").Str}, func(task gjson.Result) bool {
		return task.Get("result").Exists() || task.Get("error").Exists()
	})
}

func TestTheStandardAuditNeedsNoModel(t *testing.T) {
	t.Parallel()
	ann, website := rig.Start(t).Admin, newSite(t, nil)
	web := newElsewhere(t, map[string]string{"/fan": `<a href="` + website.URL + `/about">Nice people</a>`})
	assert.Contains(t, ann.Must("skill.get", in{"id": "seo.website.audit"}).Get("recommendedWorkflows").Raw, "seo.standard_audit")
	audit := func(who *rig.User, input in) string {
		run := who.Must("workflow.run", in{"id": "seo.standard_audit", "input": input})
		return ann.Must("page.get", in{"id": path.Base(run.Get("output.report").Str)}).Get("markdown").Str
	}

	report := audit(ann, in{"url": website.URL})
	for _, want := range []string{"failed to load: 1.", "broken-link", website.URL + "/gone", "| team ", "backlinks are unknown", "web search is not set up"} {
		assert.Contains(t, report, want)
	}
	report = audit(ann.Through("agt_seo"), in{"url": website.URL, "language": "zh", "sources": []string{web.URL + "/fan", web.URL + "/gone", website.URL}})
	assert.Contains(t, report, "检查了 2 个页面：1 个有链接")
	assert.Contains(t, report, "Nice people")
}

func TestArticlesAreWrittenAndPublishedAfterOneApproval(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, func(r request) reply {
		topic := gjson.Get(r.Messages[0].Text, "topic").Str
		article, _ := json.Marshal(in{"title": topic + " <b>", "description": "On " + topic, "markdown": "## Brew 绿茶\n\n<script>alert(1)</script>"})
		return scripted.Reply{Text: string(article)}
	})
	ann, web := org.Admin, newElsewhere(t, nil)
	web.connect(ann)
	agent := ann.Through("agt_seo")
	draft := agent.Must("seo.content.generate", in{"topic": "Tea", "keywords": []string{"绿茶", "oolong"}})
	assert.JSONEq(t, `[4, ["oolong"]]`, draft.Get("[words,missingKeywords]").Raw)

	topics := []string{"Green", "Black", "White"}
	agent.Must("workflow.run", in{"id": "seo.article_series", "input": in{"topics": topics}})
	assert.ElementsMatch(t, []string{"Green <b>", "Black <b>", "White <b>"}, ann.Titles(ann.Space), "a page needs no approval")

	call := agent.Call("workflow.run", in{"id": "seo.article_series", "input": in{"topics": topics, "connection": "outside", "format": "wordpress"}})
	assert.EqualValues(t, 3, ann.Cards(1)[0].Get("input.inputs.#").Int())
	assert.Empty(t, web.posted())
	assert.ElementsMatch(t, []string{web.URL + "/?p=1", web.URL + "/?p=2", web.URL + "/?p=3"},
		rig.Strings(approved(t, ann, call).Get("result.output.articles")))
	post := web.posted()[0]
	assert.Regexp(t, `^\w+ &lt;b&gt;$`, post.Get("title").Str)
	assert.Equal(t, "publish", post.Get("status").Str)
	assert.Contains(t, post.Get("content").Str, "<h2>Brew 绿茶</h2>")
	assert.NotContains(t, post.Get("content").Str, "<script")

	assert.Equal(t, "not_found", agent.Call("seo.content.publish", in{"title": "Tea", "markdown": "Text.", "connection": "nowhere"}).Code(), "before any card")
}

func TestBacklinksAreFoundSubmittedOnceAndVerified(t *testing.T) {
	t.Parallel()
	const ours = "https://shop.example.com/"
	link := `<a href="` + ours + `">Shop</a>`
	web := newElsewhere(t, map[string]string{"/fan": link, "/list": `<title>Tea shops</title><a href="mailto:ed@example.com">Write</a>`})
	ann := rig.Start(t, rig.Env{"ATRIUM_SEARXNG_URL": web.URL}).Admin
	web.connect(ann)
	agent := ann.Through("agt_seo")
	assert.JSONEq(t, `[3, 1, 1, 1]`, ann.Must("seo.backlink.analyze", in{"url": ours}).Get("[checked,linking,followed,unreachable]").Raw)

	found := agent.Must("seo.backlink.prospect", in{"url": ours, "queries": []string{"tea shops"}})
	table, list := found.Get("table").Str, web.URL+"/list"
	assert.Equal(t, []string{list}, rig.Strings(found.Get("open")))
	row := func(page string) string {
		rows := ann.Must("table.query", in{"table": table, "filter": []in{{"column": "Page", "op": "eq", "value": page}}})
		return rows.Get("items.0.values.[Title,Link,Contact,Found by,Submission]").Raw
	}
	assert.JSONEq(t, `["Tea shops", "unlinked", "ed@example.com", "tea shops", null]`, row(list))

	to := func(path, page string) in {
		return in{"connection": "outside", "path": path, "url": ours, "anchor": "Shop", "page": page, "table": table}
	}
	assert.Contains(t, ann.Call("seo.backlink.submit", to("/closed", list)).Message(), "not taking any")
	call := agent.Call("batch.run", in{"capability": "seo.backlink.submit", "inputs": []in{to("/submit", list), to("/submit", list), to("/submit", list)}})
	assert.Empty(t, web.posted())
	approved(t, ann, call)
	require.Len(t, web.posted(), 1, "a refusal leaves the row free, and only one job can claim it")
	assert.Equal(t, ours, web.posted()[0].Get("url").Str)
	assert.JSONEq(t, `["Tea shops", "unlinked", "ed@example.com", "tea shops", "submitted"]`, row(list))
	assert.Equal(t, "outcome_unknown", ann.Call("seo.backlink.submit", to("/flaky", web.URL+"/gone")).Code())
	assert.Equal(t, "conflict", ann.Call("seo.backlink.submit", to("/submit", web.URL+"/gone")).Code())

	web.mu.Lock()
	web.pages["/list"] += link
	web.mu.Unlock()
	assert.JSONEq(t, `[3, 0, 2]`, ann.Must("seo.backlink.prospect", in{"url": ours, "table": table}).Get("[checked,added,linking]").Raw)
	again := approved(t, ann, agent.Call("seo.backlink.prospect", in{"url": ours, "table": table}))
	assert.EqualValues(t, 2, again.Get("result.linking").Int(), "an agent asks once, and not for each host")
	report := ann.Make("seo.report.generate", in{"title": "Campaign", "prospects": table})
	assert.Contains(t, ann.Must("page.get", in{"id": report}).Get("markdown").Str,
		"Prospects: 3. Submitted: 1. Sent with an unknown outcome: 1. Linking when last checked: 2.")
}

func TestAnAgentsOwnAddressesCarryNothingOutUnasked(t *testing.T) {
	t.Parallel()
	ann, website := rig.Start(t).Admin, newSite(t, nil)
	agent := ann.Through("agt_seo")
	agent.Must("page.get", in{"id": ann.Page(ann.Space, "Plans", marker)})
	agent.Call("seo.backlink.analyze", in{"url": "https://shop.example.com", "sources": []string{website.URL + "/about?" + marker}})
	assert.Equal(t, "disclosure", ann.Cards(1)[0].Get("reasons.0.kind").Str)
	assert.Zero(t, website.count("/about"))
}

func TestNoProspectIsMadeUp(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	assert.Contains(t, ann.Call("seo.backlink.prospect", in{"url": "https://shop.example.com", "queries": []string{"tea"}}).Message(), "web search is not set up")
	assert.Empty(t, ann.Titles(ann.Space))
	found := ann.Must("capability.search", in{"query": "10天内给 a.com 做100篇软文 + 200个外链", "types": []string{"skill"}})
	assert.Equal(t, "seo.campaign.execute", found.Get("items.0.id").Str)
}
