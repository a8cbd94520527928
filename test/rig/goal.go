package rig

import (
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/store"
)

// Goal is a goal that a user has set.
type Goal struct {
	ID, RunID string

	user *User
}

// Ask sets a goal for the General agent.
func (u *User) Ask(description string) Goal {
	u.org.t.Helper()
	return u.AskWith(In{"description": description})
}

// AskWith sets a goal.
func (u *User) AskWith(input In) Goal {
	u.org.t.Helper()
	reply := u.Do(http.MethodPost, "/api/agents/goals", input)
	require.Equal(u.org.t, http.StatusOK, reply.Status, reply.Body)
	return Goal{reply.Get("id").Str, reply.Get("runId").Str, u}
}

// Reach waits for a status, and fails if the goal ends in another.
func (g Goal) Reach(status string) gjson.Result {
	t := g.user.org.t
	t.Helper()
	goal := g.user.Await("goal.get", In{"id": g.ID}, func(goal gjson.Result) bool {
		return slices.Contains([]string{status, "completed", "failed", "cancelled"}, goal.Get("status").Str)
	})
	require.Equal(t, status, goal.Get("status").Str, "%s\n%s", goal.Raw, g.Steps().Raw)
	return goal
}

// Steps is the trace so far.
func (g Goal) Steps() gjson.Result { return g.get("/steps").Get("items") }

// Run is the run's summary.
func (g Goal) Run() gjson.Result { return g.get("") }

func (g Goal) get(part string) gjson.Result {
	t := g.user.org.t
	t.Helper()
	reply := g.user.Do(http.MethodGet, "/api/agents/runs/"+g.RunID+part, nil)
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	return reply.Result
}

// AwaitEnd waits for a goal whose asker can no longer ask how it stands.
func (o *Org) AwaitEnd(g Goal) {
	o.t.Helper()
	require.Eventually(o.t, func() bool {
		ended, err := o.Server.Kernel.DB.Holds(o.t.Context(), store.Expr("EXISTS (SELECT 1 FROM runs WHERE id = ? AND completed_at IS NOT NULL)", g.RunID))
		return err == nil && ended
	}, time.Minute, 20*time.Millisecond)
}
