package seo

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
)

func TestCrawlKeepsToWhatItMayRequest(t *testing.T) {
	web := &fakeWeb{routes: routes{
		"/robots.txt": text("User-agent: *\nDisallow: /private\nSitemap: https://other.test/map.xml"),
		"/":           linksTo("private", "sneak", "away", "https://other.test/", "https://site.test:8443/"),
		"/sneak":      redirect("/private/too"),
		"/away":       redirect("https://other.test/"),
	}}
	report := web.scan(t, 100)

	assert.ElementsMatch(t, []string{"GET /robots.txt", "GET /", "GET /sitemap.xml", "GET /sneak", "GET /away"}, web.requests)
	assert.Empty(t, report.Findings)
	assert.Contains(t, report.Notes, "robots.txt kept the scan from 2 URLs.")
}

func TestCrawlFollowsTheStartToAnotherHost(t *testing.T) {
	web := &fakeWeb{routes: routes{
		"/":                                redirect("https://www.site.test/"),
		"https://www.site.test/robots.txt": text("User-agent: *\nDisallow: /b"),
		"https://www.site.test/":           linksTo("a", "b"),
		"https://www.site.test/a":          soundPage(""),
	}}
	report := web.scan(t, 100)

	assert.Equal(t, "https://www.site.test/", report.URL)
	assert.Equal(t, 2, report.Pages)
	assert.Empty(t, report.Findings)
}

func TestCrawlCannotStart(t *testing.T) {
	for why, c := range map[string]struct {
		site routes
		code fault.Code
	}{
		"robots.txt forbids it": {
			routes{"/robots.txt": redirect("/rules"), "/rules": text("User-agent: *\nDisallow: /")}, fault.Forbidden,
		},
		"robots.txt forbids it while it answers HTTP 500": {routes{"/robots.txt": status(500)}, fault.Forbidden},
		"unexpected EOF":          {routes{"/robots.txt": nil}, fault.Unavailable},
		"it answers HTTP 404":     {routes{}, fault.Unavailable},
		"it is not an HTML page":  {routes{"/": text("hello")}, fault.InvalidInput},
		"its redirects never end": {routes{"/": redirect("/")}, fault.Unavailable},
	} {
		web := &fakeWeb{routes: c.site}
		err := web.newCrawl(100).run(t.Context(), mustParse(t, origin+"/"))
		assert.True(t, fault.Is(err, c.code), why)
		assert.EqualError(t, err, "cannot scan https://site.test/: "+why)
	}
}

func urlset(paths ...string) string {
	return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>` + origin +
		strings.Join(paths, `</loc></url><url><loc>`+origin) + `</loc></url></urlset>`
}

func gzipped(t *testing.T, s string) string {
	t.Helper()
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, err := w.Write([]byte(s))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return buffer.String()
}

func TestCrawlReadsSitemaps(t *testing.T) {
	web := &fakeWeb{routes: routes{
		"/robots.txt": text("Sitemap: https://site.test/index.xml"),
		"/index.xml": text(`<sitemapindex><sitemap><loc>https://site.test/index.xml</loc></sitemap>
			<sitemap><loc>https://site.test/a.xml.gz</loc></sitemap><sitemap><loc>https://site.test/bad.xml</loc></sitemap></sitemapindex>`),
		"/a.xml.gz":    text(gzipped(t, urlset("/a", "/gone"))),
		"/bad.xml":     soundPage(""),
		"/sitemap.xml": text(urlset("/b")),
		"/":            soundPage(""), "/a": soundPage(""), "/b": soundPage(""),
	}}
	report := web.scan(t, 100)

	assert.Equal(t, 3, report.Pages)
	require.Equal(t, []string{"broken-link /gone", "broken-sitemap /bad.xml"}, found(report))
	assert.Contains(t, report.Findings[0].Message, "Listed in the sitemap")
}

func TestSitemapIsReadOnlyUpToItsLimit(t *testing.T) {
	padded := strings.Replace(urlset("/early", "/late"), "</url>", "</url>"+strings.Repeat(" ", maxSitemapBytes), 1)
	file, err := parseSitemap(strings.NewReader(gzipped(t, padded)))
	require.NoError(t, err)
	assert.True(t, file.partial)
	assert.Equal(t, []string{origin + "/early"}, file.Pages)
}

