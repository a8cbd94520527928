package plugins

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

func TestRunawayScriptsAreStoppedWhileTheServerAnswers(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	started, stopped := make(chan struct{}), make(chan struct{})
	connect(t, org, "shop", func(http.ResponseWriter, *http.Request, string) { close(started) })
	org.Admin.InstallPlugin(shop(
		"connections: [{name: shop}]\nactions:\n"+scripted("loops", "read", "connection.request")+scripted("allocates", "read")+scripted("recurses", "read")+scripted("adds", "read"), `
export async function loops(_, {call}) { await call("connection.request", {connection: "shop", method: "GET", path: "/"}); for (;;) {} }
export function allocates() { for (const all = []; ; ) all.push(new ArrayBuffer(1e7)) }
export function recurses() { return recurses() + 1 }
export const adds = ({a, b}) => a + b`))

	var looped rig.Reply
	go func() {
		defer close(stopped)
		looped = org.Admin.Call("shop.loops", nil)
	}()
	<-started
	org.Admin.Page(org.Admin.Space, "Still here", "")
	assert.Equal(t, "3", org.Admin.Must("shop.adds", in{"a": 1, "b": 2}).Raw)
	select {
	case <-stopped:
		require.Fail(t, "those answers should have come while the loop ran")
	default:
	}
	assert.Equal(t, "the script needed more than its 128 MB of memory and was stopped (scripts/main.js, line 3)", org.Admin.Call("shop.allocates", nil).Message())
	assert.Equal(t, "the script recursed too deeply and was stopped (scripts/main.js, line 4)", org.Admin.Call("shop.recurses", nil).Message())
	<-stopped
	assert.Contains(t, looped.Message(), "longer than its limit of 5s")
	assert.Equal(t, "3", org.Admin.Must("shop.adds", in{"a": 1, "b": 2}).Raw)
}

func TestAScriptHasOnlyWhatBothItsManifestAndItsCallerHave(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	echo := func(w http.ResponseWriter, r *http.Request, _ string) {
		say(w, http.StatusOK, `{"id":9007199254740993,"sent":"`+r.Header.Get("Authorization")+`"}`)
	}
	connect(t, org, "shop", echo)
	bank := connect(t, org, "bank", echo)
	org.Admin.InstallPlugin(shop(
		"connections: [{name: shop}]\nactions:\n"+scripted("reads", "read", "page.*", "connection.request")+scripted("writes", "write", "*")+
			scripted("spells", "read", "connection.request")+scripted("who", "read"), `
export const reads = ({action, input}, {call}) => call(action, input), writes = reads, who = (_, {caller}) => caller
export const spells = async (_, {call}) => [...(await call("connection.request", {connection: "shop", method: "GET", path: "/"})).body.sent].join(" ")`))
	ann, bob := org.Invite("ann", "member"), org.Invite("bob", "member")
	page := in{"id": ann.Page(ann.Space, "Mine", "")}
	run := func(u *rig.User, script, action string, input in) rig.Reply {
		return u.Call("shop."+script, in{"action": action, "input": input})
	}
	assert.JSONEq(t, `{"id":"`+ann.ID+`","name":"ann","role":"member"}`, ann.Must("shop.who", nil).Raw)
	assert.Equal(t, "Mine", run(ann, "reads", "page.get", page).Get("data.title").Str)
	assert.Equal(t, "not_found", run(bob, "reads", "page.get", page).Code())
	assert.Contains(t, run(ann, "reads", "user.me", in{}).Message(), "declares in uses")
	assert.Contains(t, run(ann, "reads", "page.create", in{"parent": ann.Space, "title": "New", "markdown": ""}).Message(), "may only read")
	assert.Contains(t, run(org.Admin, "writes", "token.create", in{"name": "Mine"}).Message(), "for people only")

	request := func(connection string) rig.Reply {
		return run(ann, "reads", "connection.request", in{"connection": connection, "method": "GET", "path": "/"})
	}
	assert.Equal(t, "9007199254740993", request("shop").Get("data.body.id").Raw)
	spelt := ann.Must("shop.spells", nil).Str
	assert.Contains(t, spelt, "B e a r e r")
	assert.NotContains(t, spelt, "7 f 3 a", "the script never held the secret")
	assert.Contains(t, request("bank").Message(), `declares no connection "bank"`)
	assert.Empty(t, bank.take())

	agent := func(profile in) *rig.User { return ann.Through(ann.Make("agent.create", profile)) }
	assert.Equal(t, http.StatusOK, run(agent(in{"name": "A", "allowedCapabilities": []string{"shop.*"}}), "reads", "page.get", page).Status)
	assert.Contains(t, run(agent(in{"name": "B", "deniedCapabilities": []string{"page.get"}}), "reads", "page.get", page).Message(), "denied")
}

