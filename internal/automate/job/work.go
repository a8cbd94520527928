package job

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"atrium/internal/kernel"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// glance is how often the jobs that are tasks of their own are looked at while
// others keep the turn busy. A turn that rests is woken instead.
const glance = 500 * time.Millisecond

// Work is one turn of the task that holds a board. One goroutine uses it.
type Work struct {
	*Board
	// From is the board's sources.
	From access.Sources

	c      *action.Call
	task   *action.Execution
	retry  func(name string) Retry
	busy   map[string]bool // Its call is being made now.
	lost   map[string]bool // Its call was cut short, and must be made again.
	dirty  map[string]bool
	queued []action.Step
}

// Take gives a board to a composite task, for one turn. The subject and the
// sources count only when the board is new.
func Take(ctx context.Context, k *kernel.Kernel, c *action.Call, id, subject string, sources access.Sources) (*Work, error) {
	b, err := load(ctx, k, id)
	if err == nil && b.TaskID != c.TaskID() {
		if err = b.claim(ctx, c, subject, sources); err == nil {
			b, err = load(ctx, k, id)
		}
	}
	if err != nil {
		return nil, err
	}
	w := &Work{Board: b, c: c, busy: map[string]bool{}, lost: map[string]bool{}, dirty: map[string]bool{}}
	if w.From, err = k.Access.Expand(ctx, b.Sources); err != nil {
		return nil, err
	}
	w.task, err = k.Actions.Execution(ctx, c.TaskID())
	return w, err
}

type answer struct {
	name   string
	result action.Result
}

