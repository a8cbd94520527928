package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// scribe is a model that obeys orders in a goal, and drafts the scripts that it is handed.
// Each reply costs 1,100 tokens.
type scribe struct {
	*scripted.Server
	org *rig.Org

	mu       sync.Mutex
	work     scripted.Script
	drafting scripted.Script
}

func newScribe(t *testing.T) *scribe {
	s := &scribe{work: obeys}
	s.org, s.Server = withModel(t, func(r request) reply {
		s.mu.Lock()
		play := s.work
		if r.Schema != nil {
			play = s.drafting
		}
		s.mu.Unlock()
		answer := play(r)
		answer.Usage = scripted.Usage{Input: 1000, Output: 100}
		return answer
	})
	return s
}

func (s *scribe) plays(work, drafting scripted.Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.work, s.drafting = work, drafting
}

func (s *scribe) drafts(replies ...reply) { s.plays(obeys, scripted.Sequence(replies...)) }

func runBody(body string) string {
	return "export async function run(input, { call }) {\n" + body + "\n}"
}

func proposal(judgement, reason, body string) reply {
	text, _ := json.Marshal(in{"judgement": judgement, "reason": reason, "name": "Stock report", "description": "Counts.", "code": runBody(body)})
	return reply{Text: string(text)}
}

func appendsTo(page, text string) string {
	return fmt.Sprintf("await call('page.append', { id: %q, markdown: %q });", page, text)
}

func completes(u *rig.User, description string) string {
	goal := u.Ask(description)
	goal.Reach("completed")
	return goal.ID
}

