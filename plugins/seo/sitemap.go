package seo

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/html/charset"
)

const (
	maxSitemaps     = 20
	maxSitemapBytes = 10 << 20 // Before and after decompression.
)

var errOtherHost = errors.New("it is on another host")

// sitemap is either kind of sitemap file: a list of pages, or an index of sitemaps.
type sitemap struct {
	XMLName  xml.Name
	Pages    []string `xml:"url>loc"`
	Sitemaps []string `xml:"sitemap>loc"`

	partial bool // Whether the file went on past maxSitemapBytes.
}

// readSitemaps queues the pages in the sitemaps that robots.txt names, and in
// /sitemap.xml.
func (c *crawl) readSitemaps(ctx context.Context, declared []string) error {
	files := addresses(c.site.home, declared)
	guess := c.site.home.ResolveReference(&url.URL{Path: "/sitemap.xml"}).String()
	guessed := !slices.Contains(files, guess)
	files = append(files, guess)

	read := map[string]bool{}
	for ; len(files) > 0; files = files[1:] {
		file := files[0]
		if read[file] {
			continue
		}
		if len(read) == maxSitemaps {
			c.site.cutShort("Only the first %d sitemaps were read.", maxSitemaps)
			break
		}
		read[file] = true

		found, err := c.fetchSitemap(ctx, file)
		switch {
		case mustStop(ctx, err):
			return err
		case err == nil:
			c.queueListed(file, found)
			files = append(files, addresses(c.site.home, found.Sitemaps)...)
		case file == guess && guessed:
			if len(declared) == 0 {
				c.site.note("No sitemap was found.")
			}
		case errors.Is(err, errOtherHost), errors.Is(err, errDisallowed):
			c.site.note("The sitemap %.200s was not read: %s.", file, err)
		default:
			c.site.Findings = append(c.site.Findings, brokenSitemap.at(file, "The sitemap cannot be read: %s.", reason(err)))
		}
	}
	return nil
}

func (c *crawl) queueListed(file string, found *sitemap) {
	if found.partial {
		c.site.cutShort("Only the first %d MiB of %s were read.", maxSitemapBytes>>20, file)
	}
	for _, address := range addresses(c.site.home, found.Pages) {
		// More could never be requested, and would crowd out the pages' own links.
		if len(c.site.Targets) >= c.maxRequests() && c.site.byURL[address] == nil {
			c.site.cutShort("The sitemaps list more addresses than this scan can request.")
			continue
		}
		if t := c.site.discover(address, asListed); t != nil {
			t.InSitemap = true
		}
	}
}

func (c *crawl) fetchSitemap(ctx context.Context, file string) (*sitemap, error) {
	resp, err := follow(resolve(c.site.home, file), func(u *url.URL) (*http.Response, error) {
		if !c.site.contains(u.String()) {
			return nil, errOtherHost
		}
		return c.client.request(ctx, http.MethodGet, u)
	})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answers %s", statusText(resp.StatusCode))
	}
	return parseSitemap(resp.Body)
}

func parseSitemap(body io.Reader) (*sitemap, error) {
	content, err := gunzipped(io.LimitReader(body, maxSitemapBytes))
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: content, N: maxSitemapBytes}
	decoder := xml.NewDecoder(limited)
	decoder.CharsetReader = charset.NewReaderLabel

	var found sitemap
	err = decoder.Decode(&found)
	if root := found.XMLName.Local; root != "urlset" && root != "sitemapindex" {
		return nil, errors.New("it is not an XML sitemap")
	}
	if err != nil && limited.N > 0 {
		return nil, err
	}
	found.partial = err != nil
	return &found, nil
}

// gunzipped goes by content, as servers label .xml.gz files in every way.
func gunzipped(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}
