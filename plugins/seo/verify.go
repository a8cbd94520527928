package seo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
)

const maxLinksShown = 10

type verifyInput struct {
	Source string `json:"source" minLength:"1" maxLength:"2048" doc:"The page to read."`
	Target string `json:"target" minLength:"1" maxLength:"2048" doc:"What it should link to: one page, or a site's root for any page of that site."`
}

// The states of a page that might link to a site.
const (
	linked      = "linked"
	unlinked    = "unlinked"
	unreachable = "unreachable"
)

// Referrer is what one page was seen to say of a site.
type Referrer struct {
	Source    string `json:"source"`
	Status    string `json:"status" enum:"linked,unlinked,unreachable"`
	Reason    string `json:"reason,omitempty" doc:"Why it could not be read."`
	Title     string `json:"title,omitempty"`
	Links     []Link `json:"links,omitempty" doc:"Its first ten links to the target."`
	Internal  bool   `json:"internal,omitempty" doc:"Whether it is on the target's own site, and so no backlink."`
	Noindex   bool   `json:"noindex,omitempty"`
	Mentions  bool   `json:"mentions,omitempty" doc:"Whether its text names the target's host."`
	Contact   string `json:"contact,omitempty" doc:"An email address or a contact page that it links to."`
	CheckedAt string `json:"checkedAt"`
}

// Link is one link on a page.
type Link struct {
	URL    string `json:"url"`
	Anchor string `json:"anchor"`
	Follow bool   `json:"follow" doc:"False if it is marked nofollow, sponsored or ugc, or its page is nofollow."`
}

// webAddress gives the one spelling of an address that a caller wrote.
func webAddress(written string) (*url.URL, error) {
	u, err := egress.ParseURL(written)
	if err != nil {
		return nil, err
	}
	if u = resolve(u, u.String()); u == nil {
		return nil, invalid("%.200q is not a web address", written)
	}
	return u, nil
}

func siteOf(u *url.URL) string { return strings.TrimPrefix(u.Host, "www.") }

func pointsAt(link, target *url.URL) bool {
	if siteOf(link) != siteOf(target) {
		return false
	}
	samePath := strings.TrimSuffix(link.Path, "/") == strings.TrimSuffix(target.Path, "/")
	if target.RawQuery != "" {
		return samePath && link.RawQuery == target.RawQuery
	}
	return samePath || target.Path == "/"
}

func (p plugin) verify(ctx context.Context, _ *action.Call, in verifyInput) (Referrer, error) {
	source, err := webAddress(in.Source)
	if err != nil {
		return Referrer{}, err
	}
	target, err := webAddress(in.Target)
	if err != nil {
		return Referrer{}, err
	}
	return inspect(ctx, newPoliteClient(p.guard.Client()), source, target)
}

// inspect reports a page that cannot be read as unreachable, which says nothing about its links.
func inspect(ctx context.Context, client *politeClient, source, target *url.URL) (Referrer, error) {
	limited, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	r := Referrer{Source: source.String(), Status: unreachable, CheckedAt: time.Now().UTC().Format(time.RFC3339)}
	resp, err := follow(source, func(u *url.URL) (*http.Response, error) { return client.request(limited, http.MethodGet, u) })
	if err == nil {
		defer resp.Body.Close()
		err = r.read(resp, target)
	}
	if err != nil {
		r.Reason = reason(err)
	}
	return r, ctx.Err()
}

var contactWords = regexp.MustCompile(`(?i)\b(contact|write for us|submit|guest post)|联系|投稿|友情链接|友链`)

func (r *Referrer) read(resp *http.Response, target *url.URL) error {
	switch {
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("it answers %s", statusText(resp.StatusCode))
	case !isHTML(resp):
		return errors.New("it is not an HTML page")
	}
	doc, base, err := parsePage(resp)
	if err != nil {
		return err
	}
	r.Status, r.Title = unlinked, fmt.Sprintf("%.200s", tidy(doc.Find("title").First().Text()))
	r.Internal, r.Noindex = siteOf(resp.Request.URL) == siteOf(target), noindexBy(doc, resp.Header) != ""
	directives := strings.Join(append(values(doc, "meta[name=robots i]", "content"), resp.Header.Values("X-Robots-Tag")...), ",")
	follows := !hasWord(directives, "nofollow")
	for _, a := range doc.Find("a[href]").EachIter() {
		r.note(a, base, target, follows)
	}
	doc.Find("script, style").Remove()
	named := regexp.MustCompile(`(?i)(^|[^\w.-])(www\.)?` + regexp.QuoteMeta(siteOf(target)) + `($|[^\w.-]|\.(\W|$))`)
	r.Mentions = slices.ContainsFunc(textsOf(doc), named.MatchString)
	return nil
}

func textsOf(doc *goquery.Document) (texts []string) {
	for node := range doc.Get(0).Descendants() {
		if node.Type == html.TextNode {
			texts = append(texts, node.Data)
		}
	}
	return texts
}

func (r *Referrer) note(a *goquery.Selection, base, target *url.URL, follows bool) {
	href := a.AttrOr("href", "")
	if address, isMail := strings.CutPrefix(href, "mailto:"); isMail && !strings.Contains(r.Contact, "@") {
		address, _, _ = strings.Cut(address, "?")
		r.Contact = fmt.Sprintf("%.200s", tidy(address))
	}
	link := resolve(base, href)
	if link == nil || len(link.String()) > maxAddressLength {
		return
	}
	anchor := tidy(a.Text())
	if anchor == "" {
		anchor = tidy(a.Find("img").AttrOr("alt", ""))
	}
	switch {
	case pointsAt(link, target) && len(r.Links) < maxLinksShown:
		follows = follows && !hasWord(a.AttrOr("rel", ""), "nofollow", "sponsored", "ugc")
		r.Status, r.Links = linked, append(r.Links, Link{link.String(), fmt.Sprintf("%.200s", anchor), follows})
	case r.Contact == "" && siteOf(link) == siteOf(base) && contactWords.MatchString(anchor):
		r.Contact = link.String()
	}
}

func hasWord(list string, words ...string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " "))),
		func(word string) bool { return slices.Contains(words, word) })
}
