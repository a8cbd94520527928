package internet

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/fault"
)

const braveURL = "https://api.search.brave.com/res/v1/web/search"

// Result is one page that a search found.
type Result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
}

// engine is a search service.
type engine interface {
	// search may return more than limit results.
	search(ctx context.Context, query string, limit int) ([]Result, error)
}

// configuredEngine prefers SearXNG when both are set. Its errors never quote a
// setting, which may hold a password.
func configuredEngine(getenv func(string) string) (engine, error) {
	if address := getenv("ATRIUM_SEARXNG_URL"); address != "" {
		base, err := egress.ParseURL(address)
		if err != nil {
			return nil, fault.New(fault.Unavailable, "ATRIUM_SEARXNG_URL is not an http or https address")
		}
		if path.Base(base.Path) != "search" {
			base = base.JoinPath("search")
		}
		return searxng{endpoint: *base}, nil
	}
	if key := getenv("BRAVE_API_KEY"); key != "" {
		endpoint, err := egress.ParseURL(cmp.Or(getenv("ATRIUM_BRAVE_URL"), braveURL))
		if err != nil {
			return nil, fault.New(fault.Unavailable, "ATRIUM_BRAVE_URL is not an http or https address")
		}
		return brave{endpoint: *endpoint, key: key}, nil
	}
	return nil, fault.New(fault.Unavailable,
		"web search is not set up: the operator can set ATRIUM_SEARXNG_URL to a SearXNG server, or BRAVE_API_KEY to a Brave Search key")
}

type searxng struct{ endpoint url.URL }

func (s searxng) search(ctx context.Context, query string, _ int) ([]Result, error) {
	var reply struct {
		Results []struct{ Title, URL, Content string }
	}
	s.endpoint.RawQuery = url.Values{"q": {query}, "format": {"json"}}.Encode()
	status, err := getJSON(ctx, "SearXNG", &s.endpoint, http.Header{}, &reply)
	if status == http.StatusForbidden {
		return nil, fault.New(fault.Unavailable, "SearXNG refused the search: its settings.yml must list json under search.formats")
	}
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(reply.Results))
	for i, r := range reply.Results {
		results[i] = Result{Title: r.Title, URL: r.URL, Snippet: r.Content}
	}
	return results, nil
}

type brave struct {
	endpoint url.URL
	key      string
}

func (b brave) search(ctx context.Context, query string, limit int) ([]Result, error) {
	var reply struct {
		Web struct {
			Results []struct{ Title, URL, Description string }
		}
	}
	b.endpoint.RawQuery = url.Values{"q": {query}, "count": {strconv.Itoa(limit)}, "text_decorations": {"false"}}.Encode()
	status, err := getJSON(ctx, "Brave Search", &b.endpoint, http.Header{"X-Subscription-Token": {b.key}}, &reply)
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusUnprocessableEntity:
		return nil, fault.New(fault.Unavailable, "%w: check BRAVE_API_KEY, and keep the query to 50 words", err)
	case err != nil:
		return nil, err
	}
	results := make([]Result, len(reply.Web.Results))
	for i, r := range reply.Web.Results {
		results[i] = Result{Title: html.UnescapeString(r.Title), URL: r.URL, Snippet: html.UnescapeString(r.Description)}
	}
	return results, nil
}

// searchClient is unguarded because the operator chose the address. It follows
// no redirect, which would carry the key somewhere that they did not choose.
var searchClient = &http.Client{
	Timeout:       20 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// getJSON keeps the reply's body out of its errors, since a service may echo the key.
func getJSON(ctx context.Context, service string, u *url.URL, header http.Header, reply any) (status int, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), http.NoBody)
	if err != nil {
		return 0, unreachable(ctx, service, err)
	}
	req.Header = header
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", userAgent)

	resp, err := searchClient.Do(req)
	if err != nil {
		return 0, unreachable(ctx, service, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return resp.StatusCode, refused(service, resp.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxBodyBytes)).Decode(reply) != nil {
		return resp.StatusCode, fault.New(fault.Unavailable, "%s did not answer with search results", service)
	}
	return resp.StatusCode, nil
}
