package app_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const careless = `
const clash = (call) => call("table.update", {table: CLAIMS, row: "row_1", values: {Note: "x"}, versions: {Note: 9}});
const note = async (call) => (await call("table.query", {table: CLAIMS})).items[0].values.Note;
export const uncaught = (_, {call}) => clash(call);
export const wrapped = (_, {call}) => clash(call).catch((e) => { throw new Error("failed: " + e.message + JSON.stringify(e)) });
export const returned = (_, {call}) => clash(call).catch((e) => ({...e, message: e.message, stack: undefined}));
export const engine = async (_, {call}) => JSON.parse(await note(call));
export const bare = async (_, {call}) => { throw await note(call) };
export const logged = async (_, {call, log}) => log(await note(call));
export const meant = () => { throw Object.assign(new Error("Too much."), {code: "conflict"}) };
export const add = (_, {call, caller}) => call("table.upsert", {table: CLAIMS, rows: [{Order: caller.name, By: caller.id}]}).then(() => "added");`

func (o office) careless() string {
	return o.publish(in{"mode": "setuid", "code": careless, "uses": using(o.claims, "table.update", "table.query", "table.upsert")})
}

func TestASetuidAppTellsItsCallerOnlyWhatItMeansTo(t *testing.T) {
	o := newOffice(t)
	desk := o.careless()
	for _, function := range []string{"uncaught", "wrapped", "engine", "bare"} {
		refusal := o.refusal(o.Bob, "app.call", calling(desk, function, in{}))
		assert.Equal(t, "the app could not do that; its owner can see why in its log", refusal.Message, function)
		assert.Empty(t, refusal.Details)
	}
	assert.JSONEq(t, `{"code": "conflict", "message": "a call was refused, and the app's log says why"}`, o.use(o.Bob, desk, "returned").Raw)
	meant := o.refusal(o.Bob, "app.call", calling(desk, "meant", in{}))
	assert.Equal(t, []any{fault.Conflict, "Too much."}, []any{meant.Code, meant.Message})
	o.use(o.Bob, desk, "logged")

	logs := o.Must(o.Ada, "app.logs", in{"id": desk})
	for _, function := range []string{"uncaught", "returned", "engine", "bare", "logged"} {
		entry := logs.Get(`items.#(function=="` + function + `")`)
		assert.Contains(t, entry.Raw, secret, function)
		assert.Equal(t, "Bob", entry.Get("caller.name").Str)
	}
	assert.Len(t, o.Must(o.Ada, "app.logs", in{"id": desk, "failed": true}).Get("items").Array(), 5)

	o.Grant(desk, id(o.Bob), access.Editor)
	o.Grant(o.claims, id(o.Bob), access.Viewer)
	assert.Empty(t, o.Must(o.Bob, "app.logs", in{"id": desk}).Get("items").Array(), "not even for an editor")
	o.Grant(o.Home, id(o.Ada), access.NoRole)
	assert.Equal(t, `["meant"]`, o.Must(o.Ada, "app.logs", in{"id": desk}).Get("items.#.function").Raw, "the log follows its sources")
}

func TestDelegatedStepsAreNoPartOfTheCallersRun(t *testing.T) {
	o := newOffice(t)
	desk := o.careless()
	request := o.Request(o.Bob.Through(o.Agent.Chain[1]), "app.call", calling(desk, "add", in{}))
	request.RunID = "run_1"
	result := o.Actions.Invoke(t.Context(), request)
	require.Equal(t, `"added"`, string(result.Data), result.Error)
	assert.Equal(t, `[null,"`+id(o.Bob)+`"]`, o.column("By"))
	assert.Equal(t, access.Sources{desk}, result.Sources.Restricted())

	records, err := o.Actions.RunExecutions(t.Context(), "run_1")
	require.NoError(t, err)
	require.Len(t, records, 1)
	steps, err := o.Actions.Steps(t.Context(), &records[0])
	require.NoError(t, err)
	assert.Equal(t, fault.NotFound, o.Refusal(o.Bob, "execution.get", in{"id": steps[0].ID}))

	undone := o.Must(o.Bob, "execution.undo", in{"id": result.ExecutionID})
	assert.Contains(t, undone.Get("kept.0.reason").Str, "owner's rights")
	assert.NotContains(t, undone.Raw, o.claims)
	assert.Equal(t, `["A-1","Bob"]`, o.column("Order"))
	o.Must(o.Ada, "execution.undo", in{"id": steps[0].ID})
	assert.Equal(t, `["A-1"]`, o.column("Order"))
}

