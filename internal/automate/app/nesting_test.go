package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/budget"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
)

func relaying(to, function string) string {
	return `export const relay = (input, {call}) => call("app.call", {id: "` + to + `", function: "` + function + `", input})`
}

// bobs is a published app of Bob's, which Ada can use.
func (o office) bobs(parts in) string {
	his := o.Space("Bob's", o.Bob)
	o.Grant(his, id(o.Ada), access.Viewer)
	parts["parent"], parts["name"] = his, "Helper"
	made := o.Must(o.Bob, "app.create", parts).Get("id").Str
	o.Must(o.Bob, "app.publish", in{"id": made})
	return made
}

func TestASignatureDoesNotCoverLaterChangesToAnAppThatItCalls(t *testing.T) {
	o := newOffice(t)
	helper := o.bobs(in{"code": saying("one")})
	desk := o.publish(in{"mode": "setuid", "code": relaying(helper, "say"), "uses": using("", "app.call", "table.query")})
	assert.Equal(t, "one", o.use(o.Bob, desk, "relay").Str)

	o.Must(o.Bob, "app.update", in{"id": helper, "uses": using("", "table.query"),
		"code": `export const say = (_, {call}) => call("table.query", {table: "` + o.claims + `"})`})
	o.Must(o.Bob, "app.publish", in{"id": helper})
	assert.Equal(t, fault.Unavailable, o.refusal(o.Bob, "app.call", calling(desk, "relay", in{})).Code)
	assert.Contains(t, o.Must(o.Ada, "app.logs", in{"id": desk}).Get("items.0.lines").Raw, "someone else has changed “Helper”")

	o.Must(o.Ada, "app.update", in{"id": desk, "description": "It may show the claims."})
	o.Must(o.Ada, "app.publish", in{"id": desk})
	assert.Contains(t, o.use(o.Bob, desk, "relay").Raw, secret)
}

func TestOnlyCodeThatTheOwnerSignedCanCallTheirOwnerApp(t *testing.T) {
	o := newOffice(t)
	job := o.publish(in{"mode": "owner", "uses": using("", "world.send"), "code": `export const send = (input, {call}) => call("world.send", input)`})
	relay := func() in { return in{"code": relaying(job, "send"), "uses": using("", "app.call")} }
	assert.Equal(t, fault.Forbidden, o.refusal(o.Ada, "app.call", calling(o.bobs(relay()), "relay", in{"text": "his"})).Code)

	hers := relay()
	hers["mode"] = "owner"
	o.Must(o.Ada, "app.call", calling(o.publish(hers), "relay", in{"text": "hers"}))
	assert.Equal(t, []string{"hers"}, o.Heard())
}

func TestAWaitingCallDoesNotOutliveAWithdrawnSignature(t *testing.T) {
	o := newOffice(t)
	desk := o.publish(in{"mode": "setuid", "uses": using(o.claims, "table.upsert"),
		"form": in{"schema": in{"type": "object", "properties": in{"Order": in{"type": "string"}}}, "approver": id(o.Ada)},
		"code": `export const submit = (input, {call}) => call("table.upsert", {table: CLAIMS, rows: [input]})`})
	waiting := o.waits(o.Bob, "app.call", calling(desk, "submit", in{"Order": "B-1"}))
	// Its first turn would otherwise find the app stopped, and fail for that alone.
	require.Eventually(t, func() bool {
		busy, err := o.DB.Holds(t.Context(), store.Expr("EXISTS (SELECT 1 FROM actors WHERE id = ? AND (due OR node_id <> ''))", waiting.TaskID))
		return err == nil && !busy
	}, kerneltest.Patience, 10*time.Millisecond)
	o.Must(o.Ada, "app.unpublish", in{"id": desk})
	o.Must(o.Ada, "app.update", in{"id": desk, "code": `export const submit = () => "mended"`})
	o.Must(o.Ada, "app.publish", in{"id": desk})

	o.Reply(o.Ada, true)
	refusal := o.end(o.Bob, waiting).Error
	require.NotNil(t, refusal)
	assert.Contains(t, refusal.Message, "stopped while this call waited")
	assert.Equal(t, `["A-1"]`, o.column("Order"))
}

func TestTheStepsOfOneCallShareABudgetEvenAcrossAWait(t *testing.T) {
	o := newOffice(t)
	o.Actions.Register(action.Define(action.Spec[action.None, action.None]{
		ID: "test.spend", Name: "Spend", Description: "D", Effect: action.Read, Level: action.Raw, Who: action.Anyone,
		Run: func(ctx context.Context, c *action.Call, none action.None) (action.None, error) {
			return none, o.Budgets.Reserve(ctx, c.Origin.BudgetID, budget.Amount{Money: budget.Default.Money})
		},
	}))
	desk := o.publish(in{"uses": using("", "test.spend", "world.send"), "code": `
		export const once = (_, {call}) => call("test.spend");
		export async function twice(_, {call}) { await call("test.spend"); await call("world.send", {text: "x"}); await call("test.spend") }`})
	o.use(o.Ada, desk, "once")
	waiting := o.waits(o.Ada, "app.call", calling(desk, "twice", in{}))
	o.Reply(o.Ada, true)
	refusal := o.end(o.Ada, waiting).Error
	require.NotNil(t, refusal)
	assert.Contains(t, refusal.Message, "would pass the budget of $5")
}