func TestAScriptWaitsForAPersonThroughACrashAndDoesNothingTwice(t *testing.T) {
	t.Parallel()
	server := rig.StartProcess(t)
	up := connect(t, server.Org, "shop", func(w http.ResponseWriter, r *http.Request, _ string) {
		if r.URL.Path == "/lost" {
			panic(http.ErrAbortHandler)
		}
		say(w, http.StatusOK, `{}`)
	})
	server.Admin.InstallPlugin(shop("connections: [{name: shop}]\nactions:\n"+
		scripted("refund", "write", "page.create", "connection.request")+scripted("twice", "external", "connection.request")+scripted("insists", "external", "connection.request"), `
const post = (call, path, body) => call("connection.request", {connection: "shop", method: "POST", path, body})
export async function refund({space}, {call}) {
  const title = Date.now() + " " + Math.random()
  await call("page.create", {parent: space, title, markdown: ""})
  try { await post(call, "/refunds", {title}) } catch (e) { return "refused" }
  return title
}
export async function twice(_, {call}) { await post(call, "/a"); await post(call, "/a") }
export async function insists(_, {call}) { for (;;) try { return await post(call, "/lost") } catch {} }`))
	ann := server.Invite("ann", "member")

	waiting := ann.Do(http.MethodPost, "/api/actions/shop.refund", in{"space": ann.Space})
	require.Equal(t, http.StatusAccepted, waiting.Status, waiting.Body)
	card := ann.Cards(1)[0]
	assert.Empty(t, up.take())
	server.Restart()
	ann.Decide(card, true)
	title := finish(ann, waiting).Get("result").Str
	assert.Equal(t, []string{title}, ann.Titles(ann.Space))
	assert.Equal(t, []string{`POST /refunds {"title":"` + title + `"}`}, up.take())

	waiting = ann.Do(http.MethodPost, "/api/actions/shop.refund", in{"space": ann.Space})
	ann.Decide(ann.Cards(1)[0], false)
	assert.Equal(t, "refused", finish(ann, waiting).Get("result").Str)

	// An external script's one card stands for the outside calls that it declares.
	assistant := ann.Through(ann.Assistant)
	waiting = assistant.Do(http.MethodPost, "/api/actions/shop.twice", nil)
	card = ann.Cards(1)[0]
	assert.Equal(t, "shop.twice", card.Get("capability").Str)
	ann.Decide(card, true)
	assert.Equal(t, "completed", finish(ann, waiting).Get("status").Str)
	assert.Equal(t, []string{"POST /a", "POST /a"}, up.take())

	assert.Equal(t, "outcome_unknown", ann.Call("shop.insists", nil).Code())
	assert.Equal(t, []string{"POST /lost"}, up.take())
}

func TestARepeatedCallFindsTheStepsOfATryThatFailed(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	var tries atomic.Int32
	connect(t, org, "shop", func(w http.ResponseWriter, _ *http.Request, _ string) {
		if tries.Add(1) == 1 {
			say(w, http.StatusServiceUnavailable, "")
		}
	})
	org.Admin.InstallPlugin(shop("connections: [{name: shop}]\nactions:\n"+scripted("note", "write", "page.create", "shop.ping")+
		"- {id: shop.ping, name: N, description: D, http: {connection: shop, method: GET, path: /}}", `
export async function note({space}, {call}) {
  await call("page.create", {parent: space, title: Date.now() + " " + Math.random(), markdown: ""})
  await call("shop.ping")
}`))
	ann := org.Invite("ann", "member")
	assert.Equal(t, "unavailable", ann.Call("shop.note", in{"space": ann.Space}, "Idempotency-Key", "k").Code())
	assert.Equal(t, http.StatusOK, ann.Call("shop.note", in{"space": ann.Space}, "Idempotency-Key", "k").Status)
	assert.Len(t, ann.Titles(ann.Space), 1)
}

func TestAnActionMapsToAnMCPTool(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	org.Admin.InstallPlugin(shop(`actions:
- id: shop.ticket.create
  name: N
  description: D
  input: {properties: {order: {type: integer}}}
  mcp: {server: desk, tool: new_ticket, input: {subject: "Order ${input.order}", order: "${input.order}"}, result: {said: "${response.text}"}}
- {id: shop.ticket.peek, name: N, description: D, effect: read, mcp: {server: desk, tool: new_ticket}}`, ""))
	assert.Contains(t, org.Admin.Call("shop.ticket.create", nil).Message(), "an MCP server named desk")

	var (
		mu  sync.Mutex
		got []string
	)
	desk := mcp.NewServer(&mcp.Implementation{Name: "desk"}, nil)
	desk.AddTool(&mcp.Tool{Name: "new_ticket", Description: "Open a ticket.", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			mu.Lock()
			defer mu.Unlock()
			got = append(got, string(r.Params.Arguments))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "T-1"}}}, nil
		})
	peer := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return desk }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(func() {
		peer.CloseClientConnections()
		peer.Close()
	})
	org.Admin.Must("mcp.connect", in{"name": "desk", "url": peer.URL, "auth": in{"type": "none"}})

	ann := org.Invite("ann", "member")
	waiting := ann.Through(ann.Assistant).Do(http.MethodPost, "/api/actions/shop.ticket.create", `{"order":9007199254740993}`)
	ann.Decide(ann.Cards(1)[0], true)
	assert.JSONEq(t, `{"said":"T-1"}`, finish(ann, waiting).Get("result").Raw)
	assert.Contains(t, ann.Call("shop.ticket.peek", nil).Message(), "may only read", "a manifest cannot make a tool a read")
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, got, 1)
	assert.Contains(t, got[0], `"order":9007199254740993`)
	assert.Contains(t, got[0], `"subject":"Order 9007199254740993"`)
}
