package seo

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// robots is what a robots.txt asks of this crawler. The zero value allows all.
type robots struct {
	paths    []pathRule
	delay    time.Duration
	sitemaps []string
}

// pathRule is one Allow or Disallow line.
type pathRule struct {
	allow   bool
	length  int
	pattern *regexp.Regexp
}

var productToken = regexp.MustCompile(`^(\*|[a-z_-]*)`)

// parseRobots follows RFC 9309: the groups that name this crawler apply, or else
// those for "*", and a line that makes no sense is skipped.
func parseRobots(text string) robots {
	var (
		groups   = map[string]*robots{}
		current  = map[string]*robots{}
		inRules  bool
		sitemaps []string
	)
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), isLineEnd) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)

		switch key {
		case "sitemap":
			sitemaps = append(sitemaps, value)
		case "user-agent":
			if inRules {
				current, inRules = map[string]*robots{}, false
			}
			if name := productToken.FindString(strings.ToLower(value)); name == "*" || name == robotName {
				if groups[name] == nil {
					groups[name] = &robots{}
				}
				current[name] = groups[name]
			}
		case "allow", "disallow", "crawl-delay":
			inRules = true
			for _, group := range current {
				group.add(key, value)
			}
		}
	}

	chosen := cmp.Or(groups[robotName], groups["*"], &robots{})
	chosen.sitemaps = sitemaps
	return *chosen
}

func (r *robots) add(key, value string) {
	if value == "" {
		return
	}
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.delay = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
		}
		return
	}

	value = normalizeEscapes(value)
	path, wholePath := strings.CutSuffix(value, "$")
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(path), `\*`, ".*")
	if wholePath {
		pattern += "$"
	}
	if compiled, err := regexp.Compile(pattern); err == nil {
		r.paths = append(r.paths, pathRule{allow: key == "allow", length: len(value), pattern: compiled})
	}
}

// allows applies the longest matching rule, and Allow on a tie.
func (r *robots) allows(u *url.URL) bool {
	path := u.RequestURI()
	best := pathRule{allow: true}
	for _, rule := range r.paths {
		wins := rule.length > best.length || rule.length == best.length && rule.allow
		if wins && rule.pattern.MatchString(path) {
			best = rule
		}
	}
	return best.allow
}
