package seo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	workers   = 4
	batchSize = 4 * workers
	timeLimit = 10 * time.Minute
)

// crawl walks one site breadth first. It requests a batch of addresses at once
// but records the answers in order, so the same site gives the same report.
type crawl struct {
	client   *politeClient
	site     *site
	maxPages int
	// afterBatch is called whenever site is consistent and could be saved.
	afterBatch func() error
}

// run crawls from start, or goes on from c.site if that has been started.
func (c *crawl) run(ctx context.Context, start *url.URL) error {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()

	if err := c.open(limited, start); err != nil {
		return err
	}
	switch err := c.explore(limited); {
	case err == nil:
		c.noteLimits()
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		c.site.cutShort("The scan stopped at its time limit of %.0f minutes.", timeLimit.Minutes())
	case errors.Is(err, errToldToStop):
		c.site.cutShort("The scan stopped early: %s.", err)
	default:
		return err
	}
	return nil
}

func (c *crawl) explore(ctx context.Context) error {
	rules, err := c.client.robotsFor(ctx, c.site.home)
	if err != nil {
		return cannotScan(c.site.home, err)
	}
	size := batchSize
	if rules.delay > 0 {
		size = 1 // Nothing is gained by more, and progress would stand still.
	}
	if rules.delay > maxCrawlDelay {
		c.site.note("The Crawl-delay in robots.txt was shortened to %s.", maxCrawlDelay)
	}
	if !c.site.SitemapsRead {
		if err := c.readSitemaps(ctx, rules.sitemaps); err != nil {
			return err
		}
		c.site.SitemapsRead = true
	}

	for {
		if err := c.afterBatch(); err != nil {
			return err
		}
		batch, read := c.nextBatch(size)
		if len(batch) == 0 || (c.site.ForProse && !read) {
			return nil
		}
		if err := c.visitAll(ctx, batch, read); err != nil {
			return err
		}
	}
}

// maxRequests bounds the addresses requested, as pages or as links to check.
func (c *crawl) maxRequests() int {
	return max(200, 10*c.maxPages)
}

// progress counts addresses. The total grows as pages bring new links.
func (c *crawl) progress() (done, total int) {
	listed := min(len(c.site.queued(asListed)), c.maxPages-c.site.Pages)
	left := len(c.site.queued(asLinked, asAsset)) + listed
	return c.site.Requested, min(c.site.Requested+left, c.maxRequests())
}

// nextBatch gives pages to read while there is room for them, then links to check.
func (c *crawl) nextBatch(size int) (batch []*target, read bool) {
	size = max(0, min(size, c.maxRequests()-c.site.Requested))
	if pages, room := c.site.queued(asLinked, asListed), c.maxPages-c.site.Pages; len(pages) > 0 && room > 0 {
		return pages[:min(size, room, len(pages))], true
	}
	links := c.site.queued(asLinked, asAsset)
	return links[:min(size, len(links))], false
}

func (c *crawl) visitAll(ctx context.Context, batch []*target, read bool) error {
	answers := make([]*answer, len(batch))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i, t := range batch {
		group.Go(func() (err error) {
			answers[i], err = c.visit(ctx, t.URL, read)
			return err
		})
	}
	err := group.Wait()
	for i, a := range answers {
		if a != nil {
			c.site.record(batch[i], a)
		}
	}
	return err
}

// visit reads or checks one address. It fails only if the whole crawl must stop.
func (c *crawl) visit(ctx context.Context, address string, read bool) (*answer, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("visit: %w", err)
	}
	var a *answer
	if read {
		a, err = c.ask(ctx, http.MethodGet, u, true)
	} else {
		a, err = c.check(ctx, u)
	}
	switch {
	case mustStop(ctx, err):
		return nil, err
	case errors.Is(err, errDisallowed):
		return &answer{Disallowed: true}, nil
	case err != nil:
		return &answer{Failure: reason(err)}, nil
	}
	return a, nil
}

// check believes HEAD only when it succeeds, since many servers mishandle it.
func (c *crawl) check(ctx context.Context, u *url.URL) (*answer, error) {
	a, err := c.ask(ctx, http.MethodHead, u, false)
	if mustStop(ctx, err) || err == nil && a.Status < http.StatusBadRequest {
		return a, err
	}
	return c.ask(ctx, http.MethodGet, u, false)
}

// ask requests u. It downloads the body only if that is HTML and read is set.
func (c *crawl) ask(ctx context.Context, method string, u *url.URL, read bool) (*answer, error) {
	resp, err := c.client.request(ctx, method, u)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()

	a := &answer{Status: resp.StatusCode}
	if next := redirectOf(resp); next != nil {
		a.Location = next.String()
	}
	if resp.StatusCode != http.StatusOK || !isHTML(resp) {
		return a, nil
	}
	if !read {
		a.Unread = true
	} else if a.Page, err = readPage(resp, c.site.ForProse); err != nil {
		a.Unreadable = reason(err)
	}
	return a, ctx.Err()
}

// mustStop tells an end to the crawl from the failure of one address.
func mustStop(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, errToldToStop))
}

func (c *crawl) noteLimits() {
	if left := c.site.queued(asLinked, asListed); c.site.ForProse {
		if len(left) > 0 {
			c.site.cutShort("The limit of %s left %s unread.", count(c.maxPages, "page"), count(len(left), "link"))
		}
		return
	}
	var unread, disallowed int
	for _, t := range c.site.Targets {
		switch {
		case t.Answer == nil && t.Role == asListed, t.Answer != nil && t.Answer.Unread && t.Role != asAsset:
			unread++
		case t.Answer != nil && t.Answer.Disallowed:
			disallowed++
		}
	}
	if unread > 0 {
		c.site.cutShort("The site has at least %s that this scan did not read; maxPages was %d.", count(unread, "more page"), c.maxPages)
	}
	if unchecked := len(c.site.queued(asLinked, asAsset)); unchecked > 0 {
		c.site.cutShort("The limit of %d addresses left %s unchecked.", c.maxRequests(), count(unchecked, "link"))
	}
	if disallowed > 0 {
		c.site.note("robots.txt kept the scan from %s.", count(disallowed, "URL"))
	}
}