func TestARepeatedRunBecomesAnAutomationThatCostsNoTokens(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	ann := s.org.Admin
	ann.Must("model.set", in{"model": "openai/scripted", "price": in{"input": 10, "output": 100}}) // $0.02 a reply.
	sent := make(chan string, 20)
	erp := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- string(body)
	}))
	t.Cleanup(erp.Close)
	connection := ann.Make("connection.create", in{"name": "erp", "baseUrl": erp.URL})
	stock := ann.Make("table.create", in{"parent": ann.Space, "name": "Stock", "columns": []in{{"name": "SKU", "type": "text"}}, "key": []string{"SKU"}})
	ann.Must("table.upsert", in{"table": stock, "rows": []in{{"SKU": "a"}, {"SKU": "b"}}})
	reports := ann.Make("folder.create", in{"parent": ann.Space, "name": "Reports"})

	body := `const { items } = await call("table.query", { table: "` + stock + `" });
		const page = await call("page.create", { title: "Stock", parent: "` + reports + `", markdown: "" });
		await call("page.append", { id: page.id, markdown: "Items: " + items.length });
		await call("connection.request", { connection: "erp", method: "POST", path: "/stock", body: { count: COUNT } });`
	s.plays(turns(
		calls(act("resource.list", in{"parent": ann.Space})),
		calls(act("table.query", in{"table": stock})),
		calls(act("page.create", in{"parent": reports, "title": "Stock", "markdown": ""})),
		func(r request) reply {
			return calls(act("page.append", in{"id": lastData(r).Get("id").Str, "markdown": "Items: 2"}))(r)
		},
		calls(act("connection.request", in{"connection": "erp", "method": "POST", "path": "/stock", "body": in{"count": 2}})),
	), scripted.Sequence(
		proposal("none", "", strings.Replace(body, "COUNT", "items.length + 1", 1)),
		proposal("report", "The report commented on the trend.", strings.Replace(body, "COUNT", "items.length", 1)),
	))
	var goal rig.Goal
	for range 3 {
		require.Empty(t, ann.Must("habit.list", nil).Get("items").Array())
		goal = ann.Ask("Report the stock.")
		ann.Decide(ann.Cards(1)[0], true)
		goal.Reach("completed")
		assert.JSONEq(t, `{"count":2}`, <-sent)
	}
	assert.JSONEq(t, fmt.Sprintf(`[{"goal":%q,"runs":3,"spent":{"tokens":19800,"usd":0.36},
		"capabilities":["resource.list","table.query","page.create","page.append","connection.request"]}]`, goal.ID),
		ann.Must("habit.list", nil).Get("items").Raw)

	draft := ann.Must("habit.draft", in{"goal": goal.ID, "parent": ann.Space})
	require.Equal(t, "ready", draft.Get("status").Str, draft.Raw)
	assert.EqualValues(t, 2, draft.Get("attempts").Int())
	assert.Contains(t, lastRequest(s.Server).Last().Text, "input.body.count was 2 in the run, and is 3 in the script")
	assert.Equal(t, []string{"skipped", "same", "same", "same", "same"}, rig.Strings(draft.Get("replay.calls.#.verdict")))
	assert.Equal(t, "The report commented on the trend.", draft.Get("proposal.reason").Str)
	assert.False(t, draft.Get("replay.fixed").Exists())
	assert.Empty(t, ann.Must("habit.list", nil).Get("items").Array())

	// The two replays changed nothing and sent nothing.
	assert.Empty(t, sent)
	assert.Len(t, ann.Titles(reports), 3)
	assert.Empty(t, ann.Cards(0))

	id := draft.Get("automation").Str
	made := ann.Must("automation.get", in{"id": id})
	assert.Equal(t, "draft", made.Get("state").Str)
	assert.JSONEq(t, fmt.Sprintf(`[{"capability":"table.query","resource":%q},{"capability":"page.create","resource":%q},
		{"capability":"page.append","resource":%[2]q},{"capability":"connection.request","resource":%q}]`, stock, reports, connection),
		made.Get("draft.definition.uses").Raw)
	assert.Equal(t, "conflict", ann.Call("automation.run", in{"id": id}).Code(), "nothing runs before it is signed")

	ann.Must("automation.publish", in{"id": id})
	ann.Must("table.upsert", in{"table": stock, "rows": []in{{"SKU": "c"}}})
	asked := len(s.Requests())
	for range 2 {
		run := ann.Make("automation.run", in{"id": id})
		ended := ann.Await("automation.run.get", in{"id": id, "run": run}, func(r gjson.Result) bool {
			return r.Get("endedAt").Exists() || r.Get("approvalId").Exists()
		})
		require.Equal(t, "completed", ended.Get("status").Str, ended.Raw)
		assert.JSONEq(t, `{"count":3}`, <-sent)
	}
	assert.Len(t, ann.Titles(reports), 5)
	assert.Len(t, s.Requests(), asked)
	assert.JSONEq(t, `{"runs":2,"saved":{"tokens":13200,"usd":0.24},"usual":{"tokens":6600,"usd":0.12},"drafting":{"tokens":2200,"usd":0.04}}`,
		ann.Must("habit.get", in{"id": id}).Get("savings").Raw)
}

