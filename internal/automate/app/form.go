package app

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
	"atrium/internal/kernel/store"
	"atrium/internal/script"
)

// The functions that a form calls, if its code exports them.
const (
	// validateFunction runs before anyone is asked to approve, and refuses by throwing.
	validateFunction = "validate"
	// submitFunction runs after approval, in place of adding the row.
	submitFunction = "submit"
)

// The calls that a form makes by itself. Unlike an upsert, the first never changes a row that is there.
const (
	addRows  = "table.update_many"
	findRows = "table.query"
)

// Form is a page that needs only a schema.
type Form struct {
	Schema    json.RawMessage `json:"schema" doc:"A JSON Schema of type object. Its properties are the fields, and nothing else is accepted."`
	Table     string          `json:"table,omitempty" maxLength:"200" doc:"The id of a table that gets each entry as a new row. Name the fields after its columns."`
	Submitter string          `json:"submitter,omitempty" maxLength:"200" doc:"A person column of that table, to hold who submitted the entry."`
	Status    string          `json:"status,omitempty" maxLength:"200" doc:"A column of that table, whose value a submitter sees beside their own entry."`
	Approver  string          `json:"approver,omitempty" maxLength:"200" doc:"The id of a person or a group who must approve each entry first."`
}

func (f *Form) uses() (uses []script.Use) {
	if f == nil || f.Table == "" {
		return nil
	}
	uses = append(uses, script.Use{Capability: addRows, Resource: f.Table})
	if f.Status != "" {
		uses = append(uses, script.Use{Capability: findRows, Resource: f.Table})
	}
	return uses
}

func (f *Form) fields() []string {
	return slices.Sorted(maps.Keys(gjson.GetBytes(f.Schema, "properties").Map()))
}

// check finds what is wrong with a form by itself.
func (f *Form) check() error {
	const longest = 64 << 10
	if f == nil {
		return nil
	}
	if len(f.Schema) > longest {
		return fault.New(fault.TooLarge, "form.schema: it is larger than the limit of %d bytes", longest)
	}
	if gjson.GetBytes(f.Schema, "type").Str != "object" || len(f.fields()) == 0 {
		return invalid("form.schema: it needs the type object, and at least one property")
	}
	parsed := schema.Parse(f.Schema)
	switch err := parsed.Check(json.RawMessage("{}")); {
	case err != nil && !fault.IsAny(err):
		return invalid("form.schema: %.500s", err.Error())
	case parsed.HasSecrets():
		return invalid("form.schema: entries are stored and shown, so a form cannot ask for a password")
	case f.Table == "" && f.Submitter+f.Status != "":
		return invalid("form: submitter and status are columns, so they need a table")
	}
	return nil
}

// fit checks a form against its approver and, if the author can read it, its table.
func (s *Apps) fit(ctx context.Context, c *action.Call, d Definition) error {
	f := d.Form
	if f.Approver != "" {
		if approver, err := s.Access.Principal(ctx, f.Approver); err != nil {
			return err
		} else if approver.Kind == access.Agent {
			return invalid("form.approver: only people approve, so name a person or a group")
		}
	}
	if f.Table == "" {
		return nil
	}
	if title, err := s.Access.Title(ctx, c.Caller, f.Table); err != nil || title == "" {
		return err
	}
	t, err := s.tables.Open(ctx, f.Table)
	if err != nil {
		return err
	}
	columns := []string{f.Submitter, f.Status}
	if d.Code == "" {
		columns = append(columns, f.fields()...)
	}
	seen := map[int]bool{}
	for _, name := range slices.DeleteFunc(columns, func(name string) bool { return name == "" }) {
		position, err := t.Position(name)
		if err != nil {
			c.Read(f.Table) // The refusal lists its columns.
			return invalid("form: in its table, %w", err)
		}
		if seen[position] {
			return invalid("form: the column %q is named twice, among its fields, submitter and status", name)
		}
		seen[position] = true
	}
	return nil
}

// screen checks an entry before it is stored or anyone is asked.
func (a *app) screen(ctx context.Context, on stage, values json.RawMessage) error {
	const largest = 256 << 10
	if len(values) > largest {
		return ours{fault.New(fault.TooLarge, "an entry may have at most %d bytes", largest)}
	}
	if err := a.answers.Check(values); err != nil {
		return ours{err}
	}
	// Otherwise a submitter could fill any column of the table.
	for name := range gjson.ParseBytes(values).Map() {
		if !slices.Contains(a.Form.fields(), name) {
			return ours{invalid("the form has no field %.200q", name)}
		}
	}
	if !a.exports(validateFunction) {
		return nil
	}
	_, err := on.perform(ctx, validateFunction, values)
	return err
}

// accept does what a form does with an approved entry. It gives what its code
// returned, if it has code for that, and the id of the row, if one is known.
func (a *app) accept(ctx context.Context, on stage, submitter string, values json.RawMessage) (output json.RawMessage, row string, err error) {
	if a.exports(submitFunction) {
		output, err = on.perform(ctx, submitFunction, values)
		return output, fmt.Sprintf("%.200s", store.Text(gjson.GetBytes(output, "row").Str)), err
	}
	if a.Form.Table == "" {
		return nil, "", nil
	}
	var cells map[string]json.RawMessage
	if err := json.Unmarshal(values, &cells); err != nil {
		return nil, "", err
	}
	if a.Form.Submitter != "" {
		cells[a.Form.Submitter] = encode(submitter)
	}
	added, err := on.take(ctx, addRows, map[string]any{"table": a.Form.Table, "add": []any{cells}})
	return nil, gjson.GetBytes(added, "items.0.id").Str, err
}