func TestViewersCannotReadADelegatedAppsCode(t *testing.T) {
	o := newOffice(t)
	desk, open := o.careless(), o.publish(in{"code": "export const one = () => 1"})
	seen := o.Must(o.Bob, "app.get", in{"id": desk})
	assert.Contains(t, seen.Get("functions").Raw, "meant")
	assert.NotContains(t, seen.Raw, o.claims)
	assert.Contains(t, o.Must(o.Bob, "app.get", in{"id": open}).Get("published.code").Str, "one")
	assert.Equal(t, fault.Forbidden, o.Refusal(o.Bob, "app.open", in{"id": desk, "draft": true}))
	assert.Equal(t, fault.Forbidden, o.Refusal(o.Bob, "app.preview", calling(desk, "logged", in{})))
}

func TestADelegationEndsWithItsOwnersRights(t *testing.T) {
	o := newOffice(t)
	desk := o.careless()
	o.use(o.Bob, desk, "logged")

	o.Grant(o.Home, id(o.Ada), access.Viewer)
	assert.Equal(t, fault.Unavailable, o.Refusal(o.Bob, "app.call", calling(desk, "add", in{})))
	o.Grant(o.Home, id(o.Ada), access.Owner)
	o.use(o.Bob, desk, "add")

	o.deactivate(o.Ada)
	assert.Contains(t, o.refusal(o.Bob, "app.call", calling(desk, "meant", in{})).Message, "owner has been deactivated")
	assert.Contains(t, o.Must(o.Bob, "app.get", in{"id": desk}).Get("lapsed").Str, "deactivated")
}

func TestASignatureApprovesOnlyTheOutsideActionsThatItNames(t *testing.T) {
	o := newOffice(t)
	const code = `export const send = (_, {call}) => call("world.send", {text: "hello"})`
	named := o.publish(in{"mode": "setuid", "code": code, "uses": using("", "world.send")})
	o.use(o.Bob, named, "send")
	assert.Equal(t, []string{"hello"}, o.Heard())

	patterned := o.publish(in{"mode": "setuid", "code": code, "uses": using("", "world.*")})
	waiting := o.waits(o.Bob, "app.call", calling(patterned, "send", in{}))
	assert.Empty(t, o.Must(o.Bob, "approval.list", in{}).Get("items").Array())
	card := o.Card(o.Ada)
	assert.True(t, card.Get("expiresAt").Exists())
	o.Must(o.Ada, "approval.decide", in{"id": card.Get("id").Str, "approve": false, "note": secret})
	ended, _ := json.Marshal(o.end(o.Bob, waiting))
	assert.Contains(t, string(ended), "could not do that")
	assert.NotContains(t, string(ended), secret)
	assert.Len(t, o.Heard(), 1)
}

func TestAnAgentIsAskedOnceBeforeItHandsAnAppWhatOthersCannotRead(t *testing.T) {
	o := newOffice(t)
	desk, helper := o.careless(), o.Bob.Through(o.Agent.Chain[1])
	diary, handbook := o.Space("Diary", o.Bob), o.Space("Handbook", o.Bob)
	o.Grant(handbook, access.Everyone, access.Viewer)
	having := func(source string) action.Result {
		request := o.Request(helper, "app.call", calling(desk, "add", in{}))
		request.Sources = access.Sources{source}
		return o.Actions.Invoke(t.Context(), request)
	}
	assert.Equal(t, action.Completed, having(handbook).Status)

	asked := having(diary)
	card := o.Card(o.Bob)
	assert.Contains(t, card.Get("reason").Str, "from “Diary” to the app “Desk”")
	assert.NotContains(t, card.Raw, "Claims")
	o.Reply(o.Bob, true)
	assert.Equal(t, action.Completed, o.end(helper, asked).Status)
	assert.Equal(t, action.Completed, having(diary).Status)
}

func TestAnOwnerAppIsForItsOwnerAlone(t *testing.T) {
	o := newOffice(t)
	job := o.publish(in{"mode": "owner", "uses": append(using(o.claims, "table.query"), using("", "world.send")...), "code": `
		export const run = async (_, {call}) => call("world.send", {text: (await call("table.query", {table: CLAIMS})).items[0].values.Note})`})
	assert.Equal(t, fault.Forbidden, o.Refusal(o.Bob, "app.call", calling(job, "run", in{})))
	assert.Equal(t, fault.Forbidden, o.Refusal(o.Agent, "app.call", calling(job, "run", in{})))
	assert.Contains(t, o.Call(o.Ada, "app.call", calling(job, "run", in{})).Sources, o.claims, "nothing is released")
	assert.Equal(t, []string{secret}, o.Heard())
}

func TestADeclaredFolderCoversWhatIsInsideIt(t *testing.T) {
	o := newOffice(t)
	o.Grant(o.claims, id(o.Person("Cy", access.Member)), access.Viewer) // Who cannot open the app.
	o.use(o.Bob, o.publish(in{"mode": "setuid", "code": careless, "uses": using(o.Home, "table.upsert")}), "add")
	assert.Equal(t, `["A-1","Bob"]`, o.column("Order"))
}
