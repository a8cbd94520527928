// Package jobtest is an office for the tests of batches and workflows: a real
// kernel with pages, a clock that can be moved, and an outside world that misbehaves to order.
package jobtest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
	"atrium/internal/org/oversight"
	"atrium/internal/workspace/page"
	"atrium/internal/workspace/search"
	"atrium/internal/workspace/tree"
)

// In is an action's input.
type In = map[string]any

// Office is one test's organisation.
type Office struct {
	*kerneltest.Kernel
	Tree *tree.Tree
	// Agent works for Ada, and Home is her space.
	Ada, Bob, Agent access.Authority
	Home            string
	// Stop ends the running of tasks, as a shutdown does.
	Stop func()

	t     *testing.T
	ahead atomic.Int64

	mu     sync.Mutex
	heard  []string
	answer func(context.Context, string) error
}

// The ways in which the outside world fails.
var (
	ErrBusy   = fault.New(fault.Unavailable, "the service is busy")
	ErrSilent = errors.New("the line went dead")
)

type text struct {
	Text string `json:"text"`
}

// New opens an office. Beside the actions on pages and tasks it has world.ask (a
// read), world.send (an outside write), and world.relay, which sends and then asks.
func New(t *testing.T) *Office {
	t.Helper()
	o := &Office{t: t, answer: func(context.Context, string) error { return nil }}
	options := storetest.Options(t)
	options.Clock = func() time.Time { return time.Now().Add(time.Duration(o.ahead.Load())) }
	o.Kernel = kerneltest.Open(t, options)
	k := o.Kernel.Kernel
	o.Tree = tree.New(k, search.New(k))
	k.Actions.Register(slices.Concat(o.Tree.Actions(), page.Actions(o.Tree, ""), oversight.Actions(k), o.world())...)
	o.Ada, o.Bob = o.Person("Ada", access.Member), o.Person("Bob", access.Member)
	o.Agent, o.Home = o.Ada.Through(o.Kernel.Agent("Helper", access.Limits{})), o.Space("Home", o.Ada)
	o.Stop = o.Start()
	return o
}

func (o *Office) world() []*action.Action {
	define := func(id string, effect action.Effect, composite bool, run func(context.Context, *action.Call, text) (text, error)) *action.Action {
		return action.Define(action.Spec[text, text]{
			ID: id, Name: id, Description: id, Effect: effect, Level: action.Business, Who: action.Anyone, Composite: composite, Run: run,
		})
	}
	hear := func(ctx context.Context, _ *action.Call, in text) (text, error) {
		o.mu.Lock()
		answer := o.answer
		o.heard = append(o.heard, in.Text)
		o.mu.Unlock()
		return in, answer(ctx, in.Text)
	}
	relay := func(ctx context.Context, c *action.Call, in text) (text, error) {
		for _, id := range []string{"world.send", "world.ask"} {
			input, _ := json.Marshal(text{id + " " + in.Text})
			switch result := c.Invoke(ctx, action.Step{Key: id, Action: id, Input: input, Terms: action.Terms{Approved: []string{id}}}); {
			case result.Error != nil:
				return in, result.Error
			case !result.Status.Final():
				return in, c.Suspend(time.Time{})
			}
		}
		return in, nil
	}
	return []*action.Action{
		define("world.ask", action.Read, false, hear), define("world.send", action.External, false, hear), define("world.relay", action.External, true, relay),
	}
}

// Answer sets how the outside world answers each text.
func (o *Office) Answer(answer func(ctx context.Context, text string) error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.answer = answer
}

// Heard is every text that has reached the outside world, sorted.
func (o *Office) Heard() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(slices.Values(o.heard))
}

// Pass moves the clock on.
func (o *Office) Pass(length time.Duration) { o.ahead.Add(int64(length)) }

// Must calls an action that should complete.
func (o *Office) Must(who access.Authority, id string, input any) gjson.Result {
	o.t.Helper()
	return gjson.ParseBytes(kerneltest.Must[json.RawMessage](o.Kernel, who, id, input))
}

// Begin starts a task, and returns its id.
func (o *Office) Begin(who access.Authority, id string, input any) string {
	o.t.Helper()
	result := o.Actions.Invoke(o.t.Context(), o.Request(who, id, input))
	require.Nil(o.t, result.Error)
	return result.TaskID
}

// Await repeats a read until what it has at a path is as wanted.
func (o *Office) Await(who access.Authority, id string, input any, path, want string) gjson.Result {
	o.t.Helper()
	for deadline := time.Now().Add(kerneltest.Patience); ; time.Sleep(20 * time.Millisecond) {
		data := o.Must(who, id, input)
		if data.Get(path).String() == want {
			return data
		}
		require.True(o.t, time.Now().Before(deadline), "%s never became %s in %s", path, want, data.Raw)
	}
}

// Card waits until a person has one approval to decide.
func (o *Office) Card(who access.Authority) gjson.Result {
	o.t.Helper()
	return o.Await(who, "approval.list", In{}, "items.#", "1").Get("items.0")
}

// Reply decides a person's one approval.
func (o *Office) Reply(who access.Authority, approve bool) {
	o.t.Helper()
	require.NoError(o.t, o.Decide(who, o.Card(who).Get("id").Str, approve))
}
