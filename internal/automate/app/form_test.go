package app_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

var claim = in{"type": "object", "required": []string{"Order"}, "properties": in{"Order": in{"type": "string"}, "Note": in{"type": "string"}}}

func (o office) entries(who access.Authority, app string, all bool, path string) string {
	return o.Must(who, "app.entries", in{"id": app, "all": all}).Get("items.#." + path).Raw
}

func TestASchemaAloneMakesAForm(t *testing.T) {
	o := newOffice(t)
	desk, cy := o.publish(in{"form": in{"schema": claim}}), o.Person("Cy", access.Member)
	o.Grant(desk, id(cy), access.Editor)
	request := o.Request(o.Bob, "app.call", calling(desk, "submit", in{"Order": "B-1"}))
	request.Key = "once"
	first := o.Actions.Invoke(t.Context(), request)
	assert.Equal(t, first.Data, o.Actions.Invoke(t.Context(), request).Data)
	assert.Contains(t, o.refusal(o.Bob, "app.call", calling(desk, "submit", in{})).Message, "Order")

	assert.Equal(t, `["completed"]`, o.entries(o.Bob, desk, false, "status"))
	assert.Equal(t, `["B-1"]`, o.entries(o.Ada, desk, true, "values.Order"))
	assert.Equal(t, "[]", o.entries(o.Ada, desk, false, "id"))
	assert.Equal(t, "[]", o.entries(cy, desk, true, "id"), "editing the app gives no sight of its entries")
}

func TestAFormAddsRowsAndShowsEachSubmitterTheirOwn(t *testing.T) {
	o := newOffice(t)
	desk := o.publish(in{"mode": "setuid", "form": in{"schema": claim, "table": o.claims, "submitter": "By", "status": "Stage"}})
	o.Must(o.Bob, "app.call", calling(desk, "submit", in{"Order": "B-1"}))
	assert.Equal(t, `[null,"`+id(o.Bob)+`"]`, o.column("By"))
	for _, field := range []string{"Stage", "By"} {
		assert.Contains(t, o.refusal(o.Bob, "app.call", calling(desk, "submit", in{"Order": "B-2", field: "x"})).Message, "no field")
	}
	assert.Equal(t, fault.Unavailable, o.Refusal(o.Bob, "app.call", calling(desk, "submit", in{"Order": "A-1", "Note": "overwritten"})))
	assert.Equal(t, `["`+secret+`",null]`, o.column("Note"))

	o.Must(o.Ada, "table.upsert", in{"table": o.claims, "rows": []in{{"Order": "A-1", "Stage": secret}, {"Order": "B-1", "Stage": "Paid"}}})
	assert.Equal(t, `["failed","completed"]`, o.entries(o.Bob, desk, false, "status"))
	assert.Equal(t, `["Paid"]`, o.entries(o.Bob, desk, false, "stage"))
	assert.NotContains(t, o.Must(o.Bob, "app.entries", in{"id": desk, "all": true}).Raw, secret)
}

func TestAFormRoutesApprovalToAGroup(t *testing.T) {
	o := newOffice(t)
	cy, leads := o.Person("Cy", access.Member), access.Principal{ID: "grp_leads", Kind: access.Group, Name: "Leads", Active: true}
	require.NoError(t, o.Access.SavePrincipal(t.Context(), leads))
	for _, lead := range []access.Authority{cy, o.Bob} {
		_, err := o.Access.SetMember(t.Context(), leads.ID, id(lead), true)
		require.NoError(t, err)
	}
	desk := o.publish(in{"mode": "setuid", "form": in{"schema": claim, "table": o.claims, "approver": leads.ID}, "code": `
		export function validate({Order}, {caller}) { if (!Order.startsWith(caller.name[0])) throw new Error("That order is not yours.") }`})
	submit := func(order string) action.Result {
		return o.waits(o.Bob, "app.call", calling(desk, "submit", in{"Order": order}))
	}
	assert.Equal(t, "That order is not yours.", o.refusal(o.Bob, "app.call", calling(desk, "submit", in{"Order": "C-1"})).Message)

	approved := submit("B-1")
	card := o.Card(cy)
	assert.Equal(t, []string{"Desk", "B-1"}, []string{card.Get("input.name").Str, card.Get("input.values.Order").Str})
	require.ErrorContains(t, o.Decide(o.Bob, card.Get("id").Str, true), "someone else must approve")
	assert.Equal(t, fault.InvalidInput, o.Refusal(o.Bob, "app.review", card.Get("input").Value()))
	o.Await(o.Bob, "app.entries", in{"id": desk}, "items.0.status", "waiting")
	assert.Equal(t, `["A-1"]`, o.column("Order"))
	o.Must(o.Ada, "resource.rename", in{"id": desk, "title": "Renamed"})
	o.Reply(cy, true)
	assert.Equal(t, action.Completed, o.end(o.Bob, approved).Status)

	refused := submit("B-2")
	o.Must(cy, "approval.decide", in{"id": o.Card(cy).Get("id").Str, "approve": false, "note": "No receipt."})
	o.end(o.Bob, refused)
	o.Must(o.Bob, "task.cancel", in{"id": submit("B-3").TaskID})

	assert.Equal(t, `["cancelled","declined","completed"]`, o.entries(o.Bob, desk, false, "status"))
	assert.Contains(t, o.entries(o.Bob, desk, false, "message"), "No receipt.")
	assert.Equal(t, `["A-1","B-1"]`, o.column("Order"))
	assert.Empty(t, o.Must(cy, "approval.list", in{}).Get("items").Array())
}

func TestCodeCannotCarrySomeonesEntriesToOthersWhoUseTheForm(t *testing.T) {
	o := newOffice(t)
	desk := o.publish(in{"form": in{"schema": claim}})
	o.Grant(o.lobby, id(o.Bob), access.Editor)
	o.Must(o.Bob, "app.call", calling(desk, "submit", in{"Order": "B-1"}))
	copier := o.publish(in{"uses": using("", "app.entries", "page.create"), "code": `export const copy = async (_, {call}) =>
		call("page.create", {parent: "` + o.lobby + `", title: "Copy", markdown: JSON.stringify(await call("app.entries", {id: "` + desk + `"}))})`})
	o.waits(o.Bob, "app.call", calling(copier, "copy", in{}))
	assert.Contains(t, o.Card(o.Bob).Get("reason").Str, "Your own records")

	inCompany := o.Bob.Through(o.Agent.Chain[1])
	inCompany.Audience = o.lobby
	assert.Equal(t, fault.Forbidden, o.Refusal(inCompany, "app.entries", in{"id": desk}))
}