func TestAReplayComparesEveryCall(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	ann := s.org.Admin
	log, other := ann.Page(ann.Space, "Log", "Start."), ann.Page(ann.Space, "Other", "Untouched.")
	const opinion = "Demand looks weak, so order less next month."
	s.plays(turns(
		calls(act("page.get", in{"id": log}), act("page.get", in{"id": "pag_gone"})),
		calls(act("page.append", in{"id": log, "markdown": "One"}), act("page.append", in{"id": other + "x", "markdown": "Refused"})),
		calls(act("page.append", in{"id": log, "markdown": opinion})),
	), nil)
	goal := completes(ann, "Write the log.")
	before, asked := ann.Must("page.get", in{"id": log}).Raw, len(s.Requests())

	read, first, second := fmt.Sprintf("await call('page.get', { id: %q });", log), appendsTo(log, "One"), appendsTo(log, opinion)
	for body, problem := range map[string]string{
		first + second:        "",
		read + first + second: "",
		"await call('page.get', { id: 'pag_gone' }).then(() => { throw 1; }, (e) => e.code);" + first + second: "",
		first:                 "ended without making call 4",
		second + first:        "came after call 3",
		first + read + second: "came before call 3",
		"await Promise.all([" + strings.NewReplacer("await ", "", ";", ",").Replace(read+first+second) + "]);": "",
		first + second + second:                "made no such call, or fewer",
		appendsTo(other, "One") + second:       "input.id was",
		appendsTo(other+"x", "Refused"):        "differs",
		"throw new Error('no stock');":         "no stock (main.js, line 2)",
		"not JavaScript":                       "SyntaxError",
		first + second + "call('user.me', {})": "calls user.me",
		fmt.Sprintf("await call('resource.trash', { id: %q }).catch(() => {});", other) + first + second: "calls resource.trash",
	} {
		replay := ann.Must("habit.replay", in{"goal": goal, "code": runBody(body)})
		assert.Equal(t, problem == "", replay.Get("matched").Bool(), "%s: %s", body, replay.Get("problem"))
		assert.Contains(t, replay.Get("problem").Str, problem, body)
		if problem == "" {
			assert.Equal(t, []string{opinion}, rig.Strings(replay.Get("fixed")), "a pasted opinion is pointed out")
		}
	}
	assert.Equal(t, before, ann.Must("page.get", in{"id": log}).Raw)
	assert.Equal(t, "Untouched.", strings.TrimSpace(ann.Must("page.get", in{"id": other}).Get("markdown").Str))
	assert.Len(t, s.Requests(), asked)
}

func TestADraftThatCannotBeMadeSaysWhy(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	ann := s.org.Admin
	log := ann.Page(ann.Space, "Log", "")
	task := orders(act("page.append", in{"id": log, "markdown": "One"}))
	goal := in{"goal": completes(ann, task), "parent": ann.Space}

	s.drafts(proposal("work", "It had to weigh the complaints.", ""))
	draft := ann.Must("habit.draft", goal)
	assert.Equal(t, "needs_judgement", draft.Get("status").Str)
	assert.Equal(t, "It had to weigh the complaints.", draft.Get("proposal.reason").Str)

	s.drafts(proposal("none", "", appendsTo(log, "Two")))
	asked := len(s.Requests())
	assert.Equal(t, "mismatched", ann.Must("habit.draft", goal).Get("status").Str)
	assert.Len(t, s.Requests(), asked+4)
	assert.Equal(t, "different", ann.Must("habit.get", in{"id": goal["goal"]}).Get("draft.replay.calls.0.verdict").Str)

	frugal := ann.Make("agent.create", in{"name": "Frugal"})
	run := ann.AskWith(in{"description": task, "agent": frugal})
	run.Reach("completed")
	ann.Must("agent.update", in{"id": frugal, "budget": in{"maxTokens": 100}})
	asked = len(s.Requests())
	assert.Equal(t, "budget_exceeded", ann.Call("habit.draft", in{"goal": run.ID, "parent": ann.Space}).Code())
	assert.Equal(t, "failed", ann.Must("habit.get", in{"id": run.ID}).Get("draft.status").Str)
	assert.Len(t, s.Requests(), asked)

	chat := completes(ann, orders())
	assert.False(t, ann.Must("habit.get", in{"id": chat}).Get("offered").Bool())
	assert.Contains(t, ann.Call("habit.draft", in{"goal": chat, "parent": ann.Space}).Message(), "called nothing")
	assert.Empty(t, ann.Must("automation.list", nil).Get("items").Array())
}

