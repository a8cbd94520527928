package seo

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const resultsPerSearch = 20

type backlinkInput struct {
	URL     string   `json:"url" minLength:"1" maxLength:"2048" doc:"The site, or one page of it."`
	Sources []string `json:"sources,omitempty" maxItems:"200" maxLength:"2048" doc:"Pages that may link to it, such as an export from Search Console. Without any, the web is searched for its name."`
}

// Backlinks are the links to a site that were seen on the pages checked.
type Backlinks struct {
	URL         string     `json:"url"`
	Checked     int        `json:"checked" doc:"How many pages of other sites were tried. Links on any other page are unknown."`
	Linking     int        `json:"linking" doc:"How many of them link to it."`
	Followed    int        `json:"followed" doc:"How many of those have a link that search engines follow."`
	Domains     int        `json:"domains" doc:"How many hosts those that link are on."`
	Unreachable int        `json:"unreachable"`
	Notes       []string   `json:"notes,omitempty"`
	Pages       []Referrer `json:"pages"`
}

// candidates are pages of other sites to look at, each once.
type candidates struct {
	target  *url.URL
	pages   []string
	foundBy map[string]string // The search that gave a page, if one did.
	agreed  bool              // Whether the asker has agreed to their being read.
}

func candidatesFor(target string, given []string) (*candidates, error) {
	u, err := webAddress(target)
	if err != nil {
		return nil, err
	}
	c := &candidates{target: u, foundBy: map[string]string{}}
	for _, page := range given {
		if err := c.add(page, ""); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *candidates) add(page, query string) error {
	u, err := webAddress(page)
	if err != nil {
		return err
	}
	if len(u.String()) > maxAddressLength {
		return invalid("%.100q is too long an address", page)
	}
	if _, known := c.foundBy[u.String()]; !known && siteOf(u) != siteOf(c.target) {
		c.pages, c.foundBy[u.String()] = append(c.pages, u.String()), query
	}
	return nil
}

func (c *candidates) search(ctx context.Context, call *action.Call, query string) error {
	found, err := take[struct{ Items []struct{ URL string } }](ctx, call,
		action.Step{Key: keyOf("search", query), Action: "web.search"}, object{"query": query, "limit": resultsPerSearch})
	for _, result := range found.Items {
		_ = c.add(result.URL, query) // A result that is no web page is no candidate.
	}
	return err
}

// check reads each page in a step of its own, so that the pipeline sees every
// host that is contacted, and a restart reads none twice.
func (c *candidates) check(ctx context.Context, call *action.Call) ([]Referrer, error) {
	pages := make([]Referrer, len(c.pages))
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(workers)
	for i, page := range c.pages {
		group.Go(func() (err error) {
			step := action.Step{Key: keyOf("verify", page), Action: "seo.backlink.verify"}
			// Only the address goes out, and a search service's is not made from anything that the caller read.
			if c.agreed || c.foundBy[page] != "" {
				step.From = &access.Sources{}
			}
			if pages[i], err = take[Referrer](ctx, call, step, verifyInput{Source: page, Target: c.target.String()}); err != nil {
				return err
			}
			return call.Progress(ctx, done.Add(1), int64(len(pages)), "Reading "+count(len(pages), "page"))
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(pages, func(r Referrer) bool { return r.Internal }), err
}

func analyze(ctx context.Context, call *action.Call, in backlinkInput) (Backlinks, error) {
	c, err := candidatesFor(in.URL, in.Sources)
	if err != nil {
		return Backlinks{}, err
	}
	out := Backlinks{URL: c.target.String()}
	if name := siteOf(c.target); len(in.Sources) == 0 {
		err := c.search(ctx, call, fmt.Sprintf("%q -site:%s", name, name))
		if fault.Is(err, fault.Unavailable) {
			out.Notes = append(out.Notes, "No sources were given and the search failed, so backlinks are unknown: "+err.Error())
		} else if err != nil {
			return Backlinks{}, err
		}
	}
	if out.Pages, err = c.check(ctx, call); err != nil {
		return Backlinks{}, err
	}
	out.tally()
	return out, nil
}

func (b *Backlinks) tally() {
	domains := map[string]bool{}
	for _, page := range b.Pages {
		switch page.Status {
		case unreachable:
			b.Unreachable++
		case linked:
			b.Linking++
			domains[page.domain()] = true
			if page.followed() {
				b.Followed++
			}
		}
	}
	b.Checked, b.Domains = len(b.Pages), len(domains)
	order := []string{linked, unlinked, unreachable}
	slices.SortStableFunc(b.Pages, func(x, y Referrer) int {
		return cmp.Compare(slices.Index(order, x.Status), slices.Index(order, y.Status))
	})
}

func (r Referrer) followed() bool {
	return slices.ContainsFunc(r.Links, func(link Link) bool { return link.Follow })
}

func (r Referrer) domain() string {
	u, err := url.Parse(r.Source)
	if err != nil {
		return ""
	}
	return siteOf(u)
}
