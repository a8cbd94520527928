package seo

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const origin = "https://site.test"

// routes maps a path on origin, or a whole URL, to its handler.
type routes map[string]http.HandlerFunc

// fakeWeb answers requests in memory, so that tests can run on a fake clock.
type fakeWeb struct {
	routes routes

	mu       sync.Mutex
	requests []string // Such as "GET /a".
	times    []time.Time
}

func (w *fakeWeb) RoundTrip(req *http.Request) (*http.Response, error) {
	address := short(req.URL.String())
	w.mu.Lock()
	w.requests = append(w.requests, req.Method+" "+address)
	w.times = append(w.times, time.Now())
	w.mu.Unlock()

	handler, ok := w.routes[address]
	if !ok {
		handler = http.NotFound
	}
	if handler == nil {
		return nil, io.ErrUnexpectedEOF
	}
	recorder := httptest.NewRecorder()
	handler(recorder, req)
	resp := recorder.Result()
	resp.Request = req
	return resp, req.Context().Err()
}

func (w *fakeWeb) newCrawl(maxPages int) *crawl {
	return &crawl{
		client:     newPoliteClient(&http.Client{Transport: w}),
		site:       &site{},
		maxPages:   maxPages,
		afterBatch: func() error { return nil },
	}
}

func (w *fakeWeb) scan(t *testing.T, maxPages int) Report {
	t.Helper()
	c := w.newCrawl(maxPages)
	require.NoError(t, c.run(t.Context(), mustParse(t, origin)))
	return c.site.report()
}

func mustParse(t *testing.T, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	return u
}

func short(address string) string { return strings.TrimPrefix(address, origin) }

// found lists a report's findings as "rule /path".
func found(r Report) []string {
	var list []string
	for _, f := range r.Findings {
		list = append(list, f.Rule+" "+short(f.URL))
	}
	return list
}

func content(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func htmlPage(body string) http.HandlerFunc { return content("text/html", body) }
func text(body string) http.HandlerFunc     { return content("text/plain", body) }

// soundPage has nothing wrong with it but what extra adds.
func soundPage(extra string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		htmlPage(fmt.Sprintf(`<title>%[1]s</title><meta name=description content="%[1]s">
			<link rel=canonical href="%[1]s"><h1>Hello</h1>%[2]s`, r.URL, extra))(w, r)
	}
}

func linksTo(addresses ...string) http.HandlerFunc {
	return soundPage(`<a href="` + strings.Join(addresses, `">link</a><a href="`) + `">link</a>`)
}

// wideSite is a home page that links to n sound pages.
func wideSite(n int) routes {
	site := routes{}
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprintf("/%d", i)
		site[paths[i]] = soundPage("")
	}
	site["/"] = linksTo(paths...)
	return site
}

func redirect(to string) http.HandlerFunc {
	return withHeader("Location", to, status(http.StatusMovedPermanently))
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func withHeader(name, value string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		next(w, r)
	}
}