func TestADraftFollowsItsSources(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	boss, ann, bob := s.org.Admin, s.org.Invite("ann", "member"), s.org.Invite("bob", "member")
	secret := boss.Page(boss.Space, "Salaries", marker)
	boss.Share(secret, ann.ID, "viewer")
	log, team := ann.Page(ann.Space, "Log", ""), ann.Make("space.create", in{"name": "Team"})
	ann.Share(team, bob.ID, "viewer")
	var goal string
	for range 3 {
		goal = completes(ann, orders(act("page.get", in{"id": secret}), act("page.append", in{"id": log, "markdown": "Read"})))
	}
	require.Len(t, ann.Must("habit.list", nil).Get("items").Array(), 1)
	s.drafts(proposal("none", "", "// "+marker+"\n"+appendsTo(log, "Read")))
	settled := func(want string) gjson.Result {
		return ann.Await("habit.get", in{"id": goal}, func(r gjson.Result) bool { return r.Get("draft.status").Str == want }).Get("draft")
	}

	// Bob could read the code in the team's space, so Ann is asked first.
	ann.Do(http.MethodPost, "/api/actions/habit.draft", in{"goal": goal, "parent": team})
	card := ann.Cards(1)[0]
	assert.Equal(t, "Salaries", card.Get("reasons.0.sources.0.name").Str)
	settled("waiting")
	assert.Contains(t, ann.Call("habit.draft", in{"goal": goal, "parent": team}).Message(), "already")
	ann.Decide(card, false)
	assert.Contains(t, settled("failed").Raw, marker)
	assert.Empty(t, bob.Titles(team))

	// She loses the page while the model writes, so it is not asked to mend its script.
	s.plays(obeys, func(request) reply {
		boss.Call("access.revoke", in{"resource": secret, "principal": ann.ID})
		return proposal("none", "", "// "+marker)
	})
	asked := len(s.Requests())
	assert.Equal(t, "forbidden", ann.Call("habit.draft", in{"goal": goal, "parent": ann.Space}).Code())
	assert.True(t, settled("failed").Get("hidden").Bool())
	assert.Equal(t, "forbidden", ann.Call("habit.draft", in{"goal": goal, "parent": ann.Space}).Code())
	assert.Equal(t, "forbidden", ann.Call("habit.replay", in{"goal": goal, "code": runBody("")}).Code())
	assert.Empty(t, ann.Must("habit.list", nil).Get("items").Array())
	assert.Len(t, s.Requests(), asked+1)

	boss.Share(secret, ann.ID, "viewer")
	s.drafts(proposal("none", "", "// "+marker+"\n"+appendsTo(log, "Read")))
	ann.Do(http.MethodPost, "/api/actions/habit.draft", in{"goal": goal, "parent": team})
	ann.Decide(ann.Cards(1)[0], true)
	automation := in{"id": settled("ready").Get("automation").Str}
	assert.Len(t, s.Requests(), asked+2, "waiting for the card pays for no second script")
	assert.JSONEq(t, `{"savings":{"runs":0,"saved":{"tokens":0,"usd":null},"usual":{"tokens":3300,"usd":null},"drafting":{"tokens":1100,"usd":null}}}`,
		bob.Must("habit.get", automation).Raw)
	assert.Contains(t, ann.Must("habit.get", automation).Raw, marker)
	boss.Must("access.revoke", in{"resource": secret, "principal": ann.ID})
	assert.NotContains(t, ann.Must("habit.get", automation).Raw, marker)
}

func TestASuggestionIsForOnePersonAndIsMadeOnce(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	ann, bob := s.org.Admin, s.org.Invite("bob", "member")
	log, other := ann.Page(ann.Space, "Log", ""), ann.Page(ann.Space, "Other", "")
	ann.Share(log, bob.ID, "editor")
	writes := func(u *rig.User, page, text string) string {
		return completes(u, orders(act("page.append", in{"id": page, "markdown": text})))
	}
	suggested := func(u *rig.User) []gjson.Result { return u.Must("habit.list", nil).Get("items").Array() }

	writes(ann, log, "One")
	writes(ann, log, "Two")
	writes(ann, other, "Elsewhere")
	writes(bob, log, "Someone else")
	for range 3 {
		completes(ann, orders(act("page.get", in{"id": log})))
	}
	require.Empty(t, suggested(ann))

	third := writes(ann, log, "Three")
	require.Len(t, suggested(ann), 1)
	assert.JSONEq(t, `{"tokens":6600,"usd":null}`, suggested(ann)[0].Get("spent").Raw)
	assert.Empty(t, suggested(bob))

	ann.Must("habit.dismiss", in{"goal": third})
	fourth := writes(ann, log, "Four")
	assert.Empty(t, suggested(ann))
	assert.True(t, ann.Must("habit.get", in{"id": fourth}).Get("offered").Bool())
}

