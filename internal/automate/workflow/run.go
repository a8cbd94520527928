package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"atrium/internal/automate/batch"
	"atrium/internal/automate/dag"
	"atrium/internal/automate/job"
	"atrium/internal/expr"
	"atrium/internal/kernel"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// maxItems is the most that one step fans out to, which is the most that a batch takes.
const maxItems = 1000

// run is one turn of a run.
//
// A step that fails stops only the steps after it. Were it to stop the others
// too, they would tell their readers of a failure that may rest on a secret.
type run struct {
	*job.Work
	*definition
	k     *kernel.Kernel
	c     *action.Call
	name  string
	input json.RawMessage
}

// proceed takes the run as far as it can go, and gives its output if that is its end.
func (r *run) proceed(ctx context.Context) (json.RawMessage, error) {
	retry := func(id string) job.Retry {
		if s := r.step(id); s.ForEach == "" {
			return s.Retry
		}
		return job.Retry{} // Its batch tries each item again.
	}
	if err := r.Run(ctx, retry, r.advance); err != nil {
		return nil, err
	}
	if err := r.failure(); err != nil {
		return nil, err
	}
	if r.Output == nil {
		return orEmpty(nil), nil
	}
	var all []string
	for _, s := range r.Steps {
		all = append(all, s.ID)
	}
	vars, err := r.vars(ctx, all)
	if err != nil {
		return nil, err
	}
	output, err := vars.Fill(r.Output)
	if fault.IsAny(err) {
		err = invalid("every step has ended, but the output is wrong: %w", err)
	}
	return output, err
}

// failure is that of the first step that failed or, above all, of one whose outcome is unknown.
func (r *run) failure() (first error) {
	for _, s := range r.Steps {
		j := r.Job(s.ID)
		if !j.Failed() {
			continue
		}
		failure := fault.New(j.Error.V.Code, "step %q: %w", s.ID, j.Error.V)
		if j.Status == action.Unknown {
			return failure
		}
		if first == nil && !s.Optional {
			first = failure
		}
	}
	return first
}

// advance starts each step whose turn has come. They are in order, so one pass finds them all.
func (r *run) advance(ctx context.Context) error {
	var (
		ended int64
		doing []string
	)
	for i := range r.Steps {
		s := &r.Steps[i]
		if j := r.Job(s.ID); r.Again(j) || (j.Status == action.Pending && r.ready(s)) {
			if err := r.take(ctx, s); err != nil {
				return err
			}
		}
		if j := r.Job(s.ID); j.Status.Final() {
			ended++
		} else if j.Open() {
			doing = append(doing, cmp.Or(s.Title, s.ID))
		}
	}
	return r.c.Progress(ctx, ended, int64(len(r.Steps)), strings.Join(doing, ", "))
}

func (r *run) ready(s *step) bool {
	for _, id := range s.After {
		if !r.Job(id).Status.Final() {
			return false
		}
	}
	return true
}

// blocked reports whether a step before this one was skipped, or failed and mattered.
func (r *run) blocked(s *step) bool {
	for _, id := range s.After {
		j := r.Job(id)
		if j.Status == job.Skipped || j.Status == action.Unknown || (j.Failed() && !r.step(id).Optional) {
			return !s.Always
		}
	}
	return false
}

// take starts a step, or ends it at once.
func (r *run) take(ctx context.Context, s *step) error {
	// Even that a step runs at all tells something of those before it.
	var sets []access.SetID
	for _, id := range s.After {
		sets = append(sets, r.Job(id).Sources)
	}
	from, err := r.k.Access.Expand(ctx, sets...)
	if err != nil {
		return err
	}
	from = from.With(r.From...)
	if r.blocked(s) {
		return r.Settle(ctx, s.ID, from, nil, nil)
	}
	err = r.start(ctx, s, from)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return r.Settle(ctx, s.ID, from, nil, failure)
	}
	return err
}

