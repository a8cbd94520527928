package batch_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/automate/batch"
	"atrium/internal/automate/job/jobtest"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
)

type in = jobtest.In

type office struct{ *jobtest.Office }

func newOffice(t *testing.T) office {
	t.Parallel()
	o := jobtest.New(t)
	o.Actions.Register(batch.Actions(o.Kernel.Kernel)...)
	return office{o}
}

func of(capability string, texts ...string) in {
	var inputs []in
	for _, text := range texts {
		inputs = append(inputs, in{"text": text})
	}
	return in{"capability": capability, "inputs": inputs}
}

func (o office) until(id, path, want string) gjson.Result {
	return o.Await(o.Ada, "batch.get", in{"id": id}, path, want)
}

func TestNoMoreJobsRunAtOnceThanWereAskedFor(t *testing.T) {
	o := newOffice(t)
	arrived, release := make(chan bool, 10), make(chan bool)
	o.Answer(func(context.Context, string) error {
		arrived <- true
		<-release
		return nil
	})
	request := of("world.send", "a", "b", "c", "d", "e")
	request["concurrency"] = 2
	id := o.Begin(o.Ada, "batch.run", request)
	kerneltest.Await(t, arrived)
	kerneltest.Await(t, arrived)
	o.until(id, "jobs.#.status", `["running","running","pending","pending","pending"]`)

	release <- true
	kerneltest.Await(t, arrived)
	o.Await(o.Ada, "task.get", in{"id": id}, "progress", `{"done":1,"total":5}`)
	assert.Equal(t, []string{"a", "b", "c"}, o.Heard())

	close(release)
	done := o.Await(o.Ada, "task.get", in{"id": id}, "status", "completed")
	assert.JSONEq(t, `["a","b","c","d","e"]`, done.Get("result.jobs.#.result.text").Raw)
	assert.Equal(t, `[4]`, o.Must(o.Ada, "batch.get", in{"id": id, "cursor": "3", "limit": 1}).Get("jobs.#.number").Raw)
}

func TestOneCardShowsTheWholeBatchAndAnotherOnlyItsFailures(t *testing.T) {
	o := newOffice(t)
	o.Answer(func(_ context.Context, text string) error {
		return map[string]error{"busy": jobtest.ErrBusy, "silent": jobtest.ErrSilent}[text]
	})
	id := o.Begin(o.Agent, "batch.run", of("world.send", "fine", "busy", "silent"))
	assert.JSONEq(t, `["fine","busy","silent"]`, o.Card(o.Ada).Get("input.inputs.#.text").Raw)
	assert.Empty(t, o.Heard())
	o.Reply(o.Ada, true)
	ended := o.until(id, "status", "completed")
	assert.Equal(t, `[1,1,1,1]`, ended.Get("[completed,failed,unknown,retryable]").Raw)
	assert.Equal(t, `[2,3]`, o.Must(o.Ada, "batch.get", in{"id": id, "failures": true}).Get("jobs.#.number").Raw)

	for _, number := range []int{1, 3, 9} {
		assert.Equal(t, fault.Conflict, o.Refusal(o.Agent, "batch.retry", in{"id": id, "jobs": []int{number}}))
	}
	o.Answer(func(context.Context, string) error { return nil })
	forged := of("world.ask", "something else")
	forged["id"] = id
	retry := o.Begin(o.Agent, "batch.retry", forged)
	assert.JSONEq(t, `["world.send",[2],[{"text":"busy"}]]`, o.Card(o.Ada).Get("input.[capability,jobs,inputs]").Raw)
	o.Reply(o.Ada, true)
	o.Await(o.Ada, "task.get", in{"id": retry}, "status", "completed")

	o.until(id, "jobs.#.status", `["completed","completed","unknown"]`)
	assert.Equal(t, []string{"busy", "busy", "fine", "silent"}, o.Heard())
	assert.Equal(t, fault.Conflict, o.Refusal(o.Ada, "batch.retry", in{"id": id}))
	assert.Equal(t, `[2]`, o.Must(o.Ada, "batch.list", in{}).Get("items.#.completed").Raw)
}

