package workflow_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/automate/job/jobtest"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestARunBranchesFansOutAndJoins(t *testing.T) {
	o := newOffice(t)
	id := o.save(`
input:
  type: object
  required: [names]
  properties:
    names: {type: array, items: {type: string}}
    greeting: {type: string, default: 你好}
    serial: {type: integer, default: 9007199254740993}
steps:
  - id: join
    always: true
    value: ${steps.?many.orValue(steps.?few.orValue('neither'))}
  - id: greet
    action: world.ask
    forEach: input.names
    input: {text: "${index}. ${input.greeting} ${item}"}
  - {id: few, if: size(steps.greet) < 2, value: few}
  - {id: many, if: "${size(steps.greet) >= 2}", value: many}
  - {id: onlyFew, after: [few], action: world.ask, input: {text: after few}}
output:
  said: ${steps.greet.map(g, g.text)}
  were: ${steps.join}
  serial: ${input.serial}
`)
	done := o.Must(o.Ada, "workflow.run", in{"id": id, "input": in{"names": []string{"Ann", "${input.serial}"}}})
	assert.Equal(t, `{"said":["0. 你好 Ann","1. 你好 ${input.serial}"],"serial":9007199254740993,"were":"many"}`, done.Get("output").Raw) //nolint:testifylint // JSONEq would round the serial.
	state := o.Must(o.Ada, "workflow.run.get", in{"id": done.Get("id").Str})
	assert.JSONEq(t, `["few","onlyFew"]`, state.Get(`steps.#(status=="skipped")#.id`).Raw)
	assert.JSONEq(t, `{"done":2,"total":2}`, state.Get(`steps.#(id=="greet").progress`).Raw)

	assert.Equal(t, "few", o.Must(o.Ada, "workflow.run", in{"id": id, "input": in{"names": []string{}}}).Get("output.were").Str)
	assert.EqualValues(t, 2, o.Must(o.Ada, "workflow.run.list", in{"id": id}).Get("items.#").Int())
	for want, input := range map[string]any{"missing property 'names'": in{}, `no field "nmes"`: in{"nmes": 1}, "must be an object": 7} {
		result := o.Call(o.Ada, "workflow.run", in{"id": id, "input": input})
		require.ErrorContains(t, result.Error, want)
		assert.Empty(t, result.TaskID)
	}
}

func TestIndependentStepsRunSideBySide(t *testing.T) {
	o := newOffice(t)
	var both sync.WaitGroup
	both.Add(2)
	o.Answer(func(_ context.Context, text string) error {
		if text != "before" {
			both.Done()
			both.Wait()
		}
		return nil
	})
	// The first stays busy while a task of its own ends, and lets the last start.
	run := o.start(`steps:
  - {id: a, action: world.ask, input: {text: a}}
  - {id: b, action: world.ask, forEach: "[1]", input: {text: before}}
  - {id: c, after: [b], action: world.ask, input: {text: c}}`)
	o.until(run, "status", "completed")
}

func TestAFailureStopsOnlyWhatComesAfterIt(t *testing.T) {
	o := newOffice(t)
	o.Answer(func(_ context.Context, text string) error { return map[string]error{"bad": jobtest.ErrBusy}[text] })
	run := o.start(`steps:
  - {id: spare, optional: true, action: world.ask, forEach: "['good', 'bad']", input: {text: "${item}"}}
  - {id: count, value: "${steps.spare.map(r, has(r.error))}"}
  - {id: deploy, action: world.ask, forEach: "['good', 'bad']", input: {text: "${item}"}}
  - {id: announce, after: [deploy], value: 1}
  - {id: rollback, always: true, if: has(steps.deploy.error), value: "${steps.deploy.error.code}"}
  - {id: typo, optional: true, value: "${steps.count.nothing}"}`)
	state := o.until(run, "status", "failed")
	assert.JSONEq(t, `["completed","completed","failed","skipped","completed","failed"]`, state.Get("steps.#.status").Raw)
	assert.JSONEq(t, `[[false,true],"unavailable"]`, state.Get("[steps.1.output,steps.4.output]").Raw)
	assert.Equal(t, `step "deploy": 1 of 2 jobs did not complete. In job 2, the service is busy`, state.Get("error.message").Str)
}

func TestWaitsAndRetriesOutliveARestart(t *testing.T) {
	o := newOffice(t)
	o.Answer(func(context.Context, string) error { return jobtest.ErrBusy })
	run := o.start(`steps:
  - {id: pause, wait: 7d}
  - {id: past, wait: "2001-01-01T00:00:00Z"}
  - {id: poll, after: [pause, past], action: world.ask, input: {text: ready}, retry: {attempts: 3, delay: 1h}}`)
	o.until(run, "steps.#.status", `["running","completed","pending"]`)
	o.Stop()
	o.Pass(7 * 24 * time.Hour)
	o.Start()

	for i, delay := range []time.Duration{time.Hour, 2 * time.Hour} {
		state := o.until(run, "steps.2.[tries,error.code]", `[`+string(rune('1'+i))+`,"unavailable"]`)
		assert.WithinDuration(t, o.DB.Now().Add(delay), state.Get("steps.2.dueAt").Time(), time.Minute)
		assert.Len(t, o.Heard(), i+1)
		o.Pass(delay)
	}
	o.until(run, "status", "failed")
	assert.Len(t, o.Heard(), 3)
}

