package action_test

import (
	"context"
	"flag"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

var slowLimits = flag.Bool("slow-limits", false, "also try the limits that take minutes to reach")

// The clock moves only while everything sleeps, but every renewal of a lease in those hours is made.
func TestEveryLimitHoldsForALongAction(t *testing.T) {
	if !*slowLimits {
		t.Skip("it takes -slow-limits")
	}
	t.Setenv("ATRIUM_TEST_POSTGRES", "") // A wait on a socket would hold the clock still.
	synctest.Test(t, func(t *testing.T) {
		const limit = 6 * time.Hour
		type work struct {
			Seconds int `json:"seconds"`
		}
		o := newOffice(t)
		for id, effect := range map[string]action.Effect{"slow.read": action.Read, "slow.steps": action.External} {
			declare(o, action.Spec[work, work]{ID: id, Effect: effect, Long: true, Composite: effect == action.External,
				Run: func(ctx context.Context, _ *action.Call, in work) (work, error) {
					select {
					case <-time.After(time.Duration(in.Seconds) * time.Second):
						return in, nil
					case <-ctx.Done():
						return in, ctx.Err()
					}
				}})
		}
		o.Start()
		within, past := work{int(limit.Seconds()) - 1}, work{int(limit.Seconds()) + 1}
		inTime, read, steps := o.invoke(o.ada, "slow.read", within), o.invoke(o.ada, "slow.read", past), o.invoke(o.ada, "slow.steps", past)
		time.Sleep(limit)

		assert.Equal(t, action.Completed, o.ended(inTime).Status)
		for _, call := range []action.Result{read, steps} {
			failure := o.ended(call).Error.V
			requireFault(t, fault.Unavailable, failure)
			assert.Contains(t, failure.Message, "limit of 6h0m0s")
		}
	})
}
