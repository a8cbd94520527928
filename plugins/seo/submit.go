package seo

import (
	"context"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type submission struct {
	Connection string `json:"connection" minLength:"1" maxLength:"200" doc:"The name of a directory, or of an outreach service."`
	Path       string `json:"path,omitempty" maxLength:"500" doc:"Where to post it, under the connection's address."`
	URL        string `json:"url" minLength:"1" maxLength:"2048" doc:"Your page, which should be linked to."`
	Anchor     string `json:"anchor" maxLength:"200" pattern:"\\S" doc:"The words of the link."`
	Message    string `json:"message,omitempty" maxLength:"5000" doc:"A description, or a note to the editor."`
	Page       string `json:"page,omitempty" maxLength:"2048" doc:"The prospect: the page where the link should appear."`
	Table      string `json:"table,omitempty" maxLength:"200" doc:"The prospect table that lists that page. It records the submission, and stops a second one."`
}

func (in submission) needs() []action.Need { return action.NeedsIfSet(in.Table, access.Editor) }

type receipt struct {
	placed
	Note string `json:"note"`
}

func (p plugin) vetSubmission(ctx context.Context, call *action.Call, in submission) ([]action.Ask, error) {
	if _, err := webAddress(in.URL); err != nil {
		return nil, err
	}
	if in.Table != "" && in.Page == "" {
		return nil, invalid("page is needed with a table")
	}
	return nil, p.canPost(ctx, call, in.Connection, in.Path)
}

func submit(ctx context.Context, call *action.Call, in submission) (receipt, error) {
	if in.Table != "" {
		if err := in.claim(ctx, call); err != nil {
			return receipt{}, err
		}
	}
	// The row gets one word of ours, and nothing of what the connection answered.
	known := call.Sources()
	sent, failure := post(ctx, call, in.Connection, in.Path, object{"url": in.URL, "anchor": in.Anchor, "message": in.Message, "page": in.Page})
	out := receipt{sent, "It was accepted. Only seo.backlink.verify can tell whether the link has appeared."}
	var state any
	switch {
	case in.Table == "":
		return out, failure
	case failure == nil:
		state = submitted
	case fault.Is(failure, fault.OutcomeUnknown), fault.Is(failure, fault.Cancelled), !fault.IsAny(failure):
		return out, failure
	}
	_, err := take[action.None](ctx, call, action.Step{Key: "record", Action: "table.upsert", From: &known},
		object{"table": in.Table, "rows": []object{{"Page": in.Page, "Submission": state}}})
	switch {
	case err != nil && !fault.IsAny(err):
		return out, err
	case err != nil:
		out.Note += " The table could not be told: " + err.Error()
	}
	return out, failure
}

// claim marks the row as unknown before anything is sent. That stays true if no
// answer comes, and of two submissions at once only one can make the change.
func (in submission) claim(ctx context.Context, call *action.Call) error {
	found, err := take[action.List[struct {
		ID       string
		Values   prospect
		Versions map[string]int64
	}]](ctx, call, only("table.query"), object{
		"table": in.Table, "columns": []string{"Submission"}, "filter": []object{{"column": "Page", "op": "eq", "value": in.Page}},
	})
	if err != nil {
		return err
	}
	if len(found.Items) == 0 {
		return fault.New(fault.NotFound, "the table does not list %.200q: add it with seo.backlink.prospect", in.Page)
	}
	row := found.Items[0]
	if row.Values.Submission != "" {
		return fault.New(fault.Conflict, "the submission for %.200s is already marked %q: clear that cell to send it again", in.Page, row.Values.Submission)
	}
	_, err = take[action.None](ctx, call, only("table.update"),
		object{"table": in.Table, "row": row.ID, "values": object{"Submission": inDoubt}, "versions": row.Versions})
	return err
}