func TestTwoRetriesDoAJobOnce(t *testing.T) {
	o := newOffice(t)
	o.Answer(func(context.Context, string) error { return jobtest.ErrBusy })
	id := o.Begin(o.Agent, "batch.run", of("world.send", "a"))
	o.Reply(o.Ada, true)
	o.until(id, "status", "completed")
	o.Answer(func(context.Context, string) error { return nil })

	for _, retry := range []action.Result{o.Call(o.Agent, "batch.retry", in{"id": id}), o.Call(o.Agent, "batch.retry", in{"id": id})} {
		require.NoError(t, o.Decide(o.Ada, retry.ApprovalID, true))
		o.Await(o.Ada, "task.get", in{"id": retry.TaskID}, "result.completed", "1")
	}
	assert.Equal(t, []string{"a", "a"}, o.Heard())
}

func TestTriesAreCoveredByTheCardAndStopAtWhatWasDoneInPart(t *testing.T) {
	o := newOffice(t)
	var failures atomic.Int64
	o.Answer(func(_ context.Context, text string) error {
		if text == "world.ask late" || (text == "world.send early" && failures.Add(1) < 3) {
			return jobtest.ErrBusy
		}
		return nil
	})
	request := of("world.relay", "early", "late")
	request["retry"] = in{"attempts": 3, "delay": "0s"}
	id := o.Begin(o.Agent, "batch.run", request)
	o.Reply(o.Ada, true)

	ended := o.until(id, "status", "completed")
	assert.JSONEq(t, `[["completed",3],["failed",1]]`, ended.Get("jobs.#.[status,tries]").Raw)
	assert.Zero(t, ended.Get("retryable").Int())
	assert.Equal(t, 1, strings.Count(fmt.Sprint(o.Heard()), "world.send late"))
}

func TestABadBatchNeverStarts(t *testing.T) {
	o := newOffice(t)
	narrow := o.Ada.Through(o.Kernel.Agent("Narrow", access.Limits{Allow: []string{"world.ask"}}))
	for want, request := range map[string]in{
		"job 2: text":                {"capability": "world.ask", "inputs": []in{{"text": "a"}, {"text": 1}}},
		"not among the capabilities": of("world.send", "a"),
		"there is no capability":     of("world.end", "a"),
		"maxItems":                   of("world.ask", make([]string, 1001)...),
		"not a length of time":       {"capability": "world.ask", "inputs": []in{{"text": "a"}}, "retry": in{"attempts": 2, "delay": "soon"}},
	} {
		require.ErrorContains(t, o.Call(narrow, "batch.run", request).Error, want)
	}
	assert.Empty(t, o.Heard())
	assert.EqualValues(t, 1, o.Must(narrow, "batch.run", of("world.ask", "a")).Get("completed").Int(), "an allow-list need not name batch.run")
}

func TestCancellingStopsTheJobsThatHaveNotStarted(t *testing.T) {
	o := newOffice(t)
	arrived, release := make(chan bool, 10), make(chan bool)
	o.Answer(func(context.Context, string) error {
		arrived <- true
		<-release
		return nil
	})
	request := of("world.send", "a", "b")
	request["concurrency"] = 1
	id := o.Begin(o.Ada, "batch.run", request)
	kerneltest.Await(t, arrived)
	o.Must(o.Ada, "task.cancel", in{"id": id})
	close(release)

	o.until(id, "jobs.#.status", `["completed","cancelled"]`)
	assert.Equal(t, fault.Conflict, o.Refusal(o.Ada, "batch.retry", in{"id": id}))
	assert.Equal(t, []string{"a"}, o.Heard())
}

