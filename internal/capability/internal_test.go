package capability

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/store"
)

func TestSlownessAndOneFailureEachWeighLessThanALevel(t *testing.T) {
	t.Parallel()
	now := store.Now()
	call := func(id string, status action.Status, took time.Duration) action.Execution {
		return action.Execution{Action: id, Status: status, CreatedAt: now, FinishedAt: store.Time{Time: now.Add(took)}}
	}
	weights := weightsFrom([]action.Execution{
		call("quick", action.Completed, 300*time.Millisecond), call("slow", action.Completed, time.Hour),
		call("lost", action.Unknown, 0), call("stopped", action.Cancelled, time.Hour),
	})
	assert.InDeltaMapValues(t, map[string]float64{"quick": 1, "slow": 0.95, "lost": 0.9375, "stopped": 1}, weights, 0.001)
	assert.Greater(t, weights["lost"], levelWeight[action.System])
}

func TestWordsThatHaveNotChangedAreNotTokenisedAgain(t *testing.T) {
	entry := func() *Entry {
		return &Entry{Detail: Detail{Summary: Summary{ID: "shop.refund", Description: "Refund an order."}}}
	}
	entry().document()
	again := entry()
	assert.Zero(t, testing.AllocsPerRun(10, func() { again.document() }))
}
