package seo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Report is the result of a scan. The findings come last because a model sees
// only the start of a large result.
type Report struct {
	URL       string        `json:"url" doc:"The page that the scan began at, after redirects."`
	Pages     int           `json:"pages" doc:"How many HTML pages were read."`
	Errors    int           `json:"errors" doc:"How many pages and links failed to load."`
	Truncated bool          `json:"truncated" doc:"Whether a limit left part of the site unseen."`
	Notes     []string      `json:"notes,omitempty" doc:"What the scan left out, and why."`
	Summary   []RuleSummary `json:"summary" doc:"One entry for each rule that has findings, worst first."`
	Findings  []Finding     `json:"findings" doc:"Every problem found, worst first."`
}

// RuleSummary sums up the findings of one rule.
type RuleSummary struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity" enum:"error,warning,notice"`
	Count    int      `json:"count"`
	Examples []string `json:"examples" doc:"The first few addresses."`
	Fix      string   `json:"fix"`
}

// Finding is one problem at one address.
type Finding struct {
	URL      string   `json:"url"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity" enum:"error,warning,notice"`
	Message  string   `json:"message"`
}

func (s *site) report() Report {
	r := Report{
		URL: s.Home, Pages: s.Pages, Errors: s.failures(), Truncated: s.Truncated, Notes: s.Notes,
		Summary: []RuleSummary{}, Findings: []Finding{},
	}
	byRule := map[string][]Finding{}
	for _, f := range slices.Concat(s.Findings, s.linkFindings(), s.pageFindings()) {
		byRule[f.Rule] = append(byRule[f.Rule], f)
	}
	for _, rule := range rules {
		findings := byRule[rule.name]
		if len(findings) == 0 {
			continue
		}
		slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.URL, b.URL) })
		summary := RuleSummary{Rule: rule.name, Severity: rule.severity, Count: len(findings), Fix: rule.fix}
		for _, f := range findings[:min(maxExamples, len(findings))] {
			summary.Examples = append(summary.Examples, f.URL)
		}
		r.Summary = append(r.Summary, summary)
		r.Findings = append(r.Findings, findings...)
	}
	return r
}

// count writes "1 page" or "2 pages".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// some names the first few of total addresses.
func some(addresses []string, total int) string {
	shown := addresses[:min(maxExamples, len(addresses))]
	list := strings.Join(shown, ", ")
	if total > len(shown) {
		list += fmt.Sprintf(" and %d more", total-len(shown))
	}
	return list
}
