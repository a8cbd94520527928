package seo

import (
	"cmp"
	"context"
	"fmt"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const maxProspects = 500

type prospectInput struct {
	URL        string   `json:"url" minLength:"1" maxLength:"2048" doc:"The site that wants links."`
	Queries    []string `json:"queries,omitempty" maxItems:"15" minLength:"1" maxLength:"200" doc:"Web searches whose results are prospects, such as: cold brew write for us."`
	Candidates []string `json:"candidates,omitempty" maxItems:"200" maxLength:"2048" doc:"Pages that you know of."`
	Table      string   `json:"table,omitempty" maxLength:"200" doc:"An earlier prospect table to add to. With no queries or candidates, all its pages are checked again."`
	Parent     string   `json:"parent,omitempty" maxLength:"200" doc:"Where to put a new table. The default is your own space."`
}

func (in prospectInput) needs() []action.Need {
	return action.NeedsIfSet(cmp.Or(in.Table, in.Parent), access.Editor)
}

func (in prospectInput) checksAgain() bool { return len(in.Queries)+len(in.Candidates) == 0 }

// vetProspecting asks once before a table's addresses go to their hosts. Otherwise
// each host would raise a card of its own.
func vetProspecting(_ context.Context, call *action.Call, in prospectInput) ([]action.Ask, error) {
	switch {
	case in.checksAgain() && in.Table == "":
		return nil, invalid("give queries to search for, candidates to check, or a table to check again")
	case in.checksAgain() && !call.IsPerson():
		return []action.Ask{{Text: "It requests every address in the table's Page column from its outside host."}}, nil
	}
	return nil, nil
}

type prospected struct {
	Table       string   `json:"table"`
	Checked     int      `json:"checked"`
	Added       int      `json:"added"`
	Linking     int      `json:"linking" doc:"How many of those checked link to the site."`
	Unreachable int      `json:"unreachable"`
	Open        []string `json:"open" doc:"The pages that could be read and have no link yet."`
}

// prospect is the part of a row that other actions read.
type prospect struct{ Page, Link, Submission string }

// The states of a submission.
const (
	submitted = "submitted"
	inDoubt   = "unknown"
)

var prospectColumns = []object{
	{"name": "Page", "type": "text"},
	{"name": "Domain", "type": "text"},
	{"name": "Title", "type": "text"},
	{"name": "Link", "type": "select", "options": []string{linked, unlinked, unreachable}, "description": "Whether the page linked to us when it was checked."},
	{"name": "Followed", "type": "boolean"},
	{"name": "Mentions us", "type": "boolean"},
	{"name": "Contact", "type": "text", "description": "As found on the page."},
	{"name": "Found by", "type": "text", "description": "The web search that gave it."},
	{"name": "Problem", "type": "text"},
	{"name": "Checked", "type": "datetime"},
	{"name": "Submission", "type": "select", "options": []string{submitted, inDoubt}, "description": "Clear it to submit again."},
}

func findProspects(ctx context.Context, call *action.Call, in prospectInput) (prospected, error) {
	c, err := in.gather(ctx, call)
	if err != nil {
		return prospected{}, err
	}
	pages, err := c.check(ctx, call)
	if err != nil {
		return prospected{}, err
	}
	if len(pages) == 0 {
		return prospected{}, fault.New(fault.NotFound, "no page of another site was found, so there is nothing to list")
	}
	seen := Backlinks{Pages: pages}
	seen.tally()
	out := prospected{Table: in.Table, Checked: seen.Checked, Linking: seen.Linking, Unreachable: seen.Unreachable, Open: []string{}}
	if out.Table == "" {
		if out.Table, err = newProspectTable(ctx, call, in.Parent, siteOf(c.target)); err != nil {
			return out, err
		}
	}
	var rows []object
	for _, page := range pages {
		if rows = append(rows, rowOf(page, c.foundBy[page.Source])); page.Status == unlinked {
			out.Open = append(out.Open, page.Source)
		}
	}
	written, err := take[struct{ Inserted int }](ctx, call, only("table.upsert"), object{"table": out.Table, "rows": rows})
	out.Added = written.Inserted
	return out, err
}

func (in prospectInput) gather(ctx context.Context, call *action.Call) (*candidates, error) {
	given := in.Candidates
	if in.checksAgain() {
		rows, err := readProspects(ctx, call, in.Table)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			given = append(given, row.Page)
		}
	}
	c, err := candidatesFor(in.URL, given)
	if err != nil {
		return nil, err
	}
	c.agreed = in.checksAgain()
	for _, query := range in.Queries {
		if err := c.search(ctx, call, query); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func newProspectTable(ctx context.Context, call *action.Call, parent, site string) (string, error) {
	parent, err := placeFor(ctx, call, parent)
	if err != nil {
		return "", err
	}
	table, err := take[struct{ ID string }](ctx, call, only("table.create"), object{
		"parent": parent, "name": fmt.Sprintf("Backlink prospects for %.150s", site), "columns": prospectColumns, "key": []string{"Page"},
	})
	return table.ID, err
}

// rowOf leaves out what was not seen this time, which so keeps its earlier value.
func rowOf(r Referrer, foundBy string) object {
	row := object{"Page": r.Source, "Domain": r.domain(), "Link": r.Status, "Checked": r.CheckedAt, "Problem": r.Reason}
	if r.Status != unreachable {
		row["Title"], row["Followed"], row["Mentions us"] = r.Title, r.followed(), r.Mentions
	}
	if r.Contact != "" {
		row["Contact"] = r.Contact
	}
	if foundBy != "" {
		row["Found by"] = foundBy
	}
	return row
}

func readProspects(ctx context.Context, call *action.Call, table string) (rows []prospect, err error) {
	query := object{"table": table, "columns": []string{"Page", "Link", "Submission"}, "limit": maxProspects}
	found, err := take[action.List[struct{ Values prospect }]](ctx, call, only("table.query"), query)
	if found.Next != "" {
		return nil, fault.New(fault.TooLarge, "the table has more than %d prospects: split it", maxProspects)
	}
	for _, item := range found.Items {
		rows = append(rows, item.Values)
	}
	return rows, err
}
