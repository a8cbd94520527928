package seo

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
)

const mostRows = 100

type reportInput struct {
	Title     string     `json:"title" maxLength:"200" pattern:"\\S"`
	Parent    string     `json:"parent,omitempty" maxLength:"200" doc:"Where to save it. The default is your own space."`
	Language  string     `json:"language,omitempty" enum:"en,zh" doc:"The default is en."`
	Scan      *Report    `json:"scan,omitempty" doc:"The result of seo.website.scan."`
	Keywords  *Keywords  `json:"keywords,omitempty" doc:"The result of seo.keyword.research."`
	Backlinks *Backlinks `json:"backlinks,omitempty" doc:"The result of seo.backlink.analyze."`
	Articles  []string   `json:"articles,omitempty" maxItems:"1000" maxLength:"2048" doc:"The addresses that seo.content.publish gave."`
	Prospects string     `json:"prospects,omitempty" maxLength:"200" doc:"The id of a prospect table."`
}

func (in reportInput) needs() []action.Need {
	return append(action.NeedsIfSet(in.Parent, access.Editor), action.NeedsIfSet(in.Prospects, access.Viewer)...)
}

// writeup is a report in Markdown. No model takes part, so it says only what the results do.
type writeup struct {
	strings.Builder
	chinese bool
}

func writeReport(ctx context.Context, call *action.Call, in reportInput) (placed, error) {
	w := &writeup{chinese: in.Language == "zh"}
	if in.Scan != nil {
		w.scan(in.Scan)
	}
	if in.Keywords != nil {
		w.keywords(in.Keywords)
	}
	if len(in.Articles) > 0 {
		w.articles(in.Articles)
	}
	if in.Backlinks != nil {
		w.backlinks(in.Backlinks)
	}
	if in.Prospects != "" {
		rows, err := readProspects(ctx, call, in.Prospects)
		if err != nil {
			return placed{}, err
		}
		w.prospects(rows)
	}
	if w.Len() == 0 {
		return placed{}, invalid("there is nothing to report: give scan, keywords, backlinks, articles or prospects")
	}
	return savePage(ctx, call, in.Parent, in.Title, w.String())
}

func (w *writeup) scan(r *Report) {
	w.say("## Technical SEO")
	w.say("Pages read on %s: %d. Pages and links that failed to load: %d.", address(r.URL), r.Pages, r.Errors)
	w.notes(r.Notes)
	if len(r.Summary) == 0 {
		w.say("The scan found no problems.")
	}
	w.table("Problem|Severity|Count|Fix|Examples", len(r.Summary), func(i int) []any {
		s := r.Summary[i]
		var examples []string
		for _, example := range s.Examples {
			examples = append(examples, address(example))
		}
		return []any{plain(s.Rule), w.word(string(s.Severity)), s.Count, plain(w.word(s.Fix)), strings.Join(examples, " ")}
	})
}

func (w *writeup) keywords(k *Keywords) {
	w.say("## Keywords")
	w.say("Pages counted: %d. These are the site's own words, not search volumes. A phrase that is in no title is a topic for a new page.", k.Pages)
	w.notes(k.Notes)
	w.table("Phrase|Uses|Pages|In a title|Best page", len(k.Keywords), func(i int) []any {
		k := k.Keywords[i]
		return []any{plain(k.Phrase), k.Occurrences, k.Pages, w.yes(k.InTitle), address(k.BestPage)}
	})
}

func (w *writeup) articles(addresses []string) {
	w.say("## Articles")
	w.say("Published: %d.", len(addresses))
	w.table("Address", len(addresses), func(i int) []any { return []any{address(addresses[i])} })
}

func (w *writeup) backlinks(b *Backlinks) {
	w.say("## Backlinks")
	if b.Checked == 0 {
		w.say("No pages of other sites were checked, so the site's backlinks are unknown.")
	} else {
		w.say("Pages checked: %d. Linking: %d. Of those, followed: %d. Linking domains: %d. Unreachable: %d. Links on other pages are unknown.",
			b.Checked, b.Linking, b.Followed, b.Domains, b.Unreachable)
	}
	w.notes(b.Notes)
	w.table("Page|Link|Followed|Anchor or problem", len(b.Pages), func(i int) []any {
		page := b.Pages[i]
		if len(page.Links) == 0 {
			return []any{address(page.Source), w.word(page.Status), "", plain(page.Reason)}
		}
		return []any{address(page.Source), w.word(page.Status), w.yes(page.followed()), plain(page.Links[0].Anchor)}
	})
}

func (w *writeup) prospects(rows []prospect) {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Link]++
		counts[row.Submission]++
	}
	w.say("## Outreach")
	w.say("Prospects: %d. Submitted: %d. Sent with an unknown outcome: %d. Linking when last checked: %d.",
		len(rows), counts[submitted], counts[inDoubt], counts[linked])
}

func (w *writeup) word(english string) string {
	if w.chinese {
		return cmp.Or(inChinese[english], english)
	}
	return english
}

func (w *writeup) yes(is bool) string {
	if is {
		return w.word("yes")
	}
	return w.word("no")
}

func (w *writeup) say(format string, args ...any) { fmt.Fprintf(w, w.word(format)+"\n\n", args...) }

func (w *writeup) notes(notes []string) {
	for _, note := range notes {
		w.say("> %s", plain(note))
	}
}

func (w *writeup) table(header string, rows int, row func(int) []any) {
	if rows == 0 {
		return
	}
	fmt.Fprintf(w, "|%s|\n%s|\n", w.word(header), strings.Repeat("|---", strings.Count(header, "|")+1))
	for i := range min(rows, mostRows) {
		for _, cell := range row(i) {
			fmt.Fprintf(w, "| %v ", cell)
		}
		w.WriteString("|\n")
	}
	w.WriteString("\n")
	if rows > mostRows {
		w.say("Rows left out: %d.", rows-mostRows)
	}
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&@#]")

// plain keeps a site's words from being read as Markdown.
func plain(text string) string { return markup.ReplaceAllString(tidy(text), `\$0`) }

// address writes a link, or plain text for what is no web address.
func address(written string) string {
	u, err := webAddress(written)
	if err != nil {
		return plain(written)
	}
	return "<" + normalizeEscapes(u.String()) + ">"
}
