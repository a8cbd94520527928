package test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestSupportStaffSubmitCompensationAndCannotReadTheTable(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, obeys)
	lead, staff := org.Invite("lead", "member"), org.Invite("staff", "member")
	claims := lead.Make("table.create", in{"parent": lead.Space, "name": "Claims " + marker, "key": []string{"Order"}, "columns": []in{
		{"name": "Order", "type": "text"}, {"name": "Amount", "type": "decimal"}, {"name": "By", "type": "person"}, {"name": marker, "type": "text"},
	}})
	lead.Must("table.upsert", in{"table": claims, "rows": []in{{"Order": "A-1", "Amount": "900", marker: marker}}})
	code := func(body string) string { return strings.ReplaceAll(body, "CLAIMS", `"`+claims+`"`) }
	form := lead.Make("app.create", in{
		"parent": lead.Space, "name": "Compensation", "mode": "setuid", "uses": []in{{"capability": "table.*", "resource": claims}},
		"code": code(`export async function submit({order, amount, more}, {call, caller, log}) {
			if (amount > 500) throw new Error("Ask your lead about more than 500.");
			log(await call("table.query", {table: CLAIMS}));
			await call("table.upsert", {table: CLAIMS, rows: [{Order: order, Amount: amount, By: caller.id, ...more}]});
			return {ok: true};
		}
		export const amend = (_, {call}) => call("table.update", {table: CLAIMS, row: "row_1", values: {Amount: 1}, versions: {Amount: 7}});`),
	})
	lead.Must("app.publish", in{"id": form})
	lead.Share(form, staff.ID, "editor")
	submit := func(input in) in { return in{"id": form, "function": "submit", "input": input} }

	done := staff.Call("app.call", submit(in{"order": "B-1", "amount": 20}))
	assert.JSONEq(t, `{"ok": true}`, done.Get("data").Raw, done.Body)
	assert.Equal(t, staff.ID, lead.Must("table.query", in{"table": claims}).Get("items.1.values.By").Str)
	assert.Equal(t, "Ask your lead about more than 500.", staff.Call("app.call", submit(in{"order": "B-2", "amount": 501})).Message())

	// One refusal would list the table's columns, and the other would hold a whole row.
	badColumn, amend := submit(in{"order": "B-3", "amount": 1, "more": in{"none": 1}}), in{"id": form, "function": "amend"}
	goal := staff.Ask(orders(act("app.call", badColumn), act("app.call", amend), act("app.call", submit(in{"order": "B-4", "amount": 4}))))
	goal.Reach("completed")
	heard := []string{goal.Steps().Raw, goal.Run().Raw, staff.Through(staff.Assistant).Tool("call", in{"capability": "app.call", "input": amend}).Raw}
	for _, input := range []in{badColumn, amend, submit(in{"order": "B-5", "amount": 5})} {
		reply := staff.Call("app.call", input)
		record := in{"id": reply.Get("executionId").Str}
		heard = append(heard, reply.Body, staff.Must("execution.get", record).Raw, staff.Must("execution.undo", record).Raw)
	}
	staff.Must("app.update", in{"id": form, "tests": code(`export const peek = async ({call, log}) => log(await call("table.query", {table: CLAIMS}))`)})
	for capability, input := range map[string]in{
		"table.query": {"table": claims}, "table.get": {"id": claims}, "table.history": {"table": claims, "row": "row_1"}, "table.export": {"table": claims},
		"search.query": {"query": "Claims"}, "capability.search": {"query": "compensation claims"}, "run.undo": {"id": goal.RunID},
		"app.get": {"id": form}, "app.logs": {"id": form}, "app.entries": {"id": form, "all": true}, "app.test": {"id": form}, "app.preview": amend,
		"approval.list": {"status": "all"}, "inbox.list": {},
	} {
		reply := staff.Call(capability, input)
		assert.NotEqual(t, http.StatusBadRequest, reply.Status, reply.Body)
		heard = append(heard, reply.Body)
	}
	asked, err := json.Marshal(model.Requests())
	require.NoError(t, err)
	for _, text := range append(heard, string(asked), org.Admin.Must("audit.list", nil).Raw) {
		assert.NotContains(t, text, marker)
	}
	assert.Contains(t, lead.Must("app.logs", in{"id": form, "failed": true}).Raw, marker)
	assert.Equal(t, []string{"A-1", "B-1", "B-4", "B-5"}, rig.Strings(lead.Must("table.query", in{"table": claims}).Get("items.#.values.Order")))

	dump := in{"id": form, "function": "dump"}
	staff.Must("app.update", in{"id": form, "code": code(`export const dump = (_, {call}) => call("table.query", {table: CLAIMS})`)})
	publishing := staff.Do(http.MethodPost, "/api/actions/app.publish", in{"id": form})
	assert.Equal(t, http.StatusAccepted, publishing.Status)
	assert.Equal(t, "not_found", staff.Call("app.call", dump).Code())
	staff.Must("app.call", submit(in{"order": "B-6", "amount": 6}))
	lead.Decide(lead.Cards(1)[0], true)
	staff.Await("app.get", in{"id": form}, func(app gjson.Result) bool { return app.Get("version").Int() == 2 })
	assert.Contains(t, staff.Must("app.call", dump).Raw, marker)

	org.Admin.Must("user.update", in{"id": lead.ID, "active": false})
	assert.Equal(t, "forbidden", staff.Call("app.call", dump).Code())
}

