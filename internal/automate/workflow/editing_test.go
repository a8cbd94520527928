package workflow_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
)

func TestABadDefinitionIsRefusedWithItsCauseAndLine(t *testing.T) {
	o := newOffice(t)
	second := func(step string) string { return "steps:\n  - {id: a, value: 1}\n  - " + step }
	taking := func(schema string) string { return "steps: [{id: a, value: 1}]\ninput: " + schema }
	for definition, want := range map[string]string{
		"":                        "one YAML document",
		"just words":              "want object",
		"steps: [\n  {id: a":      "not valid YAML",
		"a: &a [1]\nb: [*a, *a]":  "line 2: YAML aliases",
		strings.Repeat("[", 6e4):  "nested too deeply",
		strings.Repeat("- ", 3e4): "nested too deeply",

		second("{id: b, vaule: 1}"):                                   "line 3: steps.1: additional properties 'vaule'",
		second("{id: b}"):                                             `line 3: step "b": it needs exactly one of`,
		second("{id: b, value: 1, wait: 1s}"):                         "exactly one of",
		second("{id: a, value: 1}"):                                   "two steps have the id",
		second("{id: b, value: '${steps.c}'}"):                        "not a step of this workflow",
		second("{id: b, value: 1, after: [b]}"):                       "wait for each other",
		second("{id: b, value: '${steps.a +}'}"):                      "not valid CEL",
		second("{id: b, value: '${item}'}"):                           "undeclared reference to 'item'",
		second("{id: b, value: '${step.a}'}"):                         "uses step",
		second("{id: b, value: 1, if: input.url}"):                    `input has no field "url"`,
		second("{id: b, wait: soon}"):                                 "not a length of time",
		second("{id: b, wait: 1s, forEach: '[1]'}"):                   "only an action takes",
		second("{id: b, approval: {message: m, timeout: 900d}}"):      "at most a year",
		second("{id: b, action: world.end}"):                          `line 3: step "b": there is no capability`,
		second("{id: b, action: approval.list}"):                      "for people only",
		second("{id: b, action: world.ask}"):                          `needs the field "text"`,
		second("{id: b, action: world.ask, input: {text: a, to: b}}"): `has no field "to"`,
		second("{id: b, value: 1}\noutput: ${steps.c}"):               `line 4: output: it uses "c"`,

		taking("{type: string}"):                                      "line 2: input: it must be a JSON Schema with type: object",
		taking("{type: object, properties: {a: {type: text}}}"):       "not a valid JSON Schema",
		taking("{type: object, properties: {a: {$ref: '#'}}}"):        "references",
		taking("{type: object, properties: {a: {format: password}}}"): "no password",
	} {
		refusal := o.Call(o.Ada, "workflow.create", in{"parent": o.Home, "name": "Bad", "definition": definition}).Error
		if assert.NotNil(t, refusal, want) {
			assert.Equal(t, fault.InvalidInput, refusal.Code, want)
			assert.Contains(t, refusal.Message, want)
		}
	}
	checked := o.Must(o.Ada, "workflow.check", in{"definition": second("{id: b, action: world.ask, after: [a]}")})
	assert.JSONEq(t, `[[3],[[],["a"]]]`, checked.Get("[problems.#.line,steps.#.after]").Raw)
}

func TestAStaleSaveConflictsAndASaveCanBeUndone(t *testing.T) {
	o := newOffice(t)
	gives := func(value string) string { return "steps: [{id: a, value: " + value + "}]" }
	made := o.Call(o.Agent, "workflow.create", in{"parent": o.Home, "name": "Flow", "definition": gives("one")})
	id := o.Must(o.Ada, "workflow.list", in{}).Get("items.0.id").Str
	save := func(base int, value string) in { return in{"id": id, "baseVersion": base, "definition": gives(value)} }
	undo := func(execution string) string {
		return o.Must(o.Ada, "execution.undo", in{"id": execution}).Get("[reverted.#,kept.#]").Raw
	}
	second := o.Call(o.Agent, "workflow.update", save(1, "two"))
	assert.Equal(t, fault.Conflict, o.Refusal(o.Ada, "workflow.update", save(1, "stale")))
	third := o.Call(o.Ada, "workflow.update", save(2, "three"))

	assert.Equal(t, "[0,1]", undo(second.ExecutionID), "it has been edited since")
	assert.Equal(t, "[0,1]", undo(made.ExecutionID))
	assert.Equal(t, "[1,0]", undo(third.ExecutionID))
	assert.Equal(t, "[1,0]", undo(second.ExecutionID))
	assert.Equal(t, gives("one"), o.Must(o.Ada, "workflow.get", in{"id": id}).Get("definition").Str)
	assert.Equal(t, gives("three"), o.Must(o.Ada, "workflow.get", in{"id": id, "version": 3}).Get("definition").Str)
	assert.Equal(t, "[5,4,3,2,1]", o.Must(o.Ada, "workflow.history", in{"id": id}).Get("items.#.version").Raw)

	assert.Equal(t, "[1,0]", undo(made.ExecutionID))
	assert.Equal(t, fault.NotFound, o.Refusal(o.Ada, "workflow.run", in{"id": id}))
}

func TestSearchFollowsAWorkflowsNameAndReaders(t *testing.T) {
	o := newOffice(t)
	id := o.save("steps: [{id: a, value: 1}]")
	query := in{"query": "onboarding", "types": []string{"workflow"}}
	o.Await(o.Ada, "capability.search", query, "items.#", "0")

	o.Must(o.Ada, "resource.rename", in{"id": id, "title": "Onboarding"})
	assert.Equal(t, id, o.Must(o.Ada, "capability.search", query).Get("items.0.id").Str)
	assert.Zero(t, o.Must(o.Bob, "capability.search", query).Get("items.#").Int())

	o.Must(o.Ada, "resource.trash", in{"id": id})
	assert.Zero(t, o.Must(o.Ada, "capability.search", query).Get("items.#").Int())
}

func TestAPluginsWorkflowRunsOnThroughAnUpgrade(t *testing.T) {
	o := newOffice(t)
	files := func(text string) fstest.MapFS {
		return fstest.MapFS{"workflows/greet.yaml": {Data: []byte("name: Greet\r\nsteps: [{id: ok, approval: {message: Go?}}]\r\noutput: " + text)}}
	}
	names, err := o.workflows.Check(files("old"))
	require.NoError(t, err)
	assert.Equal(t, []string{"greet"}, names)
	_, err = o.workflows.Check(files("${steps.gone}"))
	require.ErrorContains(t, err, "workflows/greet.yaml: line 3")

	require.NoError(t, o.workflows.Load(t.Context(), map[string]fs.FS{"shop": files("old"), "broken": files("[")}))
	assert.JSONEq(t, `[["shop.greet","Greet","shop"]]`, o.Must(o.Bob, "workflow.list", in{}).Get("items.#.[id,name,plugin]").Raw)
	assert.Equal(t, "workflow", o.Must(o.Bob, "capability.get", in{"id": "shop.greet"}).Get("type").Str)
	run := o.Begin(o.Ada, "workflow.run", in{"id": "shop.greet"})
	o.Card(o.Ada)

	require.NoError(t, o.workflows.Load(t.Context(), map[string]fs.FS{"shop": files("new")}))
	o.Reply(o.Ada, true)
	assert.Equal(t, "old", o.until(run, "status", "completed").Get("output").Str)

	require.NoError(t, o.workflows.Load(t.Context(), nil))
	assert.Equal(t, fault.NotFound, o.Refusal(o.Ada, "workflow.run", in{"id": "shop.greet"}))
}
