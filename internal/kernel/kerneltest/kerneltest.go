// Package kerneltest runs a real kernel for a feature's tests.
package kerneltest

import (
	"context"
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

// Patience is how long a test waits for something that should be quick.
const Patience = time.Minute

// Kernel is a kernel that lasts as long as one test.
type Kernel struct {
	*kernel.Kernel
	t testing.TB
}

// New opens a kernel on an empty database, and starts running tasks.
func New(t testing.TB) *Kernel {
	t.Helper()
	k := Open(t, storetest.Options(t))
	k.Start()
	return k
}

// Open opens a kernel that runs no tasks until [Kernel.Start]. Opening the same
// options twice gives two nodes, or a restart.
func Open(t testing.TB, options store.Options) *Kernel {
	t.Helper()
	k, err := kernel.Open(t.Context(), options, "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, k.DB.Close()) })
	return &Kernel{k, t}
}

// Start runs tasks until stop is called or the test ends.
func (k *Kernel) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- k.Tasks.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(k.t, <-done)
	})
	k.t.Cleanup(stop)
	return stop
}

// Person adds a person, and returns their own authority.
func (k *Kernel) Person(name string, role access.Standing) access.Authority {
	k.t.Helper()
	return access.As(k.add(access.Principal{ID: ids.New("usr"), Kind: access.Person, Name: name, Role: role}))
}

// Agent adds an agent that borrows its asker's rights, and returns its id.
func (k *Kernel) Agent(name string, limits access.Limits) string {
	k.t.Helper()
	return k.add(access.Principal{ID: ids.New("agt"), Kind: access.Agent, Name: name, Borrows: true, Limits: store.AsJSON(limits)})
}

func (k *Kernel) add(p access.Principal) string {
	k.t.Helper()
	p.Active = true
	require.NoError(k.t, k.Access.SavePrincipal(k.t.Context(), p))
	return p.ID
}

// Space adds a root resource that a person owns, and returns its id.
func (k *Kernel) Space(title string, owner access.Authority) string {
	k.t.Helper()
	id := ids.New("spc")
	require.NoError(k.t, k.Access.AddRoot(k.t.Context(), access.Resource{ID: id, Kind: "space", Title: title}, owner.Chain[0]))
	return id
}

// Grant sets a principal's role on a resource.
func (k *Kernel) Grant(resource, principal string, role access.Role) {
	k.t.Helper()
	_, err := k.Access.SetGrant(k.t.Context(), resource, principal, role)
	require.NoError(k.t, err)
}

// Request makes the request for an action.
func (k *Kernel) Request(who access.Authority, id string, input any) action.Request {
	k.t.Helper()
	raw, err := json.Marshal(input)
	require.NoError(k.t, err)
	return action.Request{Origin: action.Origin{Authority: who}, Action: id, Input: raw}
}

// Call invokes an action and waits for its task, but not for an approval.
func (k *Kernel) Call(who access.Authority, id string, input any) action.Result {
	k.t.Helper()
	result := k.Actions.Invoke(k.t.Context(), k.Request(who, id, input))
	if result.Status == action.Waiting {
		return result
	}
	return k.Actions.Wait(k.t.Context(), who, result, Patience)
}

// Must calls an action that should complete, and returns its output.
func Must[Out any](k *Kernel, who access.Authority, id string, input any) Out {
	k.t.Helper()
	result := k.Call(who, id, input)
	require.Equal(k.t, action.Completed, result.Status, "%s: %v", id, result.Error)
	var out Out
	require.NoError(k.t, json.Unmarshal(result.Data, &out))
	return out
}

// Refusal calls an action that should fail, and returns the code of its fault.
func (k *Kernel) Refusal(who access.Authority, id string, input any) fault.Code {
	k.t.Helper()
	result := k.Call(who, id, input)
	require.NotNil(k.t, result.Error, "%s is %s", id, result.Status)
	return result.Error.Code
}

// Caller looks up an authority's principals.
func (k *Kernel) Caller(who access.Authority) access.Caller {
	k.t.Helper()
	caller, err := k.Access.Resolve(k.t.Context(), who)
	require.NoError(k.t, err)
	return caller
}

// Decide answers an approval.
func (k *Kernel) Decide(who access.Authority, approval string, approve bool) error {
	k.t.Helper()
	return k.DB.Write(k.t.Context(), func(ctx context.Context) error {
		caller, err := k.Access.Resolve(ctx, who)
		if err == nil {
			_, err = k.Actions.Decide(ctx, caller, approval, approve, "")
		}
		return err
	})
}

// Await returns the next value on a channel, or fails the test if none comes.
func Await[T any](t testing.TB, signal <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-signal:
	case <-time.After(Patience):
		require.FailNow(t, "the awaited signal never came")
	}
	return value
}