func TestWhatOneJobReadsIsNoSourceOfAnother(t *testing.T) {
	o := newOffice(t)
	shared := o.Space("Shared", o.Ada)
	o.Grant(shared, o.Bob.Chain[0], access.Viewer)
	var inputs []in
	for _, parent := range []string{o.Home, shared} {
		id := o.Must(o.Ada, "page.create", in{"parent": parent, "title": "A", "markdown": "old"}).Get("id").Str
		inputs = append(inputs, in{"id": id, "find": "old", "replace": "new"})
	}
	done := o.Must(o.Agent, "batch.run", in{"capability": "page.edit", "inputs": inputs, "concurrency": 1})
	require.EqualValues(t, 2, done.Get("completed").Int())

	assert.Equal(t, fault.NotFound, o.Refusal(o.Bob, "batch.get", in{"id": done.Get("id").Str}))
	assert.EqualValues(t, 2, o.Must(o.Ada, "execution.undo", in{"id": done.Get("id").Str}).Get("reverted.#").Int())
}

func TestUndoingABatchTakesBackItsRetries(t *testing.T) {
	o := newOffice(t)
	var inputs []in
	for _, text := range []string{"old", "not yet"} {
		id := o.Must(o.Ada, "page.create", in{"parent": o.Home, "title": text, "markdown": text}).Get("id").Str
		inputs = append(inputs, in{"id": id, "find": "old", "replace": "new"})
	}
	id := o.Must(o.Ada, "batch.run", in{"capability": "page.edit", "inputs": inputs}).Get("id").Str
	o.Must(o.Ada, "page.edit", in{"id": inputs[1]["id"], "find": "not yet", "replace": "old"})
	require.EqualValues(t, 2, o.Must(o.Ada, "batch.retry", in{"id": id}).Get("completed").Int())

	assert.EqualValues(t, 2, o.Must(o.Ada, "execution.undo", in{"id": id}).Get("reverted.#").Int())
	assert.Contains(t, o.Must(o.Ada, "page.get", in{"id": inputs[1]["id"]}).Get("markdown").Str, "old")
}

func TestSourcesGrowInStepWithTheJobs(t *testing.T) {
	o := newOffice(t)
	const jobs = 100
	var inputs []in
	for i := range jobs {
		inputs = append(inputs, in{"id": o.Must(o.Ada, "page.create", in{"parent": o.Home, "title": fmt.Sprint("Page ", i), "markdown": "A."}).Get("id").Str})
	}
	id := o.Must(o.Ada, "batch.run", in{"capability": "page.get", "inputs": inputs, "concurrency": 1}).Get("id").Str
	stored, err := store.Get[int](t.Context(), o.DB, "SELECT COUNT(*) FROM source_sets")
	require.NoError(t, err)
	assert.Less(t, stored, 6*jobs)

	last := inputs[jobs-1]["id"].(string)
	assert.Equal(t, "Page 99", o.Must(o.Ada, "batch.get", in{"id": id, "cursor": "99"}).Get("titles."+last).Str)
	o.Must(o.Ada, "resource.withdraw", in{"id": last})
	assert.Equal(t, fault.Forbidden, o.Refusal(o.Ada, "batch.get", in{"id": id}))
}

func TestAnOutsideWriteThatFailedHalfWayIsNotTriedAgain(t *testing.T) {
	o := newOffice(t)
	o.Answer(func(context.Context, string) error {
		return fault.New(fault.Conflict, "it was rolled back").AfterChanges()
	})
	request := of("world.send", "a")
	request["retry"] = in{"attempts": 3, "delay": "0s"}
	done := o.Must(o.Ada, "batch.run", request)
	assert.Equal(t, `[1,0]`, done.Get("[failed,retryable]").Raw)
	assert.Equal(t, []string{"a"}, o.Heard())
	assert.EqualValues(t, 1, o.Must(o.Ada, "execution.undo", in{"id": done.Get("id").Str}).Get("irreversible.#").Int())
}
