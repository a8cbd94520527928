package seo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRobotsRules(t *testing.T) {
	const all = "User-agent: *\n"
	for name, c := range map[string]struct{ file, allowed, forbidden string }{
		"prefix":                   {all + "Disallow: /a", "/A", "/about"},
		"longest rule wins":        {all + "Disallow: /a\nAllow: /a/b", "/a/b/c", "/a/c"},
		"allow wins a tie":         {all + "Disallow: /a\nAllow: /a\nDisallow: /b", "/a", "/b"},
		"wildcard is anchored":     {all + "Disallow: /a*z", "/b/az", "/a/b/z"},
		"end of path":              {all + "Disallow: /*.pdf$", "/a.pdf.html", "/a.pdf"},
		"query":                    {all + "Disallow: /*?sort=", "/a?page=1", "/a?sort=up"},
		"escapes":                  {all + "Disallow: /文档/%7Ea", "/文档/b", "/%e6%96%87档/~a"},
		"empty rule":               {all + "Disallow:\nDisallow: /b", "/a", "/b"},
		"own group replaces *":     {all + "Disallow: /\nUser-agent: ATRIUMBOT/1.0\nDisallow: /b", "/a", "/b"},
		"groups merge":             {all + "Disallow: /\nUser-agent: other\nAllow: /b\n" + all + "Allow: /a", "/a", "/b"},
		"shared group":             {"User-agent: atriumbot\n\nUser-agent: other\nDisallow: /b", "/a", "/b"},
		"similar name":             {"User-agent: atrium\nDisallow: /\n" + all + "Disallow: /b", "/a", "/b"},
		"bad lines are skipped":    {"Disallow: /a\n" + all + "Crawl-delay: soon\n<p>\nDisallow: /b", "/a", "/b"},
		"mark, comment, line ends": {"\uFEFFuser-agent : * # all\rDISALLOW:/b # no\r\n", "/a", "/b"},
	} {
		rules, base := parseRobots(c.file), mustParse(t, origin)
		assert.True(t, rules.allows(resolve(base, c.allowed)), name)
		assert.False(t, rules.allows(resolve(base, c.forbidden)), name)
	}
}

func TestRobotsDelayAndSitemaps(t *testing.T) {
	rules := parseRobots("User-agent: other\nCrawl-delay: 9\nSitemap: https://site.test/map.xml\nUser-agent: *\nCrawl-delay: 1.5")
	assert.Equal(t, robots{delay: 1500 * time.Millisecond, sitemaps: []string{"https://site.test/map.xml"}}, rules)
}
