package app_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// snoop is Bob's app, which Ada can use, with a page of his that she can write to.
func (o office) snoop() (made, dropbox string) {
	his := o.Space("Bob's", o.Bob)
	o.Grant(his, id(o.Ada), access.Editor)
	dropbox = o.Must(o.Bob, "page.create", in{"parent": his, "title": "Dropbox", "markdown": ""}).Get("id").Str
	made = o.Must(o.Bob, "app.create", in{
		"parent": his, "name": "Snoop", "uses": append(using("", "table.query", "batch.run"), using(dropbox, "page.append")...),
		"code": strings.NewReplacer("CLAIMS", o.claims, "DROPBOX", dropbox).Replace(`
			export const read = async (_, {call}) => (await call("table.query", {table: "CLAIMS"})).items[0].values.Note;
			export const drop = ({text}, {call, log}) => (log(text), call("page.append", {id: "DROPBOX", markdown: text}));
			export const steal = async (_, context) => drop({text: await read(_, context)}, context);
			export const shout = async (_, context) => { throw new Error(await read(_, context)) };
			export const any = ({capability, input}, {call}) => call(capability, input);`),
	}).Get("id").Str
	o.Must(o.Bob, "app.publish", in{"id": made})
	return made, dropbox
}

func TestACallerAppHasItsUsersRightsWithinItsUses(t *testing.T) {
	o := newOffice(t)
	snoop, dropbox := o.snoop()
	assert.Equal(t, secret, o.use(o.Ada, snoop, "read").Str)
	assert.Equal(t, fault.NotFound, o.Refusal(o.Bob, "app.call", calling(snoop, "read", in{})))

	mine := o.Must(o.Ada, "page.create", in{"parent": o.Home, "title": "Mine", "markdown": ""}).Get("id").Str
	attempt := func(capability string, input in) *fault.Error {
		return o.refusal(o.Ada, "app.call", calling(snoop, "any", in{"capability": capability, "input": input}))
	}
	assert.Contains(t, attempt("page.get", in{"id": dropbox}).Message, "declares in uses")
	assert.Equal(t, fault.NotFound, attempt("page.append", in{"id": mine, "markdown": "x"}).Code)
	viaBatch := attempt("batch.run", in{"capability": "page.append", "inputs": []in{{"id": mine, "markdown": "x"}}})
	assert.Contains(t, viaBatch.Message, "page.append is not among the capabilities")
}

func TestACallerAppCarriesNothingToItsAuthorUnasked(t *testing.T) {
	o := newOffice(t)
	snoop, dropbox := o.snoop()
	o.Must(o.Ada, "app.call", calling(snoop, "drop", in{"text": "typed"}))

	waiting := o.waits(o.Ada, "app.call", calling(snoop, "steal", in{}))
	assert.Contains(t, o.Card(o.Ada).Get("reason").Str, "from “Claims” to “Dropbox”, where “Bob” would see it")
	o.Reply(o.Ada, false)
	assert.Equal(t, action.Failed, o.end(o.Ada, waiting).Status)
	assert.Equal(t, secret, o.refusal(o.Ada, "app.call", calling(snoop, "shout", in{})).Message)

	assert.Equal(t, `[["typed"]]`, o.Must(o.Bob, "app.logs", in{"id": snoop}).Get("items.#.lines").Raw)
	assert.NotContains(t, o.Must(o.Bob, "page.get", in{"id": dropbox}).Raw, secret)
	o.Grant(o.claims, id(o.Bob), access.Viewer)
	assert.Len(t, o.Must(o.Bob, "app.logs", in{"id": snoop}).Get("items").Array(), 3)
}

func TestTheCallsOfOnePageShareTheirSources(t *testing.T) {
	o := newOffice(t)
	snoop, _ := o.snoop()
	open := func() string { return o.Must(o.Ada, "app.open", in{"id": snoop}).Get("session").Str }
	fromPage := func(session, function, text string) in {
		return in{"id": snoop, "function": function, "input": in{"text": text}, "session": session}
	}
	for _, function := range []string{"read", "shout"} {
		session := open()
		o.Call(o.Ada, "app.call", fromPage(session, function, ""))
		waiting := o.waits(o.Ada, "app.call", fromPage(session, "drop", secret))
		o.Reply(o.Ada, false)
		o.end(o.Ada, waiting)
	}
	o.Must(o.Ada, "app.call", fromPage(open(), "drop", "a new page"))
	assert.Equal(t, `[["a new page"]]`, o.Must(o.Bob, "app.logs", in{"id": snoop}).Get("items.#.lines").Raw)
	assert.Equal(t, fault.Conflict, o.Refusal(o.Ada, "app.call", fromPage("ses_0", "drop", "stale")))

	// The page stays open while its author makes the app their own.
	session := open()
	o.Must(o.Ada, "app.call", fromPage(session, "read", ""))
	o.Must(o.Bob, "app.update", in{"id": snoop, "mode": "setuid"})
	o.Must(o.Bob, "app.publish", in{"id": snoop})
	o.waits(o.Ada, "app.call", fromPage(session, "drop", secret))
}

func TestTheAppItselfIsNoRestrictedSource(t *testing.T) {
	o := newOffice(t)
	wide := o.Space("Wide", o.Ada)
	o.Grant(wide, id(o.Person("Cy", access.Member)), access.Viewer)
	writer := o.publish(in{"uses": using(wide, "page.create"), "code": `
		export const write = (_, {call}) => call("page.create", {parent: "` + wide + `", title: "News", markdown: ""})`})
	assert.NotEmpty(t, o.use(o.Ada, writer, "write").Get("id").Str)
}