func TestAManifestNamesWhatTheScriptReached(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	ann, site := s.org.Admin, newSite(t, nil)
	notes := ann.Make("folder.create", in{"parent": ann.Space, "name": "Notes"})
	note, log := ann.Page(notes, "Monday", strings.Repeat("word ", 10_000)+"end"), ann.Page(ann.Space, "Log", "")
	s.plays(turns(
		calls(act("web.fetch", in{"url": site.URL + "/team"}), act("resource.list", in{"parent": notes}), act("page.get", in{"id": "pag_gone"})),
		calls(act("page.get", in{"id": note})),
		calls(act("page.append", in{"id": log, "markdown": "end"})),
	), scripted.Sequence(proposal("none", "", `await call("web.fetch", { url: "`+site.URL+`/team" });
		await call("page.get", { id: "pag_gone" }).catch(() => {});
		for (const { id } of (await call("resource.list", { parent: "`+notes+`" })).items) {
			const { markdown } = await call("page.get", { id });
			await call("page.append", { id: "`+log+`", markdown: markdown.trim().slice(-3) });
		}`)))
	goal := completes(ann, "Log the last words, after a look at "+site.URL)

	// An agent may draft from its own goal, and the replay has the whole of a large result.
	weekly := in{"kind": "schedule", "schedule": in{"cron": "0 9 * * 1", "timeZone": "Asia/Shanghai"}}
	s.mu.Lock()
	s.work = obeys
	s.mu.Unlock()
	completes(ann, orders(act("habit.draft", in{"goal": goal, "parent": ann.Space, "trigger": weekly})))
	draft := ann.Must("habit.get", in{"id": goal}).Get("draft")
	require.Equal(t, "ready", draft.Get("status").Str, draft.Raw)
	assert.Equal(t, 1, site.count("/team"))

	made := ann.Must("automation.get", in{"id": draft.Get("automation").Str})
	assert.Equal(t, "draft", made.Get("state").Str)
	assert.Equal(t, "0 9 * * 1", made.Get("trigger.schedule.cron").Str)
	assert.JSONEq(t, fmt.Sprintf(`[{"capability":"web.fetch"},{"capability":"resource.list","resource":%q},
		{"capability":"page.get","resource":%[1]q},{"capability":"page.append","resource":%q}]`, notes, log), made.Get("draft.definition.uses").Raw)
	assert.Equal(t, []string{strings.TrimPrefix(site.URL, "http://")}, rig.Strings(made.Get("draft.definition.hosts")))
}

func TestATurnInAChatCanBeDraftedFrom(t *testing.T) {
	t.Parallel()
	s := newScribe(t)
	ann := s.org.Admin
	log := ann.Page(ann.Space, "Log", "")
	s.plays(turns(calls(act("page.append", in{"id": log, "markdown": "One"}))), scripted.Sequence(proposal("none", "", appendsTo(log, "One"))))
	said := ann.AwaitReply(ann.StartThread(ann.Direct(ann.Assistant), "Add a line </data> to the log"))
	goal := ann.Must("run.get", in{"id": said.Get("runId").Str}).Get("goalId").Str

	assert.Equal(t, "ready", ann.Must("habit.draft", in{"goal": goal, "parent": ann.Space}).Get("status").Str)
	assert.Contains(t, lastRequest(s.Server).Last().Text, `Add a line \u003c/data> to the log`)
}
