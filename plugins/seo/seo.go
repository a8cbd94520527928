// Package seo audits a website for search engines, and runs campaigns for it.
//
// A scan has two halves. The crawl fills a site with what each address
// answered, and can be saved and resumed between batches. The audit then reads
// that site, without the network, and writes the [Report].
//
// The actions that write, publish and submit are composite: they reach models,
// pages, tables and connections only by calling those features' own actions.
package seo

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
)

// Files are the plugin's folder.
//
//go:embed plugin.yaml skills workflows
var Files embed.FS

const (
	defaultMaxPages    = 100
	checkpointInterval = time.Second
)

// ScanInput is the input of seo.website.scan.
type ScanInput struct {
	URL      string `json:"url" minLength:"1" maxLength:"2048" doc:"Where to start, such as https://example.com/."`
	MaxPages int    `json:"maxPages,omitempty" minimum:"1" maximum:"1000" doc:"How many pages to read at most. The default is 100."`
}

func (p plugin) scan(ctx context.Context, call *action.Call, in ScanInput) (Report, error) {
	s := &site{}
	if err := p.crawl(ctx, call, s, in.URL, cmp.Or(in.MaxPages, defaultMaxPages)); err != nil {
		return Report{}, err
	}
	report := s.report()
	return report, call.Logf(ctx, "Finished with %s on %s.", count(len(report.Findings), "finding"), count(report.Pages, "page"))
}

// crawl fills s, going on from the call's checkpoint if it has one.
func (p plugin) crawl(ctx context.Context, call *action.Call, s *site, address string, maxPages int) error {
	start, err := egress.ParseURL(address)
	if err != nil {
		return err
	}
	resumed, err := call.Restore(s)
	if err != nil {
		return err
	}
	if resumed {
		err = call.Logf(ctx, "Going on from a checkpoint, with %s read.", count(s.Pages, "page"))
	} else {
		err = call.Logf(ctx, "Scanning %s, up to %s.", start.Redacted(), count(maxPages, "page"))
	}
	if err != nil {
		return err
	}
	c := &crawl{client: newPoliteClient(p.guard.Client()), site: s, maxPages: maxPages}
	c.afterBatch = tracker(ctx, call, c)
	return c.run(ctx, start)
}

// tracker reports a crawl's progress, and now and then saves it.
func tracker(ctx context.Context, call *action.Call, c *crawl) func() error {
	var saved time.Time
	return func() error {
		done, total := c.progress()
		message := fmt.Sprintf("Read %s; requested %d of %s", count(c.site.Pages, "page"), done, count(total, "URL"))
		if err := call.Progress(ctx, int64(done), int64(total), message); err != nil {
			return err
		}
		if time.Since(saved) < checkpointInterval {
			return nil
		}
		saved = time.Now()
		if err := call.Checkpoint(ctx, c.site); err != nil {
			return err
		}
		return call.Logf(ctx, "%s.", message)
	}
}
