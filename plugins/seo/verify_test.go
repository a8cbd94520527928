package seo

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyALinkThatIsThereCounts(t *testing.T) {
	web := &fakeWeb{routes: routes{
		"/robots.txt": text("User-agent: *\nDisallow: /private"),
		"/follow":     htmlPage(`<a href="http://WWW.shop.test/tea/#top"> Green  tea </a><a href=/c>Contact us</a>`),
		"/moved":      redirect("/follow"),
		"/paid":       htmlPage(`<a rel="noopener Sponsored" href="//shop.test/"><img alt=Logo></a>`),
		"/meta":       htmlPage(`<meta name=robots content="index,nofollow"><a href="https://shop.test/">Shop</a>`),
		"/lookalike":  htmlPage(`<a href="https://shop.test.other.test/">myshop.test</a><!-- <a href="https://shop.test/"> --><script>"shop.test"</script>`),
		"/named":      htmlPage(`<p>Try shop.test.</p><a href="mailto:ed@site.test?subject=Hi">Mail</a>`),
	}}
	see := func(path, target string) Referrer {
		r, err := inspect(t.Context(), newPoliteClient(&http.Client{Transport: web}), mustParse(t, origin+path), mustParse(t, target))
		require.NoError(t, err)
		r.Source, r.CheckedAt = "", ""
		return r
	}
	followed := Referrer{Status: linked, Links: []Link{{"http://www.shop.test/tea/", "Green tea", true}}, Contact: origin + "/c"}
	for path, want := range map[string]Referrer{
		"/follow":    followed,
		"/moved":     followed,
		"/paid":      {Status: linked, Links: []Link{{"https://shop.test/", "Logo", false}}},
		"/meta":      {Status: linked, Links: []Link{{"https://shop.test/", "Shop", false}}},
		"/lookalike": {Status: unlinked},
		"/named":     {Status: unlinked, Mentions: true, Contact: "ed@site.test"},
		"/gone":      {Status: unreachable, Reason: "it answers HTTP 404"},
		"/private":   {Status: unreachable, Reason: "robots.txt forbids it"},
	} {
		assert.Equal(t, want, see(path, "https://shop.test/"), path)
	}
	assert.Equal(t, linked, see("/follow", "https://shop.test/tea").Status)
	assert.Equal(t, unlinked, see("/follow", "https://shop.test/coffee").Status)
	assert.True(t, see("/follow", origin+"/").Internal)
}

func TestAReportIsWholeInBothLanguagesAndQuotesASiteAsText(t *testing.T) {
	for _, rule := range rules {
		assert.NotEmpty(t, inChinese[rule.fix], rule.name)
	}
	write := func(chinese bool) string {
		w := &writeup{chinese: chinese}
		w.scan(&Report{URL: origin})
		w.keywords(&Keywords{Keywords: make([]Keyword, mostRows+1)})
		w.articles([]string{"javascript:[x](y)"})
		w.backlinks(&Backlinks{})
		w.backlinks(&Backlinks{Checked: 1, Pages: []Referrer{{Source: origin + "/a|b>", Status: linked, Links: []Link{{Anchor: "a|b\n![x](y) <i>"}}}}})
		w.prospects(nil)
		return w.String()
	}
	english := write(false)
	assert.Contains(t, english, `| <https://site.test/a%7Cb%3E> | linked | no | a\|b !\[x\](y) \<i\> |`)
	assert.Contains(t, english, `| javascript:\[x\](y) |`)
	assert.NotRegexp(t, `[A-Za-z]{3}|%!`, strings.NewReplacer("SEO", "", "https://site.test", "", "javascript", "").Replace(write(true)))
}
