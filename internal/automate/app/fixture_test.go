package app_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/automate/app"
	"atrium/internal/automate/batch"
	"atrium/internal/automate/job/jobtest"
	"atrium/internal/capability"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/script"
	"atrium/internal/workspace/table"
)

type in = jobtest.In

const secret = "swordfish"

// office has a table that only Ada can read, with one row that holds the secret,
// and a space of hers that Bob can read.
type office struct {
	*jobtest.Office
	t             *testing.T
	claims, lobby string
	copies        string
}

func newOffice(t *testing.T) office {
	t.Parallel()
	o := office{Office: jobtest.New(t), t: t, copies: t.TempDir()}
	catalog, tables, scripts := capability.New(o.Kernel.Kernel), table.New(o.Tree), script.NewPool()
	apps := app.New(app.Options{Tables: tables, Catalog: catalog, Scripts: scripts, Dir: o.copies})
	t.Cleanup(scripts.Close)
	t.Cleanup(apps.Close)
	o.Actions.Register(slices.Concat(apps.Actions(), tables.Actions(), catalog.Actions(), batch.Actions(o.Kernel.Kernel))...)
	o.claims = o.Must(o.Ada, "table.create", in{"parent": o.Home, "name": "Claims", "key": []string{"Order"}, "columns": []in{
		{"name": "Order", "type": "text"}, {"name": "Note", "type": "text"}, {"name": "By", "type": "person"}, {"name": "Stage", "type": "text"},
	}}).Get("id").Str
	o.Must(o.Ada, "table.upsert", in{"table": o.claims, "rows": []in{{"Order": "A-1", "Note": secret}}})
	o.lobby = o.Space("Lobby", o.Ada)
	o.Grant(o.lobby, id(o.Bob), access.Viewer)
	return o
}

func id(who access.Authority) string { return who.Chain[0] }

func using(resource string, capabilities ...string) (uses []in) {
	for _, capability := range capabilities {
		uses = append(uses, in{"capability": capability, "resource": resource})
	}
	return uses
}

// draft has Ada make an app in the lobby. CLAIMS in its code and tests stands for the table's id.
func (o office) draft(parts in) string {
	o.t.Helper()
	parts["parent"], parts["name"] = o.lobby, "Desk"
	for _, part := range []string{"code", "tests"} {
		if source, has := parts[part].(string); has {
			parts[part] = strings.ReplaceAll(source, "CLAIMS", `"`+o.claims+`"`)
		}
	}
	return o.Must(o.Ada, "app.create", parts).Get("id").Str
}

func (o office) publish(parts in) string {
	o.t.Helper()
	made := o.draft(parts)
	o.Must(o.Ada, "app.publish", in{"id": made})
	return made
}

func calling(app, function string, input any) in {
	return in{"id": app, "function": function, "input": input}
}

func (o office) use(who access.Authority, app, function string) gjson.Result {
	o.t.Helper()
	return o.Must(who, "app.call", calling(app, function, in{}))
}

func (o office) refusal(who access.Authority, capability string, input any) *fault.Error {
	o.t.Helper()
	result := o.Call(who, capability, input)
	require.NotNil(o.t, result.Error, "%s is %s, with %s", capability, result.Status, result.Data)
	return result.Error
}

// waits makes a call that should come to wait for a person.
func (o office) waits(who access.Authority, capability string, input any) action.Result {
	o.t.Helper()
	result := o.Call(who, capability, input)
	require.Equal(o.t, action.Waiting, result.Status, "%v %s", result.Error, result.Data)
	return result
}

func (o office) end(who access.Authority, result action.Result) action.Result {
	return o.Actions.Wait(o.t.Context(), who, result, kerneltest.Patience)
}

// column lists one column of the claims.
func (o office) column(name string) string {
	return o.Must(o.Ada, "table.query", in{"table": o.claims}).Get("items.#.values." + name).Raw
}

func (o office) deactivate(who access.Authority) {
	person, err := o.Access.Principal(o.t.Context(), id(who))
	require.NoError(o.t, err)
	person.Active = false
	require.NoError(o.t, o.Access.SavePrincipal(o.t.Context(), person))
}