func (r *run) start(ctx context.Context, s *step, from access.Sources) error {
	vars, err := r.vars(ctx, s.After)
	if err != nil {
		return err
	}
	if s.If != "" {
		if holds, err := vars.Holds(s.If); err != nil {
			return err
		} else if !holds {
			return r.Settle(ctx, s.ID, from, nil, nil)
		}
	}
	switch {
	case s.ForEach != "":
		return r.fanOut(ctx, s, from, vars)
	case s.Approval != nil:
		return r.ask(ctx, s, from, vars)
	case s.Wait != "":
		return r.sleep(ctx, s, from, vars)
	}
	switch filled, err := vars.Fill(s.template()); {
	case err != nil:
		return err
	case s.Value != nil && len(filled) > action.DefaultMaxInput:
		return fault.New(fault.TooLarge, "a value may be at most %d bytes", action.DefaultMaxInput)
	case s.Value != nil:
		return r.Settle(ctx, s.ID, from, filled, nil)
	default:
		return r.Start(ctx, action.Step{Key: s.ID, Action: s.Action, Input: filled}, from)
	}
}

func (r *run) sleep(ctx context.Context, s *step, from access.Sources, vars expr.Vars) error {
	text, err := vars.FillText(s.Wait, nil)
	if err != nil {
		return err
	}
	until, err := endOfWait(text, r.k.DB.Now().Time)
	if err != nil {
		return err
	}
	return r.Sleep(ctx, s.ID, from, until)
}

// fanOut runs a step as a batch, so that one card shows every item.
func (r *run) fanOut(ctx context.Context, s *step, from access.Sources, vars expr.Vars) error {
	list, err := vars.Evaluate(s.ForEach)
	if err != nil {
		return err
	}
	var items []json.RawMessage
	switch {
	case json.Unmarshal(list, &items) != nil:
		return invalid("forEach must give a list")
	case len(items) == 0:
		return r.Settle(ctx, s.ID, from, json.RawMessage("[]"), nil)
	case len(items) > maxItems:
		return fault.New(fault.TooLarge, "forEach gives %d items, and the most is %d", len(items), maxItems)
	}
	request := batch.Request{Capability: s.Action, Concurrency: s.Concurrency, Retry: s.Retry, FailOnError: !s.Optional}
	fill, size := vars.Filler(), 0
	for i, item := range items {
		input, err := fill(s.template(), expr.Vars{itemVar: item, indexVar: encode(i)})
		if err != nil {
			return invalid("for item %d, %w", i+1, err)
		}
		if size += len(input); size > action.DefaultMaxInput {
			return fault.New(fault.TooLarge, "the items' inputs pass the limit of %d bytes", action.DefaultMaxInput)
		}
		request.Inputs = append(request.Inputs, input)
	}
	return r.Start(ctx, action.Step{Key: s.ID, Action: batch.Run, Input: encode(request)}, from)
}

// mishap is what expressions see in place of the output of something that failed.
type mishap struct {
	Error *fault.Error `json:"error"`
}

// vars gives the run's input, and the outputs of some steps. One that was skipped has none.
func (r *run) vars(ctx context.Context, ids []string) (expr.Vars, error) {
	outputs := map[string]json.RawMessage{}
	for _, id := range ids {
		switch j := r.Job(id); {
		case j.Failed():
			outputs[id] = encode(mishap{j.Error.V})
		case j.Status == action.Completed:
			result, err := r.Work.Output(ctx, r.c, j)
			if err != nil {
				return nil, err
			}
			if result.Error != nil {
				return nil, result.Error
			}
			if outputs[id], err = r.step(id).output(j, result.Data); err != nil {
				return nil, err
			}
		}
	}
	return expr.Vars{inputVar: r.input, dag.Steps: encode(outputs)}, nil
}

// output is what a step's call gave or, where that was a batch, the list of its results.
func (s *step) output(j job.Job, data json.RawMessage) (json.RawMessage, error) {
	if s.ForEach == "" || j.ExecutionID == "" {
		return data, nil
	}
	var done batch.Batch
	if err := json.Unmarshal(data, &done); err != nil {
		return nil, err
	}
	results := make([]json.RawMessage, len(done.Jobs))
	for i, item := range done.Jobs {
		if results[i] = item.Result; item.Result == nil {
			results[i] = encode(mishap{cmp.Or(item.Error, fault.New(fault.TooLarge, "it was done, but the step's results are too large to pass on"))})
		}
	}
	return encode(results), nil
}
