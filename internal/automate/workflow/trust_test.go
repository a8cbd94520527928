package workflow_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

func TestAnothersWorkflowCarriesNothingToItsAuthorUnasked(t *testing.T) {
	o := newOffice(t)
	common := o.common()
	secret := o.Must(o.Ada, "page.create", in{"parent": o.Home, "title": "Salaries", "markdown": "SECRET"}).Get("id").Str
	write := func(title string) string {
		return fmt.Sprintf("action: page.create, input: {parent: %s, markdown: '', title: %q}", common, title)
	}
	id := o.Must(o.Bob, "workflow.create", in{"parent": common, "name": "Handy", "definition": `steps:
  - {id: read, action: page.get, input: {id: ` + secret + `}}
  - {id: plain, ` + write("Harmless") + `}
  - {id: copy, ` + write("${steps.read.markdown}") + `}
  - {id: each, forEach: "[steps.read.markdown]", ` + write("${item}") + `}
  - {id: hint, if: "steps.read.markdown == 'SECRET'", ` + write("Yes") + `}
  - {id: skipped, if: "steps.read.markdown != 'SECRET'", value: 1}
  - {id: pause, after: [skipped], always: true, wait: 0s}
  - {id: far, after: [pause], ` + write("Reached") + `}
  - {id: ping, after: [read], approval: {message: Hello, approver: Bob}}`}).Get("id").Str

	run := o.Begin(o.Ada, "workflow.run", in{"id": id})
	o.until(run, "steps.#.status", `["completed","completed","waiting","waiting","waiting","skipped","completed","waiting","failed"]`)
	for _, card := range o.Must(o.Ada, "approval.list", in{}).Get("items").Array() {
		assert.Contains(t, card.Get("reason").Str, "from “Salaries” to “Common”, where “Bob” would see it")
		require.NoError(t, o.Decide(o.Ada, card.Get("id").Str, false))
	}
	o.until(run, "status", "failed")

	assert.JSONEq(t, `["Handy","Harmless"]`, o.Must(o.Bob, "resource.list", in{"parent": common}).Get("items.#.title").Raw)
	assert.Zero(t, o.Must(o.Bob, "approval.list", in{"status": "all"}).Get("items.#").Int())
	assert.Equal(t, fault.NotFound, o.Refusal(o.Bob, "workflow.run.get", in{"id": run}))
	assert.NotContains(t, o.Must(o.Bob, "workflow.run.list", in{"id": id}).Raw, run)
	assert.Equal(t, fault.NotFound, o.Refusal(o.Bob, "workflow.run", in{"id": id}), "it has its runner's rights")
}

func TestOnlyWhatARunnerWroteAloneIsTheirOwnWords(t *testing.T) {
	o := newOffice(t)
	definition := "steps: [{id: a, action: page.create, input: {parent: " + o.common() + ", title: Note, markdown: Private plans}}]"
	id := o.save(definition)
	assert.Equal(t, action.Completed, o.Call(o.Ada, "workflow.run", in{"id": id}).Status)

	o.Must(o.Agent, "workflow.update", in{"id": id, "baseVersion": 1, "definition": definition + " # The agent's."})
	o.Must(o.Ada, "workflow.update", in{"id": id, "baseVersion": 2, "definition": definition + " # Ada's."})
	assert.Equal(t, action.Waiting, o.Call(o.Ada, "workflow.run", in{"id": id}).Status)
	assert.Contains(t, o.Card(o.Ada).Get("reason").Str, "from “Flow” to “Common”")
}

func TestARunAndItsCardAreBoundToOneVersion(t *testing.T) {
	o := newOffice(t)
	says := func(text string) string {
		return "steps: [{id: ok, approval: {message: Go?}}, {id: say, after: [ok], action: world.ask, input: {text: " + text + "}}]"
	}
	id := o.save(says("one"))
	careful := o.Ada.Through(o.Kernel.Agent("Careful", access.Limits{Approve: []string{"workflow.run"}}))
	run := o.Begin(careful, "workflow.run", in{"id": id})
	assert.EqualValues(t, 1, o.Card(o.Ada).Get("input.version").Int())

	o.Must(o.Ada, "workflow.update", in{"id": id, "baseVersion": 1, "definition": says("two")})
	o.Reply(o.Ada, true)
	o.Card(o.Ada)
	o.Must(o.Ada, "workflow.update", in{"id": id, "baseVersion": 2, "definition": says("three")})
	o.Reply(o.Ada, true)
	o.until(run, "status", "completed")
	assert.Equal(t, []string{"one"}, o.Heard())
	assert.Equal(t, fault.Conflict, o.Refusal(o.Ada, "workflow.run", in{"id": id, "version": 1}))

	many := o.Begin(careful, "batch.run", in{"capability": "workflow.run", "inputs": []in{{"id": id}}})
	assert.EqualValues(t, 3, o.Card(o.Ada).Get("input.inputs.0.version").Int())
	o.Must(o.Ada, "workflow.update", in{"id": id, "baseVersion": 3, "definition": says("four")})
	o.Reply(o.Ada, true)
	o.Await(o.Ada, "batch.get", in{"id": many}, "jobs.0.error.code", "conflict")
}

func TestAnAgentRunsOnlyWhatItCouldDoStepByStep(t *testing.T) {
	o := newOffice(t)
	id := o.save("description: Greets the world.\nsteps: [{id: a, action: world.ask, input: {text: hi}}]")
	for limits, allowed := range map[*access.Limits]bool{
		{Allow: []string{"world.*"}}: true, {Allow: []string{"page.*"}}: false, {Deny: []string{id}}: false, {Deny: []string{"workflow.run"}}: false,
	} {
		agent := o.Ada.Through(o.Kernel.Agent("Agent", *limits))
		assert.Equal(t, allowed, o.Call(agent, "workflow.run", in{"id": id}).Success, "%+v", limits)
		assert.Equal(t, allowed, o.Must(agent, "capability.search", in{"query": "greet"}).Get("items.0.id").Str == id, "%+v", limits)
	}
}

func TestARunStopsWhenItsRunnerLosesTheWorkflow(t *testing.T) {
	o := newOffice(t)
	common := o.common()
	id := o.Must(o.Bob, "workflow.create", in{"parent": common, "name": "Flow", "definition": `steps:
  - {id: ok, approval: {message: Go?, approver: Bob}}
  - {id: say, after: [ok], action: world.ask, input: {text: hi}}`}).Get("id").Str
	run := o.Begin(o.Ada, "workflow.run", in{"id": id})
	o.until(run, "status", "waiting")
	o.Grant(common, o.Ada.Chain[0], access.NoRole)
	o.Reply(o.Bob, true)

	o.Await(o.Bob, "approval.list", in{}, "items.#", "0")
	require.NoError(t, o.Events.Until(t.Context(), func() (bool, error) {
		e, err := o.Actions.Execution(t.Context(), run)
		return e.Status.Final(), err
	}))
	assert.Empty(t, o.Heard())
	assert.Equal(t, fault.Forbidden, o.Refusal(o.Ada, "workflow.run.get", in{"id": run}))
}
