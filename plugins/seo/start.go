package seo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"atrium/internal/kernel/fault"
)

// open follows the start URL to the page that decides which site is crawled.
// These are the only redirects that may take the crawl to another host.
func (c *crawl) open(ctx context.Context, start *url.URL) error {
	if c.site.Home != "" {
		return c.site.reindex()
	}
	for u := resolve(start, start.String()); u != nil; {
		hop := &target{URL: u.String(), Role: asLinked}
		looped := slices.ContainsFunc(c.site.Targets, func(t *target) bool { return t.URL == hop.URL })
		if looped || len(c.site.Targets) > maxRedirects {
			return cannotScan(start, errors.New("its redirects never end"))
		}
		c.site.Targets = append(c.site.Targets, hop)

		a, err := c.ask(ctx, http.MethodGet, u, true)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return cannotScan(u, err)
		case a.Location != "":
			hop.Answer = a
			u = resolve(u, a.Location)
		case a.Page == nil:
			return cannotScan(u, whyNoPage(a))
		default:
			c.site.Home = hop.URL
			if err := c.site.reindex(); err != nil {
				return err
			}
			c.site.record(hop, a)
			return nil
		}
	}
	return fault.New(fault.InvalidInput, "%.200q is not a web address that can be scanned", start.Redacted())
}

func whyNoPage(a *answer) error {
	switch {
	case a.Status != http.StatusOK:
		return fmt.Errorf("it answers %s", statusText(a.Status))
	case a.Unreadable != "":
		return errors.New(a.Unreadable)
	default:
		return fault.New(fault.InvalidInput, "it is not an HTML page")
	}
}

func cannotScan(u *url.URL, err error) error {
	code := fault.Unavailable
	if known, ok := errors.AsType[*fault.Error](err); ok {
		code = known.Code
	} else if errors.Is(err, errDisallowed) {
		code = fault.Forbidden
	}
	return fault.New(code, "cannot scan %.200s: %s", u.Redacted(), reason(err))
}
