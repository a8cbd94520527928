package internet

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func content(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func fetchFrom(t *testing.T, handler http.HandlerFunc) (Document, error) {
	t.Helper()
	return fetch(t.Context(), http.DefaultClient, serve(t, handler))
}

func TestFetchGivesText(t *testing.T) {
	lateUnicode := `{"a":"` + strings.Repeat("x", 2000) + `中"}`
	for name, c := range map[string]struct{ contentType, body, want string }{
		"marked content": {"text/html", `<nav>Menu</nav><main><h1>Hi</h1><script>x()</script><p>A <b>b</b></main>`, "# Hi\n\nA **b**"},
		"base":           {"text/html", `<base href="https://a.test/d/"><a href="e?f">E</a>`, "[E](https://a.test/d/e?f)"},
		"table":          {"text/html", `<table><tr><th>A<th>B<tr><td colspan=999999>1<td>2</table>`, "A | B\n\n1 | 2"},
		"meta charset":   {"text/html", "<meta charset=gbk><p>\xd6\xd0\xce\xc4", "中文"},
		"header charset": {"text/plain; charset=gbk", "\xd6\xd0 <b>", "中 <b>"},
		"JSON":           {"application/ld+json", lateUnicode, lateUnicode},
		"empty":          {"text/html", "", ""},
	} {
		doc, err := fetchFrom(t, content(c.contentType, c.body))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, doc.Text, name)
		assert.False(t, doc.Truncated, name)
	}
}

func TestFetchFindsTheArticleAfterARedirect(t *testing.T) {
	paragraph := "<p>" + strings.Repeat("Returns rose in the east, and nobody knew why. ", 15) + `<a href="next">More</a></p>`
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/news/story", http.StatusFound)
			return
		}
		content("text/html", `<title> The story </title><div class=sidebar><a href=/ads>Buy now</a></div><div>`+paragraph+paragraph)(w, r)
	})
	doc, err := fetch(t.Context(), http.DefaultClient, site)
	require.NoError(t, err)

	assert.Equal(t, "The story", doc.Title)
	assert.Equal(t, site+"/news/story", doc.URL)
	assert.Contains(t, doc.Text, "nobody knew why. [More]("+site+"/news/next)")
	assert.NotContains(t, doc.Text, "Buy now")
}

func TestFetchCutsLongTextBetweenCharacters(t *testing.T) {
	doc, err := fetchFrom(t, content("text/plain; charset=utf-8", strings.Repeat("中", maxBodyBytes)))
	require.NoError(t, err)
	assert.True(t, doc.Truncated)
	assert.InDelta(t, maxTextBytes, len(doc.Text), 3)
	assert.True(t, utf8.ValidString(doc.Text))
}

func TestFetchExplainsFailures(t *testing.T) {
	for message, c := range map[string]struct {
		handler http.HandlerFunc
		code    fault.Code
	}{
		"is application/pdf":          {content("application/pdf", "%PDF"), fault.InvalidInput},
		"answered HTTP 404 Not Found": {http.NotFound, fault.NotFound},
		"cannot be read":              {content("text/html", strings.Repeat("<div>", 10_000)), fault.Unavailable},
		"stopped after 10 redirects":  {http.RedirectHandler("/", http.StatusFound).ServeHTTP, fault.Unavailable},
	} {
		_, err := fetchFrom(t, c.handler)
		assert.True(t, fault.Is(err, c.code), message)
		assert.ErrorContains(t, err, message)
	}
}
