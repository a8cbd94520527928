package seo

import (
	"maps"
	"slices"
	"strings"
)

func (s *site) pageFindings() []Finding {
	var findings []Finding
	for _, t := range s.Targets {
		switch {
		case t.Answer == nil:
		case t.Answer.Unreadable != "":
			findings = append(findings, unreadablePage.at(t.URL, "The page was not audited: %s.", t.Answer.Unreadable))
		case t.Answer.Page != nil:
			findings = append(findings, contentFindings(t.URL, t.Answer.Page)...)
			findings = append(findings, s.canonicalFindings(t.URL, t.Answer.Page)...)
		}
	}
	return slices.Concat(findings,
		s.duplicates(duplicateTitle, "title", func(p *page) string { return p.Title }),
		s.duplicates(duplicateDescription, "description", func(p *page) string { return p.Description }))
}

func contentFindings(url string, p *page) []Finding {
	var findings []Finding
	if p.Title == "" {
		findings = append(findings, missingTitle.at(url, "The page has no title."))
	}
	if p.Description == "" {
		findings = append(findings, missingDescription.at(url, "The page has no meta description."))
	}
	if p.H1s == 0 {
		findings = append(findings, missingH1.at(url, "The page has no h1 heading."))
	}
	if p.H1s > 1 {
		findings = append(findings, multipleH1.at(url, "The page has %d h1 headings.", p.H1s))
	}
	if p.HeadingSkip != "" {
		findings = append(findings, skippedHeading.at(url, "A heading level is skipped: %s.", p.HeadingSkip))
	}
	if p.NoindexBy != "" {
		findings = append(findings, noindex.at(url, "The page is kept out of search engines by %s.", p.NoindexBy))
	}
	if p.MissingAlts > 0 {
		findings = append(findings, missingAlt.at(url, "The page has %s with no alt attribute, starting with %.200q.",
			count(p.MissingAlts, "image"), p.FirstNoAlt))
	}
	return findings
}

func (s *site) canonicalFindings(url string, p *page) []Finding {
	var findings []Finding
	if p.BadCanonical != "" {
		findings = append(findings, brokenCanonical.at(url, "The canonical link %.200q is not a web address.", p.BadCanonical))
	} else if len(p.Canonicals) == 0 {
		findings = append(findings, missingCanonical.at(url, "The page has no canonical link."))
	}
	if len(p.Canonicals) > 1 {
		findings = append(findings, multipleCanonicals.at(url, "The page's canonical links disagree: %s", strings.Join(p.Canonicals, ", ")))
	}
	for _, canonical := range p.Canonicals {
		if r := s.routeFrom(canonical); r.broken() {
			findings = append(findings, brokenCanonical.at(url, "The canonical address %s %s.", canonical, r.outcome()))
		}
	}
	return findings
}

// duplicates finds pages that would compete in search results with the same
// text. Pages with one canonical address count as one, and noindex pages as none.
func (s *site) duplicates(r rule, what string, textOf func(*page) string) []Finding {
	byText := map[string]map[string]string{} // Text, then canonical address, to the page that stands for it.
	for _, t := range s.Targets {
		if t.Answer == nil || t.Answer.Page == nil || t.Answer.Page.NoindexBy != "" {
			continue
		}
		text, canonical := textOf(t.Answer.Page), s.canonicalOf(t)
		if byText[text] == nil {
			byText[text] = map[string]string{}
		}
		if byText[text][canonical] == "" || canonical == t.URL {
			byText[text][canonical] = t.URL
		}
	}

	var findings []Finding
	for text, pages := range byText {
		if text == "" || len(pages) == 1 {
			continue
		}
		urls := slices.Sorted(maps.Values(pages))
		for i, url := range urls {
			others := slices.Concat(urls[:i], urls[i+1:])
			findings = append(findings, r.at(url, "The %s %.100q is also on %s", what, text, some(others, len(others))))
		}
	}
	return findings
}

// canonicalOf gives the address under which a search engine would list a page.
func (s *site) canonicalOf(t *target) string {
	if canonicals := t.Answer.Page.Canonicals; len(canonicals) == 1 {
		return s.routeFrom(canonicals[0]).last()
	}
	return t.URL
}