func TestLinksAreCheckedBeyondMaxPages(t *testing.T) {
	web := &fakeWeb{routes: routes{
		"/":  soundPage(`<img alt="" src="gone.png"><a href=a>a</a><a href=b>b</a><a href=gone>c</a><a href=get-only>d</a>`),
		"/a": soundPage(""),
		"/b": linksTo("unseen"),
		"/get-only": func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
		},
	}}
	report := web.scan(t, 2)

	assert.Equal(t, 2, report.Pages)
	assert.True(t, report.Truncated)
	assert.Equal(t, []string{"broken-link /gone", "broken-link /gone.png"}, found(report))
	assert.Contains(t, web.requests, "HEAD /b")
	assert.NotContains(t, web.requests, "GET /b")
}

func TestLinkChecksAreBounded(t *testing.T) {
	web := &fakeWeb{routes: wideSite(249)}
	assert.Contains(t, web.scan(t, 1).Notes, "The limit of 200 addresses left 50 links unchecked.")
	assert.Len(t, web.requests, 202, "robots.txt and the sitemap are extra")
}

func TestEverChangingRedirectsEnd(t *testing.T) {
	site := routes{"/": linksTo("0")}
	for i := range 50 {
		site[fmt.Sprintf("/%d", i)] = redirect(fmt.Sprint(i + 1))
	}
	web := &fakeWeb{routes: site}
	assert.Equal(t, []string{"redirect-loop /0"}, found(web.scan(t, 100)))
	assert.NotContains(t, web.requests, "GET /11")
}

// slowly makes every route take d on the fake clock.
func slowly(site routes, d time.Duration) routes {
	for path, handler := range site {
		site[path] = func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(d)
			handler(w, r)
		}
	}
	return site
}

func TestCrawlSendsFourRequestsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := &fakeWeb{routes: slowly(wideSite(40), time.Second)}
		web.scan(t, 100)

		together, most := map[time.Time]int{}, 0
		for _, sent := range web.times[3:] {
			together[sent]++
			most = max(most, together[sent])
		}
		assert.Equal(t, 4, most)
	})
}

func TestCrawlDelaySpacesRequestsUntilTheTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := &fakeWeb{routes: wideSite(99)}
		web.routes["/robots.txt"] = text("User-agent: *\nCrawl-delay: 14")
		report := web.scan(t, 100)

		for i := 1; i < len(web.times); i++ {
			assert.Equal(t, 14*time.Second, web.times[i].Sub(web.times[i-1]))
		}
		assert.Equal(t, 41, report.Pages)
		assert.Contains(t, report.Notes, "The scan stopped at its time limit of 10 minutes.")
		assert.Empty(t, report.Findings)
	})
}

func TestCrawlWaitsWhenTheSiteIsBusy(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		wait       time.Duration
	}{
		{http.StatusTooManyRequests, "7", 7 * time.Second},
		{http.StatusServiceUnavailable, "Sat, 01 Jan 2000 00:00:30 GMT", 30 * time.Second}, // The fake clock starts at midnight.
		{http.StatusServiceUnavailable, "", time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var asked atomic.Bool
			web := &fakeWeb{routes: routes{"/": linksTo("busy"), "/busy": func(w http.ResponseWriter, r *http.Request) {
				if asked.Swap(true) {
					soundPage("")(w, r)
				} else {
					withHeader("Retry-After", c.retryAfter, status(c.status))(w, r)
				}
			}}}
			assert.Equal(t, 2, web.scan(t, 100).Pages)
			first := slices.Index(web.requests, "GET /busy")
			assert.Equal(t, c.wait, web.times[first+1].Sub(web.times[first]))
		})
	}
}

func TestCrawlStopsWhenTheSiteKeepsRefusing(t *testing.T) {
	for _, busy := range []http.HandlerFunc{status(429), withHeader("Retry-After", "3600", status(503))} {
		synctest.Test(t, func(t *testing.T) {
			web := &fakeWeb{routes: routes{"/": linksTo("busy"), "/busy": busy}}
			report := web.scan(t, 100)

			assert.True(t, report.Truncated)
			assert.Contains(t, strings.Join(report.Notes, " "), "asked the crawler to stop")
			assert.Empty(t, report.Findings, "a busy page is not a broken one")
		})
	}
}
