package goal

import (
	"context"
	"errors"
	"fmt"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/task"
)

// loop is one turn of one run.
type loop struct {
	*Runtime
	turn  *task.Turn
	run   *run
	steps steps
}

// takeTurn goes round the loop until the run ends or must wait. A fault ends
// the run; any other error has the turn tried again.
func (rt *Runtime) takeTurn(ctx context.Context, turn *task.Turn) (err error) {
	l := &loop{Runtime: rt, turn: turn}
	if l.run, err = rt.run(ctx, turn.ID); err != nil {
		return err
	}
	if l.steps, err = rt.steps(ctx, turn.ID); err != nil {
		return err
	}
	err = task.Receive(ctx, turn, l.observe)
	for going := true; going && err == nil && !l.run.State.final() && l.run.WaitingFor != forCredit; {
		going, err = l.advance(ctx)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok && ctx.Err() == nil {
		return l.giveUp(ctx, failure)
	}
	return err
}

// advance does the next thing, and reports whether there may be more to do now.
func (l *loop) advance(ctx context.Context) (bool, error) {
	switch {
	case len(l.steps) == 0:
		return true, l.open(ctx)
	case len(l.steps.open()) > 0:
		return l.act(ctx)
	}
	if err := l.evaluate(); err != nil {
		return false, err
	}
	return true, l.think(ctx)
}

// add appends a step, which the next commit must include.
func (l *loop) add(s Step) *step {
	s.ID, s.RunID, s.CreatedAt = ids.New("stp"), l.run.ID, store.Now()
	added := &step{Step: s, Seq: len(l.steps)}
	l.steps = append(l.steps, added)
	return added
}

// note appends a finished evaluation.
func (l *loop) note(summary string) *step {
	s := l.add(Step{Type: evaluation, Summary: summary})
	s.end(action.Completed)
	return s
}

// save stores one step, and is safe to call beside other work.
func (l *loop) save(ctx context.Context, s *step) error {
	return l.turn.Write(ctx, func(ctx context.Context) error { return l.saveSteps(ctx, l.run, steps{s}) })
}

// commit stores changed steps together with the run's new state.
func (l *loop) commit(ctx context.Context, state State, changed ...*step) error {
	return l.pause(ctx, state, "", changed...)
}

func (l *loop) pause(ctx context.Context, state State, waitingFor string, changed ...*step) error {
	moved := l.run.State != state || l.run.WaitingFor != waitingFor
	l.run.State, l.run.WaitingFor = state, waitingFor
	return l.turn.Write(ctx, func(ctx context.Context) error {
		if err := l.saveSteps(ctx, l.run, changed); err != nil || !moved {
			return err
		}
		return l.saveRun(ctx, l.run)
	})
}

// maxRepeats is how often the same call may fail before the run is stopped.
const maxRepeats = 3

// evaluate stops a run that has no budget left for calls, or whose model keeps
// making a call that keeps failing. Calls made side by side count once, since
// the model had no error to learn from yet.
func (l *loop) evaluate() error {
	failures, counted := map[string]int{}, map[string]bool{}
	for _, s := range l.steps {
		call := fmt.Sprintf("%s %s %s", s.Tool, s.CapabilityID, s.Input)
		switch {
		case s.Type == thought:
			clear(counted)
		case s.Status == action.Completed:
			delete(failures, call)
		case s.Error != nil && s.Error.Code == fault.BudgetExceeded:
			return s.Error
		case s.Error != nil && !counted[call]:
			counted[call] = true
			if failures[call]++; failures[call] == maxRepeats {
				return fault.New(fault.BudgetExceeded, "stopped at the limit of %d repeats of the same failure: %s", maxRepeats, s.Error.Message)
			}
		}
	}
	return nil
}

// giveUp ends the run as failed, with the reason in its trace.
func (l *loop) giveUp(ctx context.Context, failure *fault.Error) (err error) {
	// What is in memory may hold a step that was never stored.
	if l.steps, err = l.Runtime.steps(ctx, l.run.ID); err != nil {
		return err
	}
	verdict := l.note("Stopped")
	verdict.Sources = l.run.AskedFrom
	verdict.fail(failure)
	return l.turn.Write(ctx, func(ctx context.Context) error {
		if verdict.Sources, err = l.union(ctx, l.steps); err != nil {
			return err
		}
		if err := l.saveSteps(ctx, l.run, steps{verdict}); err != nil {
			return err
		}
		l.run.Error.V, l.run.Sources = failure, verdict.Sources
		return l.halt(ctx, l.run, Failed)
	})
}

// halt ends a run early. Its budget closes first, so that nothing more can
// start, and then whatever it has started is cancelled.
func (rt *Runtime) halt(ctx context.Context, r *run, state State) error {
	if err := rt.Budgets.Close(ctx, r.BudgetID); err != nil {
		return err
	}
	if err := rt.Kernel.Actions.CancelRun(ctx, r.ID); err != nil {
		return err
	}
	all, err := rt.steps(ctx, r.ID)
	if err != nil {
		return err
	}
	unfinished := all.open()
	for _, s := range unfinished {
		s.end(action.Cancelled)
	}
	if err := rt.saveSteps(ctx, r, unfinished); err != nil {
		return err
	}
	children, err := store.All[string](ctx, rt.DB, "SELECT id FROM runs WHERE parent_id = ?", r.ID)
	if err != nil {
		return err
	}
	for _, child := range children {
		if _, err := rt.cancel(ctx, child); err != nil {
			return err
		}
	}
	r.State, r.WaitingFor = state, ""
	return rt.saveRun(ctx, r)
}

// cancel stops a run from outside, unless it has ended already.
func (rt *Runtime) cancel(ctx context.Context, id string) (*run, error) {
	// Stopping its turn first also waits out a write that the turn is making.
	if err := rt.Tasks.Stop(ctx, id); err != nil {
		return nil, err
	}
	r, err := rt.run(ctx, id)
	if err != nil || r.State.final() {
		return r, err
	}
	return r, rt.halt(ctx, r, Cancelled)
}
