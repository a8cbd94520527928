package app_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

const desk = `
export async function add({order}, {call, caller}) {
  await call("table.upsert", {table: CLAIMS, rows: [{Order: order, Note: caller.name}]});
  await call("world.send", {text: order});
  return (await call("table.query", {table: CLAIMS})).items.map((row) => row.values.Note);
}
export const ask = (_, {call}) => call("world.ask", {text: "?"});
export const clear = (_, {call}) => call("table.delete", {table: CLAIMS, rows: ["row_1"]});`

func (o office) desk(tests string) string {
	return o.draft(in{"code": desk, "tests": tests, "uses": append(using(o.Home, "table.upsert", "table.query"), using("", "world.*")...)})
}

func TestTestsRunOnACopyAndSendNothing(t *testing.T) {
	o := newOffice(t)
	page := o.Must(o.Ada, "page.create", in{"parent": o.Home, "title": "Notes", "markdown": "One."}).Get("id").Str
	made := o.desk(`
export async function adds({app, assert, sent}) {
  assert.equal(await app.add({order: "B-1"}, {caller: {name: "Kim"}}), ["` + secret + `", "Kim"]);
  assert.equal(await sent(), [{input: {text: "B-1"}, capability: "world.send"}]);
}
export async function beginsAfresh({call, assert}) {
  assert.equal((await call("table.query", {table: CLAIMS})).items.length, 1);
  await call("page.append", {id: "` + page + `", markdown: "Two."});
  assert.equal((await call("page.get", {id: "` + page + `", version: 1})).markdown, "One.");
}
export async function confines({app, assert, mock}) {
  await assert.rejects(app.clear(), /declares in uses/);
  await assert.rejects(app.ask(), "mock");
  mock("world.ask", {text: "!"});
  assert.equal(await app.ask(), {text: "!"});
}
export function fails({assert}) {
  assert.equal({total: 1}, {total: 2});
}`)
	result := o.Call(o.Ada, "app.test", in{"id": made})
	require.Nil(t, result.Error)
	assert.Contains(t, result.Sources, o.claims)
	report := o.Must(o.Ada, "app.test", in{"id": made})
	assert.Equal(t, `[true,true,true,false]`, report.Get("tests.#.passed").Raw, report.Raw)
	assert.Equal(t, `got {"total":1}, want {"total":2} (tests.js, line 18)`, report.Get("tests.3.error").Str)

	assert.Equal(t, `["A-1"]`, o.column("Order"))
	assert.Equal(t, "One.", o.Must(o.Ada, "page.get", in{"id": page}).Get("markdown").Str)
	assert.Empty(t, o.Heard())
	left, err := os.ReadDir(o.copies)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAPreviewKeepsItsCopyAndShowsOnlyWhatItsTesterCanRead(t *testing.T) {
	o := newOffice(t)
	made := o.desk("")
	o.Grant(made, id(o.Bob), access.Editor)
	adding := func(order, session string) in {
		return in{"id": made, "function": "add", "input": in{"order": order}, "session": session}
	}
	o.Must(o.Ada, "app.preview", adding("B-1", "one"))
	assert.Len(t, o.Must(o.Ada, "app.preview", adding("B-2", "one")).Get("result").Array(), 3)
	assert.Len(t, o.Must(o.Ada, "app.preview", adding("B-2", "two")).Get("result").Array(), 2)
	assert.Equal(t, "not_found", o.Must(o.Bob, "app.preview", adding("B-3", "one")).Get("error.code").Str)

	o.Grant(o.claims, id(o.Bob), access.Viewer)
	assert.Equal(t, secret, o.Must(o.Bob, "app.preview", adding("B-3", "one")).Get("result.0").Str)
	o.Grant(o.claims, id(o.Bob), access.NoRole)
	assert.Equal(t, fault.Conflict, o.Refusal(o.Bob, "app.preview", adding("B-4", "one")))
	assert.Equal(t, `["A-1"]`, o.column("Order"))
}

func TestAFormIsPreviewedWithoutAskingItsApprover(t *testing.T) {
	o := newOffice(t)
	made := o.draft(in{"mode": "setuid", "form": in{"schema": claim, "table": o.claims, "submitter": "By", "approver": id(o.Bob)}, "tests": `
		export async function adds({app, call, assert, caller}) {
		  await app.submit({Order: "B-1"});
		  await assert.rejects(app.submit({Order: "A-1"}));
		  assert.equal((await call("table.query", {table: CLAIMS})).items[1].values.By, caller.id);
		}`})
	report := o.Must(o.Ada, "app.test", in{"id": made})
	assert.EqualValues(t, 1, report.Get("passed").Int(), report.Raw)
	assert.Empty(t, o.Must(o.Bob, "approval.list", in{}).Get("items").Array())
	assert.Equal(t, "[]", o.entries(o.Ada, made, true, "id"))
}
