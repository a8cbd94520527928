// Package batch makes one task of many calls to one capability.
package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"atrium/internal/automate/job"
	"atrium/internal/kernel"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// Run is the id of the action that starts a batch.
const Run = "batch.run"

const defaultConcurrency = 4

// Request is the input of [Run].
type Request struct {
	Capability  string            `json:"capability" minLength:"1" maxLength:"200" doc:"The action that every job calls."`
	Inputs      []json.RawMessage `json:"inputs" minItems:"1" maxItems:"1000" doc:"One input of that action for each job."`
	Concurrency int               `json:"concurrency,omitempty" minimum:"1" maximum:"16" doc:"How many jobs may be under way at once. The default is 4."`
	Retry       job.Retry         `json:"retry,omitzero" doc:"Tries a job again after a passing failure that changed nothing."`
	FailOnError bool              `json:"failOnError,omitempty" doc:"Makes the task fail, once every job has ended, if any of them did."`
}

type retrying struct {
	ID   string `json:"id" minLength:"1" maxLength:"200"`
	Jobs []int  `json:"jobs,omitempty" maxItems:"1000" doc:"The numbers of the jobs. The default is every one that can be retried."`

	Capability string            `json:"capability,omitempty" doc:"Atrium fills it in, for the approval to show."`
	Inputs     []json.RawMessage `json:"inputs,omitempty" doc:"Atrium fills it in, for the approval to show."`
}

type batches struct{ *kernel.Kernel }

// Actions are the actions on batches. They are basic, since each job meets the agent's allow-list by itself.
func Actions(k *kernel.Kernel) []*action.Action {
	b := batches{k}
	return append(b.readingActions(),
		action.Define(action.Spec[Request, Batch]{
			ID: Run, Name: "Run a batch", Keywords: "bulk many each every multiple dozens hundred 批量 多个 每个 一批",
			Description: "Call one action for each of many inputs, as one task with at most one approval. Use it for more than a few calls of a kind.",
			Effect:      action.Write, Level: action.Business, Who: action.Anyone, Basic: true, Long: true, Composite: true,
			Pin: b.pin, Covers: func(in Request) []action.Step { return in.steps(in.numbers()) },
			Run: func(ctx context.Context, c *action.Call, in Request) (Batch, error) {
				return b.work(ctx, c, c.TaskID(), in, in.numbers(), func(j job.Job) bool { return j.Status == action.Pending })
			},
		}),
		action.Define(action.Spec[retrying, Batch]{
			ID: "batch.retry", Name: "Retry a batch's failures", Keywords: "again failed 批量 重试 失败",
			Description: "Run again only the failed jobs of a batch. One that may have changed something is never run again.",
			Effect:      action.Write, Level: action.System, Who: action.Anyone, Basic: true, Long: true, Composite: true,
			MaxInput: 2 * action.DefaultMaxInput, Pin: b.pinRetry, Covers: retrying.steps, Run: b.retry,
		}),
	)
}

func name(number int) string { return fmt.Sprint("job ", number) }

