package seo

import (
	"net/http"
	"slices"
	"strings"
)

// route is where an address leads.
type route struct {
	hops    []string // The address itself, then each one that it redirects to.
	end     answer   // Zero if the last hop was not requested.
	endless bool
}

func (s *site) routeFrom(address string) route {
	r := route{hops: []string{address}}
	for t := s.byURL[address]; t != nil && t.Answer != nil; t = s.byURL[r.last()] {
		next := t.Answer.Location
		if next == "" {
			r.end = *t.Answer
			break
		}
		r.endless = slices.Contains(r.hops, next) || len(r.hops) > maxRedirects
		r.hops = append(r.hops, next)
		if r.endless {
			break
		}
	}
	return r
}

func (r route) last() string   { return r.hops[len(r.hops)-1] }
func (r route) String() string { return strings.Join(r.hops, " → ") }

func (r route) restricted() bool {
	return r.end.Status == http.StatusUnauthorized || r.end.Status == http.StatusForbidden
}

func (r route) broken() bool {
	return r.endless || r.end.Failure != "" || r.end.Status >= http.StatusBadRequest && !r.restricted()
}

// outcome completes "The address …" for a route that is broken or restricted.
func (r route) outcome() string {
	if r.endless {
		return "redirects without end: " + r.String()
	}
	outcome := "answers " + statusText(r.end.Status)
	if r.end.Failure != "" {
		outcome = "cannot be loaded: " + r.end.Failure
	}
	if len(r.hops) > 1 {
		return "redirects to " + r.last() + ", which " + outcome
	}
	return outcome
}

// referrers says how the site leads to t, or "" if neither a page nor a sitemap does.
func (s *site) referrers(t *target) string {
	switch {
	case t.Links > 0:
		return "Linked from " + some(t.LinkedBy, t.Links)
	case t.InSitemap:
		return "Listed in the sitemap"
	case t == s.Targets[0]:
		return "The scan began here"
	default:
		return ""
	}
}

func (s *site) linkFindings() []Finding {
	var findings []Finding
	for _, t := range s.Targets {
		from := s.referrers(t)
		if from == "" {
			continue
		}
		switch r := s.routeFrom(t.URL); {
		case r.endless:
			findings = append(findings, redirectLoop.at(t.URL, "The address %s. %s", r.outcome(), from))
		case r.broken():
			findings = append(findings, brokenLink.at(t.URL, "The address %s. %s", r.outcome(), from))
		case r.restricted():
			findings = append(findings, restrictedLink.at(t.URL, "The address %s. %s", r.outcome(), from))
		case len(r.hops) > 2:
			findings = append(findings, redirectChain.at(t.URL, "The address takes %d redirects: %s. %s", len(r.hops)-1, r, from))
		}
	}
	return findings
}

// failures counts the addresses that do not load, leaving out those that only a
// redirect leads to.
func (s *site) failures() int {
	n := 0
	for _, t := range s.Targets {
		if (t.Hops == 0 || s.referrers(t) != "") && s.routeFrom(t.URL).broken() {
			n++
		}
	}
	return n
}