// Run calls advance, which starts whatever can start, each time that a job has
// moved on. It returns nil when no job is open, and a suspension when all that
// are must be waited for.
func (w *Work) Run(ctx context.Context, retry func(name string) Retry, advance func(context.Context) error) error {
	var calls sync.WaitGroup
	defer calls.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	answers, clock := make(chan answer), time.NewTicker(glance)
	defer clock.Stop()

	w.retry = retry
	for err := w.look(ctx); ; {
		if err != nil {
			return err
		}
		if err := advance(ctx); err != nil {
			return err
		}
		if err := w.flush(ctx); err != nil {
			return err
		}
		for _, step := range w.queued {
			calls.Go(func() {
				select {
				case answers <- answer{step.Key, w.c.Invoke(ctx, step)}:
				case <-ctx.Done():
				}
			})
		}
		if w.queued = nil; len(w.busy) == 0 {
			return w.rest()
		}
		select {
		case first := <-answers:
			err = w.hear(ctx, first, answers)
		case <-clock.C:
			err = w.look(ctx)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// hear takes every answer that is ready, so that they share one commit.
func (w *Work) hear(ctx context.Context, a answer, more <-chan answer) error {
	for {
		if ctx.Err() != nil {
			return context.Cause(ctx) // The call was stopped, which is no failure of its own.
		}
		delete(w.busy, a.name)
		if err := w.settle(ctx, w.jobs[a.name], a.result); err != nil {
			return err
		}
		select {
		case a = <-more:
		default:
			return nil
		}
	}
}

// mine reports whether a job is open, and this task's to see to.
func (w *Work) mine(j Job) bool { return j.Open() && j.TaskID == w.TaskID }

// look catches up with the clock, and with the calls that were made earlier.
func (w *Work) look(ctx context.Context) error {
	for name, j := range w.jobs {
		switch {
		case !w.mine(j) || w.busy[name]:
		case j.DueAt.IsZero():
			if err := w.follow(ctx, j); err != nil {
				return err
			}
		case j.Tries == 0 && w.due(j):
			j.DueAt = store.Time{}
			w.end(j, action.Completed)
		}
	}
	return nil
}

func (w *Work) follow(ctx context.Context, j Job) error {
	e, taken, err := w.k.Actions.Taken(ctx, w.task, j.step())
	if w.lost[j.Name] = !taken; err != nil || !taken || (!e.Status.Final() && e.ID == j.ExecutionID) {
		return err
	}
	j.ExecutionID = e.ID
	result, err := w.Output(ctx, w.c, j)
	if err != nil {
		return err
	}
	return w.settle(ctx, j, result)
}

func (w *Work) settle(ctx context.Context, j Job, result action.Result) error {
	sources, err := w.k.Access.Expand(ctx, j.Sources)
	if err != nil {
		return err
	}
	if j.Sources, err = w.k.Access.Intern(ctx, sources.With(result.Sources...)); err != nil {
		return err
	}
	if j.ExecutionID, j.Error.V = result.ExecutionID, result.Error; !result.Status.Final() {
		w.put(j)
		return nil
	}
	if result.Error != nil {
		// With no record, it is not known how far the call got.
		changed, err := w.k.Actions.LeftChanges(ctx, j.ExecutionID)
		if err != nil {
			return err
		}
		j.Repeatable = !changed && j.ExecutionID != "" && result.Status != action.Unknown
		if wait, again := w.retry(j.Name).after(j); again {
			j.DueAt.Time = w.k.DB.Now().Add(wait)
			w.put(j)
			return nil
		}
	}
	w.end(j, result.Status)
	return nil
}

func (w *Work) due(j Job) bool { return !j.DueAt.IsZero() && !w.k.DB.Now().Before(j.DueAt.Time) }

// Again reports whether an open job needs its call made again: its next try is
// due, or a crash cut the last one short.
func (w *Work) Again(j Job) bool {
	return w.mine(j) && !w.busy[j.Name] && (w.lost[j.Name] || (j.Tries > 0 && w.due(j)))
}

// Start has a job's call made, once its start has been stored. The step's key names the job.
func (w *Work) Start(ctx context.Context, step action.Step, from access.Sources) error {
	j, err := w.begin(ctx, step.Key, from)
	if earlier := w.Job(step.Key); w.mine(earlier) {
		j.Tries, j.StartedAt = earlier.Tries, earlier.StartedAt
	}
	if !w.lost[j.Name] {
		j.Tries++
	}
	step.Try, step.From, step.BudgetID = j.Tries-1, &from, w.BudgetID
	w.queued, w.busy[j.Name], w.lost[j.Name] = append(w.queued, step), true, false
	w.put(j)
	return err
}

// Sleep starts a job that only waits.
func (w *Work) Sleep(ctx context.Context, name string, from access.Sources, until time.Time) error {
	j, err := w.begin(ctx, name, from)
	if j.Value.V = json.RawMessage("{}"); !until.After(w.k.DB.Now().Time) {
		w.end(j, action.Completed)
		return err
	}
	j.DueAt.Time = until
	w.put(j)
	return err
}

// Settle ends a job that makes no call: it failed, or it has a value, or else it is skipped.
func (w *Work) Settle(ctx context.Context, name string, from access.Sources, value json.RawMessage, failure *fault.Error) error {
	j, err := w.begin(ctx, name, from)
	switch j.Value.V, j.Error.V = value, failure; {
	case failure != nil:
		w.end(j, action.Failed)
	case value != nil:
		w.end(j, action.Completed)
	default:
		w.end(j, Skipped)
	}
	return err
}

func (w *Work) begin(ctx context.Context, name string, from access.Sources) (Job, error) {
	set, err := w.k.Access.Intern(ctx, from)
	return Job{Name: name, TaskID: w.TaskID, Status: action.Running, Sources: set, StartedAt: store.Now()}, err
}

func (w *Work) end(j Job, status action.Status) {
	j.Status, j.EndedAt = status, store.Now()
	w.put(j)
}

func (w *Work) put(j Job) { w.jobs[j.Name], w.dirty[j.Name] = j, true }

func (w *Work) flush(ctx context.Context) error {
	if len(w.dirty) == 0 {
		return nil
	}
	defer clear(w.dirty)
	return w.c.Commit(ctx, func(ctx context.Context) error {
		for name := range w.dirty {
			if err := w.save(ctx, w.jobs[name]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *Work) rest() error {
	var (
		open  bool
		until time.Time
	)
	for _, j := range w.jobs {
		if !w.mine(j) {
			continue
		}
		if open = true; !j.DueAt.IsZero() && (until.IsZero() || j.DueAt.Before(until)) {
			until = j.DueAt.Time
		}
	}
	if open {
		return w.c.Suspend(until)
	}
	return nil
}
