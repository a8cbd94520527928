package seo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (w *fakeWeb) keywords(t *testing.T, maxPages int) (found Keywords, phrases []string) {
	t.Helper()
	c := w.newCrawl(maxPages)
	c.site.ForProse = true
	require.NoError(t, c.run(t.Context(), mustParse(t, origin)))
	found = c.site.keywords(100)
	for _, k := range found.Keywords {
		phrases = append(phrases, k.Phrase)
	}
	return found, phrases
}

func TestEnglishKeywordsComeFromWhatPagesSay(t *testing.T) {
	const frame = `<nav><a href=/a>Basket</a> <a href=/b>Basket</a> <a href=/old>basket</a></nav><img src=/logo.png>
		<div>Cookies help us. </div><script>tracker(); tracker()</script>`
	web := &fakeWeb{routes: routes{
		"/": htmlPage(`<title>Home | Beanery</title>` + frame + `<p>We sell <b>cold</b> brew, and a burr grinder for it.</p>`),
		"/a": htmlPage(`<title>Cold Brew at home | Beanery</title>` + frame + `<h1>How to make cold brew</h1>
			<p>Cold brew is mild. A burr grinder helps.</p><ul><li>paper</li><li>filter</li></ul>`),
		"/b":   htmlPage(`<title>Kit | Beanery</title>` + frame + `<p>Burr grinders are even.</p><ul><li>paper</li><li>filter</li></ul>`),
		"/old": htmlPage(`<meta name=robots content=noindex><p>Instant is fine. Instant is quick.</p>`),
	}}
	found, phrases := web.keywords(t, 10)
	assert.Equal(t, []string{"cold brew", "burr grinder", "home", "help"}, phrases)
	assert.Equal(t, 3, found.Pages)
	first, second := found.Keywords[0], found.Keywords[1]
	first.score, second.score = 0, 0
	assert.Equal(t, Keyword{Phrase: "cold brew", Occurrences: 4, Pages: 2, InTitle: true, BestPage: origin + "/a"}, first)
	assert.Equal(t, Keyword{Phrase: "burr grinder", Occurrences: 3, Pages: 3, BestPage: origin + "/"}, second)
	assert.NotContains(t, web.requests, "HEAD /logo.png")

	found, _ = web.keywords(t, 1)
	assert.Contains(t, found.Notes, "The limit of 1 page left 3 links unread.")
}

func TestChineseKeywordsNeedNoDictionary(t *testing.T) {
	page := func(body string) string { return `<meta charset=utf-8><a href=/a></a>` + body }
	web := &fakeWeb{routes: routes{
		"/": htmlPage(page(`<title>手冲咖啡入门｜山野</title><p>做手冲咖啡之前，先挑选新鲜的咖啡豆。好的磨豆机能让风味更稳定。</p>
			<p>我们的咖啡豆来自云南，适合手冲咖啡和意式浓缩。</p>`)),
		"/a": htmlPage(page(`<title>器具｜山野</title><h2>磨豆机怎么选</h2><p>手摇磨豆机便宜。保存咖啡豆要避光。云南产区海拔高，Ｖ６０滤杯和V60滤纸都有。</p>`)),
	}}
	_, phrases := web.keywords(t, 10)
	assert.Equal(t, "手冲咖啡", phrases[0])
	assert.ElementsMatch(t, []string{"手冲咖啡", "咖啡", "咖啡豆", "磨豆机", "云南", "v60"}, phrases)
}
