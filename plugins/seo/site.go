package seo

import (
	"fmt"
	"net/url"
	"slices"
)

const (
	maxKnownAddresses = 20_000
	maxAddressLength  = 2048
	maxExamples       = 3
)

// site is all that a crawl has learnt so far. It is also the crawl's checkpoint.
type site struct {
	Home         string    `json:"home"`    // Where the start URL led.
	Targets      []*target `json:"targets"` // In order of discovery; the unanswered are the queue.
	SitemapsRead bool      `json:"sitemapsRead"`
	Pages        int       `json:"pages"`
	Requested    int       `json:"requested"`
	Findings     []Finding `json:"findings,omitempty"` // Those that belong to no target.
	Notes        []string  `json:"notes,omitempty"`
	Truncated    bool      `json:"truncated,omitempty"`
	// ForProse keeps what each page says, and checks no links.
	ForProse bool `json:"forProse,omitempty"`

	home  *url.URL
	byURL map[string]*target
}

// target is one address. Each hop of a redirect is a target of its own, so a
// page is read once however many addresses lead to it.
type target struct {
	URL       string   `json:"url"`
	Role      role     `json:"role"`
	Hops      int      `json:"hops,omitempty"`      // How many redirects first led here.
	Links     int      `json:"links,omitempty"`     // How many pages link here.
	LinkedBy  []string `json:"linkedBy,omitempty"`  // The first few of them.
	InSitemap bool     `json:"inSitemap,omitempty"` // Whether a sitemap lists it.
	Answer    *answer  `json:"answer,omitempty"`

	lastLinkedBy *target // So that a page with many links here counts once.
}

// role is the strongest reason that the crawl has to request an address.
type role int

const (
	asAsset  role = iota // Only checked, after all pages.
	asListed             // Read if there is room, and otherwise left alone.
	asLinked             // Read if there is room, and otherwise checked.
)

// answer is what came of requesting a target.
type answer struct {
	Status     int    `json:"status,omitempty"`
	Failure    string `json:"failure,omitempty"` // Why there is no status.
	Disallowed bool   `json:"disallowed,omitempty"`
	Location   string `json:"location,omitempty"`
	Page       *page  `json:"page,omitempty"`
	Unread     bool   `json:"unread,omitempty"`     // An HTML page that was only checked.
	Unreadable string `json:"unreadable,omitempty"` // Why an HTML page could not be read.
}

// reindex rebuilds what a checkpoint leaves out.
func (s *site) reindex() (err error) {
	s.byURL = make(map[string]*target, len(s.Targets))
	for _, t := range s.Targets {
		s.byURL[t.URL] = t
	}
	s.home, err = url.Parse(s.Home)
	return err
}

// contains takes http and https on one host to be one site.
func (s *site) contains(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host == s.home.Host
}

// discover returns the target for an address, queueing it if it is new. It
// returns nil for an address that the crawl will not request.
func (s *site) discover(address string, r role) *target {
	if t := s.byURL[address]; t != nil {
		t.Role = max(t.Role, r)
		return t
	}
	if len(address) > maxAddressLength || !s.contains(address) {
		return nil
	}
	if len(s.Targets) >= maxKnownAddresses {
		s.cutShort("The site has more than %d addresses; the rest were ignored.", maxKnownAddresses)
		return nil
	}
	t := &target{URL: address, Role: r}
	s.Targets = append(s.Targets, t)
	s.byURL[address] = t
	return t
}

// record stores a target's answer, and queues the addresses in it.
func (s *site) record(t *target, a *answer) {
	t.Answer = a
	if !a.Disallowed {
		s.Requested++
	}
	if a.Location != "" && t.Hops < maxRedirects {
		if next := s.discover(a.Location, t.Role); next != nil && next.Answer == nil {
			next.Hops = t.Hops + 1
		}
	}
	if p := a.Page; p != nil {
		s.Pages++
		s.link(t, p.links, asLinked)
		s.link(t, p.assets, asAsset)
		p.links, p.assets = nil, nil
		for _, canonical := range p.Canonicals {
			s.discover(canonical, asLinked)
		}
	}
}

func (s *site) link(from *target, addresses []string, r role) {
	for _, address := range addresses {
		t := s.discover(address, r)
		if t == nil || t.lastLinkedBy == from {
			continue
		}
		t.lastLinkedBy = from
		t.Links++
		if len(t.LinkedBy) < maxExamples {
			t.LinkedBy = append(t.LinkedBy, from.URL)
		}
	}
}

// queued lists the unanswered targets that have one of the roles. Redirects come
// first, so that a limit does not leave them half followed.
func (s *site) queued(roles ...role) []*target {
	var redirects, others []*target
	for _, t := range s.Targets {
		switch {
		case t.Answer != nil || !slices.Contains(roles, t.Role):
		case t.Hops > 0:
			redirects = append(redirects, t)
		default:
			others = append(others, t)
		}
	}
	return append(redirects, others...)
}

func (s *site) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// cutShort notes a limit that kept the crawl from seeing the whole site.
func (s *site) cutShort(format string, args ...any) {
	s.Truncated = true
	s.note(format, args...)
}
