package seo

import "fmt"

// Severity says how much a finding matters.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// rule is one kind of problem.
type rule struct {
	name     string
	severity Severity
	fix      string
}

var (
	brokenLink           = rule{"broken-link", Error, "Restore the address, or change the links to it."}
	redirectLoop         = rule{"redirect-loop", Error, "Make the redirect end at a page."}
	brokenCanonical      = rule{"broken-canonical", Error, "Point the canonical link at a working http(s) page."}
	missingTitle         = rule{"missing-title", Error, "Add a <title> that describes the page."}
	brokenSitemap        = rule{"broken-sitemap", Warning, "Serve valid sitemap XML, or stop listing the file."}
	unreadablePage       = rule{"unreadable-page", Warning, "Make the page smaller, simpler or faster."}
	noindex              = rule{"noindex", Warning, "Remove noindex if the page should be found."}
	multipleCanonicals   = rule{"multiple-canonicals", Warning, "Keep one canonical link."}
	redirectChain        = rule{"redirect-chain", Warning, "Link or redirect straight to the last address."}
	duplicateTitle       = rule{"duplicate-title", Warning, "Give each page its own title, or name one as canonical."}
	missingDescription   = rule{"missing-description", Warning, "Add a meta description."}
	duplicateDescription = rule{"duplicate-description", Warning, "Give each page its own meta description."}
	missingH1            = rule{"missing-h1", Warning, "Add one <h1> that names the page's subject."}
	missingAlt           = rule{"missing-alt", Warning, "Add alt text, or an empty alt to decoration."}
	restrictedLink       = rule{"restricted-link", Notice, "Check that the address is meant to need a sign-in."}
	multipleH1           = rule{"multiple-h1", Notice, "Keep one <h1>, and make the others <h2>."}
	skippedHeading       = rule{"skipped-heading", Notice, "Go down one heading level at a time."}
	missingCanonical     = rule{"missing-canonical", Notice, "Add a canonical link to the page's preferred address."}
)

// rules is the order of a report: worst first.
var rules = []rule{
	brokenLink, redirectLoop, brokenCanonical, missingTitle,
	brokenSitemap, unreadablePage, noindex, multipleCanonicals, redirectChain,
	duplicateTitle, missingDescription, duplicateDescription, missingH1, missingAlt,
	restrictedLink, multipleH1, skippedHeading, missingCanonical,
}

func (r rule) at(url, format string, args ...any) Finding {
	return Finding{URL: url, Rule: r.name, Severity: r.severity, Message: fmt.Sprintf(format, args...)}
}