func TestACallThatAShutdownCutShortIsMadeAgainAndNoOther(t *testing.T) {
	o := newOffice(t)
	arrived := make(chan bool)
	o.Answer(func(ctx context.Context, text string) error {
		if text == "slow" {
			arrived <- true
			<-ctx.Done()
			return ctx.Err()
		}
		return jobtest.ErrBusy
	})
	run := o.start(`steps:
  - {id: first, optional: true, action: world.ask, input: {text: failing}}
  - {id: second, after: [first], action: world.ask, input: {text: slow}}`)
	kerneltest.Await(t, arrived)
	o.Stop()
	o.Answer(func(context.Context, string) error { return nil })
	o.Start()

	assert.JSONEq(t, `[["failed",1],["completed",1]]`, o.until(run, "status", "completed").Get("steps.#.[status,tries]").Raw)
	assert.Equal(t, []string{"failing", "slow", "slow"}, o.Heard())
}

func TestAnOutsideWriteWithAnUnknownOutcomeIsNeverRetried(t *testing.T) {
	o := newOffice(t)
	o.Answer(func(context.Context, string) error { return jobtest.ErrSilent })
	run := o.start(`steps:
  - {id: pay, optional: true, action: world.send, input: {text: pay}, retry: {attempts: 5, delay: 0s}}
  - {id: thank, after: [pay], value: 1}`)
	o.Reply(o.Ada, true)
	assert.JSONEq(t, `["unknown","skipped"]`, o.until(run, "status", "unknown").Get("steps.#.status").Raw)
	assert.Equal(t, []string{"pay"}, o.Heard())
}

func TestAFanOutOfOutsideWritesHasOneCard(t *testing.T) {
	o := newOffice(t)
	run := o.start(`steps: [{id: mail, action: world.send, forEach: "['a', 'b', 'c']", input: {text: "${item}"}}]`)
	assert.EqualValues(t, 3, o.Card(o.Ada).Get("input.inputs.#").Int())
	o.until(run, "steps.0.approvalId", o.Card(o.Ada).Get("id").Str)
	o.Reply(o.Ada, true)
	o.until(run, "status", "completed")
	assert.Equal(t, []string{"a", "b", "c"}, o.Heard())
}

func TestApprovalsGoToTheAskerAPersonOrAGroup(t *testing.T) {
	o := newOffice(t)
	boss := o.Person("Cy", access.Admin)
	run := o.start(`steps:
  - {id: own, approval: {message: Sure?}}
  - {id: peer, after: [own], approval: {message: "Peer: ${steps.own.approved}", approver: bob}}
  - {id: group, after: [peer], optional: true, approval: {message: Admins?, approver: admins}}
  - {id: late, if: has(steps.group.error), approval: {message: Anyone?, timeout: 2d}}
  - {id: act, after: [late], action: world.ask, input: {text: done}}`)
	o.Reply(o.Ada, true)
	assert.JSONEq(t, `{"workflow":"Flow","message":"Peer: true","approver":"bob"}`, o.Card(o.Bob).Get("input").Raw)
	require.Error(t, o.Decide(o.Ada, o.Card(o.Bob).Get("id").Str, true), "the runner is not the approver")
	o.until(run, "status", "waiting")
	o.Reply(o.Bob, true)
	o.Reply(boss, false)
	o.Card(o.Ada)
	o.Pass(49 * time.Hour)

	assert.JSONEq(t, `["completed","completed","failed","cancelled","skipped"]`, o.until(run, "status", "cancelled").Get("steps.#.status").Raw)
	assert.Empty(t, o.Heard())
	assert.Contains(t, o.until(o.start(`steps: [{id: a, approval: {message: Hi, approver: Nobody}}]`), "status", "failed").Raw, "no person or group")
	assert.Equal(t, fault.InvalidInput, o.Refusal(o.Agent, "workflow.approval", in{"workflow": "Fake", "message": "Hi", "approver": "bob"}))
}

func TestCancellingARunClosesItsCardsAndUndoingTakesBackItsPages(t *testing.T) {
	o := newOffice(t)
	run := o.start(`steps:
  - {id: draft, action: page.create, input: {parent: ` + o.Home + `, title: Draft, markdown: Text}}
  - {id: ok, after: [draft], approval: {message: Publish?}}
  - {id: pause, wait: 1h}
  - {id: rest, after: [ok], value: 1}`)
	o.Card(o.Ada)
	o.Must(o.Ada, "task.cancel", in{"id": run})
	o.until(run, "steps.#.status", `["completed","cancelled","cancelled","cancelled"]`)
	o.Await(o.Ada, "approval.list", in{}, "items.#", "0")
	assert.JSONEq(t, `["Draft"]`, o.Must(o.Ada, "execution.undo", in{"id": run}).Get("reverted.#.title").Raw)
}

func TestAWorkflowThatRunsItselfIsStopped(t *testing.T) {
	o := newOffice(t)
	id := o.save(`
input: {type: object, properties: {id: {type: string}}}
steps: [{id: again, action: workflow.run, input: {id: "${input.id}", input: "${input}"}}]`)
	assert.ErrorContains(t, o.Call(o.Ada, "workflow.run", in{"id": id, "input": in{"id": id}}).Error, "nested more than")
}