// numbers count from 1, as people do.
func (in Request) numbers() []int {
	numbers := make([]int, len(in.Inputs))
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

func (in Request) steps(numbers []int) []action.Step {
	steps := make([]action.Step, len(numbers))
	for i, number := range numbers {
		steps[i] = action.Step{Key: name(number), Action: in.Capability, Input: in.Inputs[number-1]}
	}
	return steps
}

func (in retrying) steps() (steps []action.Step) {
	for i, number := range in.Jobs[:min(len(in.Jobs), len(in.Inputs))] {
		steps = append(steps, action.Step{Key: name(number), Action: in.Capability, Input: in.Inputs[i]})
	}
	return steps
}

func (b batches) pin(ctx context.Context, c *action.Call, in Request) (_ Request, err error) {
	if err := in.Retry.Check(); err != nil {
		return in, err
	}
	for i, step := range in.steps(in.numbers()) {
		if in.Inputs[i], err = c.Pin(ctx, step); fault.IsAny(err) {
			return in, fault.New(fault.From(err).Code, "%s: %w", step.Key, err)
		} else if err != nil {
			return in, err
		}
	}
	return in, nil
}

func (b batches) pinRetry(ctx context.Context, c *action.Call, in retrying) (retrying, error) {
	view, first, err := b.look(ctx, c, in.ID)
	if err != nil {
		return in, err
	}
	if !view.Latest.Status.Final() {
		return in, fault.New(fault.Conflict, "this batch is still running: wait for it to end")
	}
	pinned := retrying{ID: view.ID, Capability: first.Capability}
	for _, number := range first.numbers() {
		if retryable(view.Job(name(number))) && (len(in.Jobs) == 0 || slices.Contains(in.Jobs, number)) {
			pinned.Jobs, pinned.Inputs = append(pinned.Jobs, number), append(pinned.Inputs, first.Inputs[number-1])
		}
	}
	const only = "only a job that failed, and is known to have changed nothing, can be retried"
	for _, number := range in.Jobs {
		if !slices.Contains(pinned.Jobs, number) {
			return in, fault.New(fault.Conflict, "%s is not one to retry: %s", name(number), only)
		}
	}
	if len(pinned.Jobs) == 0 {
		return in, fault.New(fault.Conflict, "there is nothing to retry: %s", only)
	}
	return pinned, nil
}

func retryable(j job.Job) bool { return j.Failed() && j.Repeatable }

func (b batches) retry(ctx context.Context, c *action.Call, in retrying) (Batch, error) {
	view, first, err := b.look(ctx, c, in.ID)
	if err == nil {
		err = c.Continue(ctx, view.First)
	}
	if err != nil {
		return Batch{}, err
	}
	// Another retry may have seen to a job while this one waited for its card.
	return b.work(ctx, c, in.ID, first, in.Jobs, func(j job.Job) bool {
		return j.TaskID != c.TaskID() && (j.Status == action.Pending || retryable(j))
	})
}

// work runs those of the numbered jobs that are wanted, a few at a time.
func (b batches) work(ctx context.Context, c *action.Call, id string, in Request, numbers []int, wanted func(job.Job) bool) (Batch, error) {
	w, err := job.Take(ctx, b.Kernel, c, id, Run, c.Sources())
	if err != nil {
		return Batch{}, err
	}
	steps := in.steps(numbers)
	err = w.Run(ctx, func(string) job.Retry { return in.Retry }, func(ctx context.Context) error {
		var open, left int
		for _, step := range steps {
			if j := w.Job(step.Key); j.Open() && j.TaskID == c.TaskID() {
				open++
			}
		}
		for _, step := range steps {
			switch j := w.Job(step.Key); {
			case w.Again(j):
			case !wanted(j):
				continue
			case open < cmp.Or(in.Concurrency, defaultConcurrency):
				open++
			default:
				left++
				continue
			}
			if err := w.Start(ctx, step, w.From); err != nil {
				return err
			}
		}
		return c.Progress(ctx, int64(len(steps)-open-left), int64(len(steps)), "")
	})
	if err != nil {
		return Batch{}, err
	}
	view, _, err := b.look(ctx, c, id)
	if err != nil {
		return Batch{}, err
	}
	done := Batch{Summary: summarise(view, in)}
	if in.FailOnError && done.Completed < done.Total {
		return Batch{}, failure(view, in, done.Summary)
	}
	done.Status = action.Completed
	done.Jobs, err = results(ctx, c, view, in.numbers())
	return done, err
}

// failure speaks of the first job that failed or, above all, of one whose outcome is unknown.
func failure(view job.View, in Request, s Summary) error {
	for _, number := range in.numbers() {
		if j := view.Job(name(number)); j.Failed() && (s.Unknown == 0 || j.Status == action.Unknown) {
			return fault.New(j.Error.V.Code, "%d of %d jobs did not complete. In %s, %w", s.Total-s.Completed, s.Total, j.Name, j.Error.V)
		}
	}
	return fault.New(fault.Cancelled, "%d of %d jobs were cancelled", s.Total-s.Completed, s.Total)
}
