package script

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// stepPatience is how long a script is kept in memory for a step that runs as a task.
const stepPatience = 15 * time.Second

var errWaiting = errors.New("a step has not ended yet")

// Use is something that a script declares it will call.
type Use struct {
	Capability string `json:"capability" minLength:"1" maxLength:"200" doc:"An action's id, in which * stands for any text."`
	Resource   string `json:"resource,omitempty" doc:"Confines the calls to this resource and what is inside it."`
}

// Invocation is a script as the body of a composite action.
type Invocation struct {
	Code     Code
	Function string
	Input    json.RawMessage
	// Uses is all that it may call.
	Uses []Use
	// Context is added to the function's second argument, beside caller.
	Context map[string]any
	Time    time.Duration
	// Shape may refuse a step, or set its terms and whose rights it has.
	Shape func(*action.Step) error
	// Answered hears how each call ended, and gives the refusal that the script sees
	// in place of the real one. Log takes the lines that the task's log would. Both
	// hear everything again when a script that waited is run again.
	Answered func(capability string, refusal *fault.Error) *fault.Error
	Log      func(line string)
}

// Caller is what a script is told of whom it runs for.
type Caller struct {
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Role  access.Standing `json:"role"`
	Agent string          `json:"agent,omitempty"`
}

// Invoke runs a script whose calls are the steps of c. When one must wait, as for
// an approval, it suspends c, whose Run should return the error as it is.
func (p *Pool) Invoke(ctx context.Context, c *action.Call, in Invocation) (json.RawMessage, error) {
	s := &steps{call: c, invocation: in, memory: memory{Refusals: map[string]*fault.Error{}}}
	if _, err := c.Restore(&s.memory); err != nil {
		return nil, err
	}
	scope, began, err := c.Beginning(ctx)
	if err != nil {
		return nil, err
	}
	told := map[string]any{"caller": Caller{c.Asker.ID, c.Asker.Name, c.Asker.Role, c.AgentID()}}
	maps.Copy(told, in.Context)
	output, err := p.Run(ctx, Job{
		Code: in.Code, Function: in.Function, Input: in.Input, Context: told, Time: in.Time,
		Seed: scope, Now: began, Call: s.take, Log: s.log, Progress: c.Progress, depth: c.Origin.Nesting.Depth,
	})
	if !errors.Is(err, errWaiting) {
		return output, err
	}
	if err := c.Checkpoint(ctx, s.memory); err != nil {
		return nil, err
	}
	return nil, c.Suspend(time.Time{})
}

// memory is what a run must know of the runs before it, beyond its steps' answers.
type memory struct {
	// Refusals leave a step's key free, so without these the step could go differently.
	Refusals map[string]*fault.Error `json:"refusals"`
	Logged   int                     `json:"logged"`
}

type steps struct {
	call       *action.Call
	invocation Invocation
	lines      int

	mu     sync.Mutex
	memory memory
}

func (s *steps) take(ctx context.Context, r Request) (json.RawMessage, error) {
	data, err := s.invoke(ctx, r)
	if refusal, refused := errors.AsType[*fault.Error](err); s.invocation.Answered != nil && (refused || err == nil) {
		if shown := s.invocation.Answered(r.Action, refusal); refused {
			return nil, shown
		}
	}
	return data, err
}

func (s *steps) invoke(ctx context.Context, r Request) (json.RawMessage, error) {
	s.mu.Lock()
	refusal := s.memory.Refusals[r.Key]
	s.mu.Unlock()
	if refusal != nil {
		return nil, refusal
	}
	limits, err := LimitsFor(s.invocation.Uses, r.Action)
	step := action.Step{Key: r.Key, Action: r.Action, Input: r.Input, Limits: limits, Wait: stepPatience}
	if s.call.Origin.Via == nil {
		step.Via = &access.Ref{ID: s.call.ActionID(), Name: s.call.ActionID()}
	}
	if err == nil && s.invocation.Shape != nil {
		err = s.invocation.Shape(&step)
	}
	if err != nil {
		return nil, err
	}
	switch result := s.call.Invoke(ctx, step); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !result.Status.Final():
		return nil, errWaiting
	case result.Error == nil:
		return result.Data, nil
	default:
		return nil, s.remember(ctx, r.Key, result.Error)
	}
}

// remember returns the refusal once it is stored.
func (s *steps) remember(ctx context.Context, key string, refusal *fault.Error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory.Refusals[key] = refusal
	if err := s.call.Checkpoint(ctx, s.memory); err != nil {
		return err
	}
	return refusal
}

// log leaves out the lines that an earlier run wrote.
func (s *steps) log(ctx context.Context, line string) error {
	if s.invocation.Log != nil {
		s.invocation.Log(line)
		return nil
	}
	if s.lines++; s.lines <= s.memory.Logged {
		return nil
	}
	s.memory.Logged = s.lines
	return s.call.Logf(ctx, "%s", line)
}

// LimitsFor confines a call to the resources that were declared with its capability.
// Whatever that call starts, such as a batch or an agent, may use beside it only
// the capabilities that were declared with no resource.
func LimitsFor(uses []Use, id string) (limits access.Limits, err error) {
	var anywhere bool
	for _, use := range uses {
		matches := access.Matches([]string{use.Capability}, id)
		if use.Resource == "" {
			limits.Allow, anywhere = append(limits.Allow, use.Capability), anywhere || matches
		} else if matches {
			limits.Resources = append(limits.Resources, use.Resource)
		}
	}
	switch {
	case anywhere:
		limits.Resources = nil
	case limits.Resources == nil:
		err = fault.New(fault.Forbidden, "the script called %.200s, which is not among the capabilities that it declares in uses", id)
	default:
		limits.Allow = append(limits.Allow, id)
	}
	return limits, err
}
