// Package script runs JavaScript that others wrote.
//
// Each run has a new QuickJS engine in a child process, which is this program
// started again with no environment, files or network. A script's one way out is
// to call actions. Its clock and its random numbers come from its job, so the same
// answers lead it down the same path: that is how it waits without holding memory.
package script

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/fault"
)

// The limits of one run.
const (
	// DefaultTime counts computing only, not waiting for calls.
	DefaultTime = 5 * time.Second
	MaxMemory   = 128 << 20
	MaxCalls    = 1000
	// MaxMessage bounds the code, a result, and the calls that are made at one time, in bytes.
	MaxMessage = 16 << 20

	maxLogLines   = 200
	maxSleep      = time.Minute
	parallelCalls = 8
)

// Code is a module and those that it may import, by path.
type Code struct {
	Main    string            `json:"main"`
	Modules map[string]string `json:"modules"`
}

// Module is code that is one file.
func Module(source string) Code {
	return Code{Main: "main.js", Modules: map[string]string{"main.js": source}}
}

// Job is one call of an exported function.
type Job struct {
	Code     Code
	Function string
	Input    json.RawMessage
	// Context is added to the function's second argument.
	Context map[string]any
	// Seed decides Math.random, and Now is what the clock shows until the script sleeps.
	Seed string
	Now  time.Time
	// Time is [DefaultTime] unless it is set.
	Time time.Duration

	// Call runs an action, and is called concurrently. A fault is thrown in the
	// script. Any other error ends the run, and so does an unknown outcome, which
	// a script must not be able to catch and send again.
	Call func(context.Context, Request) (json.RawMessage, error)
	// InOrder makes calls that were asked for together one at a time, in the order asked.
	InOrder bool
	// Log and Progress may be nil. An error ends the run.
	Log      func(ctx context.Context, line string) error
	Progress func(ctx context.Context, done, total int64, message string) error

	depth int
}

// Request is one call that a script makes.
type Request struct {
	// Key is the same each time that the job is run, and differs for each call in it.
	Key    string
	Action string
	Input  json.RawMessage
}

// Run calls the job's function and returns its result as JSON. All that a script
// can do wrong comes back as a fault.
func (p *Pool) Run(ctx context.Context, job Job) (json.RawMessage, error) {
	if job.Function == "" {
		return nil, fault.New(fault.InvalidInput, "name the function to call")
	}
	return p.run(ctx, job)
}

// Exports loads code, which finds its syntax errors, and lists the functions that it exports.
func (p *Pool) Exports(ctx context.Context, code Code) (names []string, err error) {
	listed, err := p.run(ctx, Job{Code: code})
	if err != nil {
		return nil, err
	}
	return names, json.Unmarshal(listed, &names)
}

func (p *Pool) run(ctx context.Context, job Job) (json.RawMessage, error) {
	job.Time = cmp.Or(job.Time, DefaultTime)
	first, err := job.start()
	if err != nil {
		return nil, err
	}
	leave, err := p.admit(ctx, job.depth)
	if err != nil {
		return nil, err
	}
	defer leave()
	child, err := p.take(job.Code.fingerprint())
	if err != nil {
		return nil, err
	}
	r := run{job: job, child: child, patience: patienceFor(job.Time), seen: map[string]int{}}
	last, err := r.converse(ctx, first)
	p.release(child, err == nil && !last.exhausted())
	switch {
	case err != nil:
		return nil, err
	case last.Error != nil:
		return nil, last.Error.fault()
	}
	return last.Result, nil
}

// patienceFor is how long a child is waited for. It stops itself by the processor
// time that it has used, so that a busy machine fails no honest script. This is
// for when it does not.
func patienceFor(limit time.Duration) time.Duration { return 4*limit + 20*time.Second }

// run is the parent's side of one job.
type run struct {
	job      Job
	child    *child
	patience time.Duration
	calls    int
	logged   int
	seen     map[string]int
}

// converse takes turns with the child until the function has ended.
func (r *run) converse(ctx context.Context, next order) (report, error) {
	for {
		got, err := r.turn(ctx, next)
		if err != nil || len(got.Asks) == 0 {
			return got, err
		}
		if next.Answers, err = r.answer(ctx, got.Asks); err != nil {
			return report{}, err
		}
		next.Start = nil
	}
}

// turn lets the script run until it has ended or can only wait.
func (r *run) turn(ctx context.Context, next order) (report, error) {
	began := time.Now()
	limited, stop := context.WithTimeout(ctx, r.patience)
	defer stop()
	spare := context.AfterFunc(limited, r.child.kill)

	var got report
	err := r.child.send(next)
	for err == nil {
		if got, err = r.child.receive(); err != nil || got.Note == nil {
			break
		}
		err = r.note(ctx, *got.Note)
	}
	r.patience -= time.Since(began)
	switch killed := !spare(); {
	case ctx.Err() != nil:
		return got, context.Cause(ctx)
	case killed || errors.Is(err, errOutOfTime):
		return got, fault.New(fault.TooLarge, "the script computed for longer than its limit of %s and was stopped: look for a loop that never ends", r.job.Time)
	}
	return got, err
}

func (r *run) note(ctx context.Context, n note) error {
	if n.IsProgress {
		if r.job.Progress == nil {
			return nil
		}
		return r.job.Progress(ctx, n.Done, n.Total, n.Text)
	}
	switch r.logged++; {
	case r.job.Log == nil || r.logged > maxLogLines+1:
		return nil
	case r.logged > maxLogLines:
		return r.job.Log(ctx, "(the rest of the log is left out)")
	}
	return r.job.Log(ctx, n.Text)
}

// answer does all that a script asked for at one time. The answers go back
// together and in order, so timing never decides what it does next.
func (r *run) answer(ctx context.Context, asks []ask) ([]answer, error) {
	if r.calls += len(asks); r.calls > MaxCalls {
		return nil, fault.New(fault.TooLarge, "the script made more than %d calls and was stopped", MaxCalls)
	}
	var (
		answers = make([]answer, len(asks))
		stops   = make([]error, len(asks))
		group   errgroup.Group
	)
	group.SetLimit(parallelCalls)
	if r.job.InOrder {
		group.SetLimit(1)
	}
	for i, a := range asks {
		request := a.request(r.seen)
		group.Go(func() error {
			var err error
			if a.Sleep != nil {
				err = sleep(ctx, *a.Sleep)
			} else {
				answers[i].Data, err = r.call(ctx, request)
			}
			if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code != fault.OutcomeUnknown {
				answers[i].Error = refusal
			} else {
				stops[i] = err
			}
			return nil
		})
	}
	_ = group.Wait() // Each keeps its own error, so that the first in order is the one reported.
	return answers, cmp.Or(stops...)
}

func (r *run) call(ctx context.Context, request Request) (json.RawMessage, error) {
	if r.job.Call == nil {
		return nil, fault.New(fault.Forbidden, "this script may call nothing")
	}
	return r.job.Call(ctx, request)
}

func sleep(ctx context.Context, milliseconds float64) error {
	if milliseconds > float64(maxSleep.Milliseconds()) {
		return fault.New(fault.InvalidInput, "a script may sleep for at most %s at a time: a workflow can wait longer", maxSleep)
	}
	select {
	case <-time.After(time.Duration(milliseconds * float64(time.Millisecond))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
