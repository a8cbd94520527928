package internet

import (
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

const braveKey = "BSA-secret"

type env map[string]string

// start runs the actions with an environment, and returns a member to call them.
func start(t *testing.T, settings env, allowed ...netip.Prefix) (*kerneltest.Kernel, access.Authority) {
	t.Helper()
	k := kerneltest.New(t)
	k.Actions.Register(Actions(egress.New(allowed), func(name string) string { return settings[name] })...)
	return k, k.Person("Ada", access.Member)
}

func TestFetchIsGuarded(t *testing.T) {
	in := FetchInput{URL: serve(t, content("text/plain", "hello")) + "/?q=two words"}

	k, ada := start(t, nil)
	refusal := k.Call(ada, "web.fetch", in).Error
	require.NotNil(t, refusal)
	assert.Equal(t, fault.Forbidden, refusal.Code)
	assert.Contains(t, refusal.Message, "--allow-net")

	k, ada = start(t, nil, netip.MustParsePrefix("127.0.0.1/32"))
	assert.Equal(t, "hello", kerneltest.Must[Document](k, ada, "web.fetch", in).Text)
}

func TestSearchThroughSearXNG(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/searx/search", r.URL.Path)
		assert.Equal(t, url.Values{"q": {"退货 & more"}, "format": {"json"}}, r.URL.Query())
		content("application/json", `{"query": "退货 & more", "number_of_results": 0, "results": [
			{"url": "https://a.test/", "title": "A", "content": "About a", "engine": "wikipedia", "score": 1.0},
			{"url": "https://b.test/", "title": "B", "content": null}]}`)(w, r)
	})
	k, ada := start(t, env{"ATRIUM_SEARXNG_URL": address + "/searx/"})

	found := kerneltest.Must[action.List[Result]](k, ada, "web.search", SearchInput{Query: "退货 & more", Limit: 1})
	assert.Equal(t, []Result{{Title: "A", URL: "https://a.test/", Snippet: "About a"}}, found.Items)
}

func TestSearchThroughBrave(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, braveKey, r.Header.Get("X-Subscription-Token"))
		assert.Equal(t, "10", r.FormValue("count"))
		if r.FormValue("q") == "nothing" {
			content("application/json", `{"type": "search"}`)(w, r)
			return
		}
		content("application/json", `{"type": "search", "web": {"type": "search", "results": [
			{"title": "Q&amp;A", "url": "https://a.test/", "description": "It&#x27;s a"}]}}`)(w, r)
	})
	k, ada := start(t, env{"BRAVE_API_KEY": braveKey, "ATRIUM_BRAVE_URL": address})

	found := kerneltest.Must[action.List[Result]](k, ada, "web.search", SearchInput{Query: "a"})
	assert.Equal(t, []Result{{Title: "Q&A", URL: "https://a.test/", Snippet: "It's a"}}, found.Items)
	assert.JSONEq(t, `{"items": []}`, string(k.Call(ada, "web.search", SearchInput{Query: "nothing"}).Data))
}

func TestSearchExplainsFailuresAndKeepsTheKey(t *testing.T) {
	echoingKey := func(status int) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, braveKey, status) })
	}
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { assert.Fail(t, "the key followed a redirect") })
	viaBrave := func(address string) env { return env{"BRAVE_API_KEY": braveKey, "ATRIUM_BRAVE_URL": address} }

	for message, settings := range map[string]env{
		"set ATRIUM_SEARXNG_URL":             nil,
		"is not an http or https address":    {"ATRIUM_SEARXNG_URL": "me:" + braveKey + "@searx"},
		"must list json":                     {"ATRIUM_SEARXNG_URL": echoingKey(http.StatusForbidden)},
		"check BRAVE_API_KEY":                viaBrave(echoingKey(http.StatusUnprocessableEntity)),
		"Too Many Requests":                  viaBrave(echoingKey(http.StatusTooManyRequests)),
		"did not answer with search results": viaBrave(echoingKey(http.StatusOK)),
		"HTTP 302":                           viaBrave(serve(t, http.RedirectHandler(elsewhere, http.StatusFound).ServeHTTP)),
	} {
		k, ada := start(t, settings)
		failure := k.Call(ada, "web.search", SearchInput{Query: "a"}).Error
		require.NotNil(t, failure, message)
		assert.Contains(t, failure.Message, message)
		assert.NotContains(t, failure.Message, braveKey)
	}
}