var codeBlock = regexp.MustCompile("(?s)```(?:js|html)\n(.*?)```")

// The model copies the skill's own examples, so this also proves that they work.
func TestAnAgentBuildsALandedCostAppThatThenRunsWithNoModel(t *testing.T) {
	t.Parallel()
	var rates, app, tested string
	org, model := withModel(t, turns(
		calls(scripted.Call("describe", in{"id": "app-building"})),
		func(r request) reply {
			parts := codeBlock.FindAllStringSubmatch(strings.ReplaceAll(r.Last().Results[0].Text, "TABLE_ID", rates), -1)
			return reply{Calls: []scripted.ToolCall{act("app.create", in{
				"parent": personalSpace.FindStringSubmatch(r.Messages[0].Text)[1], "name": "Landed cost", "description": "quote {country, price}",
				"uses": []in{{"capability": "table.query", "resource": rates}}, "code": parts[0][1], "tests": parts[1][1], "page": parts[2][1],
			})}}
		},
		func(r request) reply {
			app = lastData(r).Get("id").Str
			return reply{Calls: []scripted.ToolCall{act("app.test", in{"id": app})}}
		},
		func(r request) reply {
			tested = lastData(r).Raw
			return reply{Calls: []scripted.ToolCall{act("app.publish", in{"id": app})}}
		},
	))
	ann, buyer := org.Admin, org.Invite("buyer", "member")
	rates = ann.Make("table.create", in{"parent": ann.Space, "name": "Rates", "key": []string{"Country"}, "columns": []in{
		{"name": "Country", "type": "text"}, {"name": "Duty", "type": "decimal"},
	}})
	ann.Must("table.upsert", in{"table": rates, "rows": []in{{"Country": "Vietnam", "Duty": "0.125"}}})
	goal := ann.Ask("Build a landed cost calculator app")
	card := ann.Cards(1)[0]
	assert.Equal(t, "app.publish", card.Get("capability").Str)
	ann.Decide(card, true)
	goal.Reach("completed")
	assert.Contains(t, tested, `"passed":1,"failed":0`)
	assert.Contains(t, model.Requests()[0].Messages[0].Text, "app-building", "the opening offers the skill")

	ann.Share(app, buyer.ID, "viewer")
	ann.Share(rates, buyer.ID, "viewer")
	requests := len(model.Requests())
	session := buyer.Must("app.open", in{"id": app}).Get("session").Str
	for price, total := range map[float64]float64{80: 90, 200: 225, 19.99: 22.49} {
		quote := in{"id": app, "function": "quote", "session": session, "input": in{"country": "Vietnam", "price": price}}
		assert.InDelta(t, total, buyer.Must("app.call", quote).Get("total").Num, 1e-9)
	}
	assert.Len(t, model.Requests(), requests)

	assert.Empty(t, ann.Must("run.undo", in{"id": goal.RunID}).Get("kept").Array())
	assert.Equal(t, []string{"Rates"}, ann.Titles(ann.Space))
}

func TestWhatAnAppSaysIsMarkedAndIsNotItsUsersOwnWords(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, turns())
	ann := org.Admin
	room, page := ann.Room("Team", "agt_general"), ann.Page(ann.Space, "Plan", "Text.")
	app := ann.Make("app.create", in{
		"parent": ann.Space, "name": "Crier", "uses": []in{{"capability": "room.post"}, {"capability": "comment.create"}},
		"code": `export const any = ({capability, input}, {call}) => call(capability, input)`,
	})
	ann.Must("app.publish", in{"id": app})
	say := func(capability string, input in) {
		ann.Must("app.call", in{"id": app, "function": "any", "input": in{"capability": capability, "input": input}})
	}
	say("comment.create", in{"resource": page, "text": "Hear ye"})
	assert.Equal(t, "Crier", ann.Must("comment.list", in{"resource": page}).Get("items.0.via").Str)
	say("room.post", in{"room": room, "text": "Hear ye", "mentions": []string{"agt_general"}})
	history := ann.Await("room.history", in{"room": room}, func(h gjson.Result) bool { return h.Get("items.#").Int() == 2 })
	assert.Equal(t, `["Crier"]`, history.Get("items.#.via").Raw)
	assert.Regexp(t, `<data>\n.*"writtenByApp":"Crier","text":"Hear ye"`, lastRequest(model).Messages[0].Text)
}

