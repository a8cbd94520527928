// Package seo audits a website for search engines.
//
// A scan has two halves. The crawl fills a site with what each address
// answered, and can be saved and resumed between batches. The audit then reads
// that site, without the network, and writes the [Report].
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
//go:embed plugin.yaml skills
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

// Actions declares the plugin's actions, which reach the network through guard.
func Actions(guard *egress.Guard) []*action.Action {
	return []*action.Action{scanAction(guard), generateAction()}
}

func scanAction(guard *egress.Guard) *action.Action {
	return action.Define(action.Spec[ScanInput, Report]{
		ID:   "seo.website.scan",
		Name: "Scan a website for SEO problems",
		Description: "Crawl a website and list its SEO problems: broken links, redirect chains, missing or duplicate " +
			"titles and descriptions, headings, canonicals, noindex and missing alt text.",
		Keywords: "audit check site crawler sitemap robots dead links 404 检查 网站 扫描 审计 诊断 爬取 搜索引擎优化 死链 重定向 标题",
		Effect:   action.Read,
		Level:    action.Business,
		Who:      action.Members,
		Long:     true,
		SendsTo:  func(in ScanInput) string { return in.URL },
		Run: func(ctx context.Context, call *action.Call, in ScanInput) (Report, error) {
			return scan(ctx, call, guard, in)
		},
	})
}

func scan(ctx context.Context, call *action.Call, guard *egress.Guard, in ScanInput) (Report, error) {
	start, err := egress.ParseURL(in.URL)
	if err != nil {
		return Report{}, err
	}
	c := &crawl{client: newPoliteClient(guard.Client()), site: &site{}, maxPages: cmp.Or(in.MaxPages, defaultMaxPages)}
	resumed, err := call.Restore(c.site)
	if err != nil {
		return Report{}, err
	}
	if resumed {
		err = call.Logf(ctx, "Going on from a checkpoint, with %s read.", count(c.site.Pages, "page"))
	} else {
		err = call.Logf(ctx, "Scanning %s, up to %s.", start.Redacted(), count(c.maxPages, "page"))
	}
	if err != nil {
		return Report{}, err
	}

	c.afterBatch = tracker(ctx, call, c)
	if err := c.run(ctx, start); err != nil {
		return Report{}, err
	}
	report := c.site.report()
	return report, call.Logf(ctx, "Finished with %s on %s.", count(len(report.Findings), "finding"), count(report.Pages, "page"))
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
