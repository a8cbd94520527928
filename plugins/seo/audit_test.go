package seo

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindings(t *testing.T) {
	twin := func(canonical, extra string) http.HandlerFunc {
		return htmlPage(`<title>Same</title><meta name=description content=Same><link rel=canonical href="` +
			canonical + `">` + extra + `<h1>Hello</h1>`)
	}
	robotsTag := func(value string) http.HandlerFunc { return withHeader("X-Robots-Tag", value, soundPage("")) }

	for name, c := range map[string]struct {
		site routes
		want []string
	}{
		"bare page": {
			routes{"/": htmlPage(`<svg><title>Icon</title></svg><template><h1>Later</h1></template>`)},
			[]string{"missing-title /", "missing-description /", "missing-h1 /", "missing-canonical /"},
		},
		"upper-case markup": {
			routes{"/": htmlPage(`<TITLE>a</TITLE><META NAME=Description CONTENT=a><LINK REL=Canonical HREF=/><H1>a</H1>`)}, nil,
		},
		"headings": {
			routes{"/": soundPage(`<h3>a</h3><h1>b</h1>`)},
			[]string{"multiple-h1 /", "skipped-heading /"},
		},
		"headings may climb any distance": {routes{"/": soundPage(`<h2>a</h2><h3>b</h3><h4>c</h4><h2>d</h2>`)}, nil},
		"image without alt":               {routes{"/": soundPage(`<img src="data:,">`)}, []string{"missing-alt /"}},
		"decorative images":               {routes{"/": soundPage(`<img alt=""><img role=presentation>`)}, nil},
		"noindex": {
			routes{
				"/":  linksTo("a", "b", "c"),
				"/a": soundPage(`<meta name=ROBOTS content="follow, NOINDEX">`),
				"/b": robotsTag("max-snippet: 20, none"),
				"/c": robotsTag("googlebot: noindex"),
			},
			[]string{"noindex /a", "noindex /b", "noindex /c"},
		},
		"other directives": {
			routes{"/": linksTo("a", "b"), "/a": robotsTag("max-image-preview: none"), "/b": robotsTag("otherbot: nofollow, noindex")}, nil,
		},
		"duplicates": {
			routes{"/": linksTo("a", "b"), "/a": twin("a", ""), "/b": twin("b", "")},
			[]string{"duplicate-title /a", "duplicate-title /b", "duplicate-description /a", "duplicate-description /b"},
		},
		"one page under many addresses": {
			routes{
				"/":        linksTo("a", "a#top", "%61", "HTTPS://SITE.test:443/x/../a", "old", "a?print"),
				"/a":       twin("a", ""),
				"/old":     redirect("/a"),
				"/a?print": twin("old", ""),
			}, nil,
		},
		"a noindex page is no duplicate": {
			routes{"/": linksTo("a", "b"), "/a": twin("a", ""), "/b": twin("b", `<meta name=robots content=noindex>`)},
			[]string{"noindex /b"},
		},
		"canonicals": {
			routes{
				"/":  linksTo("a", "b", "c"),
				"/a": soundPage(`<link rel=canonical href="/gone">`),
				"/b": withHeader("Link", `</>; rel="canonical"`, soundPage("")),
				"/c": twin("file:///c", ""),
			},
			[]string{"broken-canonical /a", "broken-canonical /c", "multiple-canonicals /a", "multiple-canonicals /b"},
		},
		"failing links": {
			routes{"/": linksTo("gone", "crash", "dropped", "private"), "/crash": status(500), "/dropped": nil, "/private": status(403)},
			[]string{"broken-link /crash", "broken-link /dropped", "broken-link /gone", "restricted-link /private"},
		},
		"redirects": {
			routes{
				"/":  linksTo("a", "x", "moved"),
				"/a": redirect("b"), "/b": redirect("/"),
				"/x": redirect("y"), "/y": redirect("x"),
				"/moved": redirect("gone"),
			},
			[]string{"broken-link /moved", "redirect-loop /x", "redirect-chain /a"},
		},
		"links as a browser reads them": {
			routes{
				"/":                        soundPage(`<base href="/d/"><a href=" 文 a?q=b c ">a</a><a href="\">b</a><a href="mailto:a@b">c</a>`),
				"/d/%E6%96%87%20a?q=b%20c": text("found"),
			}, nil,
		},
		"huge page": {
			routes{"/": linksTo("a"), "/a": htmlPage(strings.Repeat(" ", maxPageBytes) + "<title>Late</title>")},
			[]string{"unreadable-page /a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			web := &fakeWeb{routes: c.site}
			assert.Equal(t, c.want, found(web.scan(t, 100)))
		})
	}
}

func TestReportNamesTheLinkingPagesAndSumsUp(t *testing.T) {
	web := &fakeWeb{routes: routes{"/": linksTo("a", "gone", "gone#again"), "/a": linksTo("gone")}}
	assert.Equal(t, Report{
		URL: origin + "/", Pages: 2, Errors: 1, Notes: []string{"No sitemap was found."},
		Summary: []RuleSummary{{Rule: "broken-link", Severity: Error, Count: 1, Examples: []string{origin + "/gone"}, Fix: brokenLink.fix}},
		Findings: []Finding{{
			URL: origin + "/gone", Rule: "broken-link", Severity: Error,
			Message: "The address answers HTTP 404. Linked from https://site.test/, https://site.test/a",
		}},
	}, web.scan(t, 100))
}

func TestPagesAreDecodedByTheirCharset(t *testing.T) {
	web := &fakeWeb{routes: routes{
		"/":  linksTo("a", "b"),
		"/a": htmlPage("<meta charset=gbk><title>\xd6\xd0\xce\xc4</title>"),
		"/b": content("text/html; charset=utf-8", "<title>中文</title>"),
	}}
	report := web.scan(t, 100)
	require.NotEmpty(t, report.Findings)
	assert.Equal(t, `The title "中文" is also on https://site.test/b`, report.Findings[0].Message)
}
