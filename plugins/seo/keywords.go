package seo

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"atrium/internal/kernel/action"
)

const (
	defaultKeywordPages = 50
	defaultKeywords     = 30
)

type keywordInput struct {
	URL      string `json:"url" minLength:"1" maxLength:"2048" doc:"Your site, or a competitor's."`
	MaxPages int    `json:"maxPages,omitempty" minimum:"1" maximum:"200" doc:"How many pages to read at most. The default is 50."`
	Limit    int    `json:"limit,omitempty" minimum:"1" maximum:"500" doc:"How many keywords to give. The default is 30."`
}

// Keywords are the phrases that a site uses most.
type Keywords struct {
	URL      string    `json:"url"`
	Pages    int       `json:"pages" doc:"How many pages were counted."`
	Notes    []string  `json:"notes,omitempty" doc:"What was left out, and why."`
	Keywords []Keyword `json:"keywords" doc:"Strongest first. The figures count the site's own words, and are not search volumes."`
}

// Keyword is one phrase and its use on a site.
type Keyword struct {
	Phrase      string `json:"phrase"`
	Occurrences int    `json:"occurrences"`
	Pages       int    `json:"pages"`
	InTitle     bool   `json:"inTitle" doc:"Whether any page's title has it. If none does, it is a topic for a new page."`
	BestPage    string `json:"bestPage" doc:"The page that makes most of it."`

	score float64
}

// field is a part of a page, and its value is the weight of a phrase there.
type field int

const (
	inBody field = iota + 1
	inDescription
	inHeading
	inTitle
)

func (p plugin) research(ctx context.Context, call *action.Call, in keywordInput) (Keywords, error) {
	s := &site{ForProse: true}
	if err := p.crawl(ctx, call, s, in.URL, cmp.Or(in.MaxPages, defaultKeywordPages)); err != nil {
		return Keywords{}, err
	}
	return s.keywords(cmp.Or(in.Limit, defaultKeywords)), nil
}

func (s *site) keywords(limit int) Keywords {
	pages := slices.DeleteFunc(slices.Clone(s.Targets), func(t *target) bool {
		return t.Answer == nil || t.Answer.Page == nil || t.Answer.Page.NoindexBy != ""
	})
	out := Keywords{URL: s.Home, Pages: len(pages), Notes: s.Notes, Keywords: []Keyword{}}
	for _, p := range recurring(runsOf(pages)) {
		out.Keywords = append(out.Keywords, keywordOf(p, pages))
	}
	slices.SortFunc(out.Keywords, func(a, b Keyword) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Phrase, b.Phrase))
	})
	out.Keywords = out.Keywords[:min(limit, len(out.Keywords))]
	return out
}

// titleParts separates a page's own title from the site's name.
var titleParts = strings.NewReplacer(" - ", "|", " – ", "|", " — ", "|", " · ", "|", "_", "|", "｜", "|")

// runsOf counts each passage once for the whole site, so that a banner or a
// name that is on every page does not outweigh what the pages are about.
func runsOf(pages []*target) (runs []run) {
	type said struct {
		text  string
		where field
	}
	seen, words := map[said]bool{}, splitter{}
	for i, t := range pages {
		add := func(text string, where field) {
			if key := (said{strings.TrimSpace(text), where}); !seen[key] {
				seen[key], runs = true, append(runs, words.runs(text, i, where)...)
			}
		}
		for part := range strings.SplitSeq(titleParts.Replace(t.Answer.Page.Title), "|") {
			add(part, inTitle)
		}
		add(t.Answer.Page.Description, inDescription)
		for _, passage := range t.Answer.Page.Prose {
			if passage.Heading {
				add(passage.Text, inHeading)
			} else {
				add(passage.Text, inBody)
			}
		}
	}
	return runs
}

// keywordOf scores a phrase. Each further use on one page adds less, and a
// longer phrase says more than a single word.
func keywordOf(p phrase, pages []*target) Keyword {
	weights := map[int]field{}
	for _, s := range p.sightings {
		weights[s.page] += s.field
	}
	k := Keyword{Phrase: p.spelling(), Occurrences: len(p.sightings), Pages: len(weights), InTitle: p.in(inTitle)}
	var best field
	for _, page := range slices.Sorted(maps.Keys(weights)) {
		k.score += math.Sqrt(float64(weights[page]))
		if weights[page] > best {
			best, k.BestPage = weights[page], pages[page].URL
		}
	}
	words := float64(p.length)
	if p.chinese() {
		words /= 2
	}
	k.score *= min(words, 2)
	return k
}