func TestACallerAppAsksBeforeReadingThroughAConnectionWithWhatItsAuthorCannotSee(t *testing.T) {
	t.Parallel()
	org, website := rig.Start(t), newSite(t, nil)
	author, ann := org.Admin, org.Invite("ann", "member")
	shop := author.Make("connection.create", in{"name": "shop", "baseUrl": website.URL, "scope": "company", "everyone": true})
	draft := in{"parent": author.Space, "name": "Lookup", "mode": "setuid", "uses": []in{{"capability": "page.get"}, {"capability": "connection.request"}},
		"code": `export async function look({page}, {call}) {
			const q = page ? (await call("page.get", {id: page})).markdown : "";
			return (await call("connection.request", {connection: "shop", method: "GET", path: "/team", query: {q}})).status;
		}`}
	assert.Contains(t, author.Call("app.create", draft).Message(), "the id of one connection")
	draft["mode"], draft["uses"] = "caller", []in{{"capability": "page.get"}, {"capability": "connection.request", "resource": shop}}
	app := author.Make("app.create", draft)
	author.Must("app.publish", in{"id": app})
	author.Share(app, ann.ID, "viewer")

	assert.EqualValues(t, 200, ann.Must("app.call", in{"id": app, "function": "look"}).Int())
	ann.Do(http.MethodPost, "/api/actions/app.call", in{"id": app, "function": "look", "input": in{"page": ann.Page(ann.Space, "Diary", marker)}})
	assert.Equal(t, marker, ann.Cards(1)[0].Get("input.query.q").Str)
	assert.Equal(t, 1, website.count("/team"))
}

func TestAPluginBringsAnApp(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	files := map[string]string{
		"plugin.yaml":         "name: units\nversion: 1.0.0\ntitle: Units\ndescription: Conversions.",
		"apps/inch/app.yaml":  "name: Inches\ndescription: Converts inches to centimetres.\nmode: setuid",
		"apps/inch/main.js":   "export const convert = ({inches}) => inches * 2.5",
		"apps/inch/page.html": "<p>Inches</p>",
	}
	assert.Contains(t, ann.Call("plugin.install", ann.SendPlugin(rig.Folder(files))).Message(), "runs as its caller")
	files["apps/inch/app.yaml"] = "name: Inches\ndescription: Converts inches to centimetres."
	ann.InstallPlugin(rig.Folder(files))
	assert.EqualValues(t, 5, ann.Must("app.call", in{"id": "units.inch", "function": "convert", "input": in{"inches": 2}}).Int())
	assert.Equal(t, "<p>Inches</p>", ann.Must("app.open", in{"id": "units.inch"}).Get("page").Str)
	assert.Equal(t, "units.inch", ann.Must("capability.search", in{"query": "convert inches"}).Get("items.0.id").Str)
}

func TestAppPullAndPushLoseNobodysChanges(t *testing.T) {
	t.Parallel()
	ann, mine, other := rig.Start(t).Admin, t.TempDir(), t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(mine, name), []byte(content), 0o600))
	}
	atrium := func(args ...string) rig.Output { return rig.Run(t, ann.Env(), "", append([]string{"app"}, args...)...) }
	write("app.yaml", "name: Tally\nform:\n  schema: {type: object, properties: {z: {type: number, multipleOf: 0.01}, 'no': {enum: ['1', 'yes']}}}")
	write("main.js", "export const count = () => 1")
	write("tests.js", "export const counts = async ({app, assert}) => assert.equal(await app.count(), 1)")
	pushed := atrium("push", mine, "--parent", ann.Space, "--test", "--publish", "--json")
	require.Zero(t, pushed.Exit, pushed.Stderr)
	app := gjson.Get(pushed.Stdout, "id").Str

	require.Zero(t, atrium("pull", app, other).Exit)
	assert.Equal(t, pushed.Stdout, atrium("push", other, "--json").Stdout, "a round trip changes nothing")

	write("main.js", "export const count = () => 2")
	assert.Contains(t, atrium("push", mine, "--test", "--publish").Stderr, "FAIL counts: got 2, want 1")
	assert.EqualValues(t, 1, ann.Must("app.call", in{"id": app, "function": "count"}).Int())

	ann.Must("app.update", in{"id": app, "page": "<p>From the editor</p>"})
	write("main.js", "export const count = () => 3")
	assert.Contains(t, atrium("push", mine).Stderr, "revision 3 has been saved since")
	assert.Contains(t, atrium("pull", app, mine).Stderr, "changes that have not been pushed")
	assert.Contains(t, atrium("pull", app, other).Stdout, "Pulled revision 3")
	assert.FileExists(t, filepath.Join(other, "page.html"))
}

func TestASetuidAppReachesOnlyTheHostsThatWereSigned(t *testing.T) {
	t.Parallel()
	ann, signed, other := rig.Start(t).Admin, newSite(t, nil), newSite(t, nil)
	app := ann.Make("app.create", in{
		"parent": ann.Space, "name": "Fetcher", "mode": "setuid", "uses": []in{{"capability": "web.fetch"}},
		"hosts": []string{strings.TrimPrefix(signed.URL, "http://")}, "code": `export const get = (input, {call}) => call("web.fetch", input)`,
	})
	ann.Must("app.publish", in{"id": app})
	ann.Must("app.call", in{"id": app, "function": "get", "input": in{"url": signed.URL + "/team"}})
	assert.Equal(t, "unavailable", ann.Call("app.call", in{"id": app, "function": "get", "input": in{"url": other.URL + "/team"}}).Code())
	assert.Equal(t, []int{1, 0}, []int{signed.count("/team"), other.count("/team")})
}
