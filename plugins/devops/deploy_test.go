package devops

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

func TestDeployGoesLiveAndRollsBackWhatIsUnhealthy(t *testing.T) {
	f := start(t)
	f.shop.Hook("build", `[ ! -e broken ] || { echo "line 7: no such thing"; exit 1; }; echo "$COMMIT" >built`)
	first := f.shop.Commit("state", "ok 1")
	assert.Equal(t, first, f.must("application.deploy", in{"application": "shop"}).Get("commit").Str)
	assert.Equal(t, first+"\n", f.host.Read("apps/shop/current/built"))

	second := f.shop.Commit("state", "ok 2")
	f.shop.Git("tag", "-a", "-m", "Two", "v2")
	assert.Equal(t, first, f.must("application.deploy", shopAt("v2")).Get("previous").Str)
	assert.Equal(t, "ok 2", f.host.Read("running"))

	f.shop.Commit("state", "crashed")
	failure := f.fails("application.deploy", shopAt("main"), fault.Conflict)
	assert.Contains(t, failure.Message, "rolled back: "+second+" is live")
	assert.Contains(t, string(failure.Details), "crashed")
	assert.True(t, failure.Partial, "no retry may restart it again")
	assert.Equal(t, "ok 2", f.host.Read("running"))
	assert.JSONEq(t, fmt.Sprintf(`[{"name": "shop", "state": "healthy", "commit": %q, "previous": %q, "lastDeploy": "rolled_back"}]`, second, first),
		f.must("server.health_check", nil).Get("applications").Raw)

	f.shop.Commit("broken", "")
	f.host.Write("running", "ok, and never restarted")
	assert.Contains(t, string(f.fails("application.deploy", shopAt("main"), fault.Conflict).Details), "line 7")
	assert.Equal(t, "ok, and never restarted", f.host.Read("running"))
	assert.Equal(t, []string{"1-" + first, "2-" + second}, f.releases())

	require.NoError(t, os.RemoveAll(f.host.Path("source")))
	assert.False(t, f.fails("application.deploy", shopAt("main"), fault.Unavailable).Partial)
	f.must("application.deploy", shopAt(first))
	assert.Equal(t, "ok 1", f.host.Read("running"), "going back needs no repository")
}

func TestDeploySaysWhenNothingHealthyIsLeft(t *testing.T) {
	f := start(t)
	f.shop.Commit("state", "crashed")
	f.shop.Hook("restart", `cp state "$HOME/running"; exit 1`)
	assert.Contains(t, f.fails("application.deploy", shopAt("main"), fault.Conflict).Message, "no earlier release")
	assert.Contains(t, f.fails("application.deploy", shopAt("main"), fault.Conflict).Message, "may be down")

	checked := f.must("server.health_check", in{"application": "shop"})
	assert.False(t, checked.Get("healthy").Bool())
	assert.Contains(t, checked.Get("problems").Raw, "shop fails its health check")
	assert.Contains(t, checked.Get("log").Str, "crashed")
}

func TestDeployKeepsFiveReleasesAndWaitsForNoDaemon(t *testing.T) {
	f := start(t)
	commit := f.shop.Commit("state", "ok")
	// What a hook leaves running must hold up neither this deployment nor the next.
	f.shop.Hook("restart", `cp state "$HOME/running"; (while [ -d "$HOME" ]; do sleep 0.2; done) &`)
	for range 6 {
		f.must("application.deploy", shopAt(commit))
	}
	assert.Len(t, f.releases(), 5)
	assert.Equal(t, "2-"+commit, f.releases()[0])
}

func TestADroppedDeploymentIsUnknownAndFinishesOnTheServer(t *testing.T) {
	f := start(t)
	f.shop.Commit("state", "ok")
	f.must("application.deploy", shopAt("main"))
	f.shop.Commit("state", "crashed")
	f.shop.Hook("build", pause+"; echo printed after the drop")

	result := f.begin("application.deploy", shopAt("main"))
	f.awaitFile("reached", "\n")
	assert.Contains(t, f.fails("application.deploy", shopAt("main"), fault.Conflict).Message, "under way")
	f.host.Drop()
	assert.Equal(t, action.Unknown, f.end(result).Status)
	assert.Equal(t, "running", f.must("server.health_check", nil).Get("applications.0.lastDeploy").Str)

	f.host.Write("go", "")
	f.awaitFile("apps/shop/.outcome", "rolled_back\n")
	assert.Equal(t, "ok", f.host.Read("running"))
	assert.Equal(t, "\n", f.host.Read("reached"), "it was sent once")
}

func TestAnAgentDeploysTheCommitThatWasApproved(t *testing.T) {
	f := start(t)
	approved := f.shop.Commit("state", "ok approved")
	agent := f.ada.Through(f.Agent("Ops", access.Limits{Allow: []string{"application.*"}}))
	assert.Equal(t, fault.Forbidden, f.Refusal(agent, "ssh.execute", onProd(in{"command": "true"})))
	assert.Equal(t, fault.NotFound, f.Refusal(agent, "application.deploy", onProd(in{"application": "nothing"})), "before any card")

	result := f.Call(agent, "application.deploy", shopAt("main"))
	require.Equal(t, action.Waiting, result.Status)
	record, err := f.Actions.Execution(t.Context(), result.ExecutionID)
	require.NoError(t, err)
	assert.Equal(t, approved, gjson.GetBytes(record.Input.V, "commit").Str)
	assert.Empty(t, f.host.Read("running"))

	f.shop.Commit("state", "ok, but pushed later")
	require.NoError(t, f.Decide(f.ada, result.ApprovalID, true))
	require.Equal(t, action.Completed, f.end(result).Status)
	assert.Equal(t, "ok approved", f.host.Read("running"))
	f.fails("application.deploy", in{"application": "shop", "ref": "main", "commit": approved}, fault.Conflict)
}

func TestNamesStayTextOnTheServer(t *testing.T) {
	f := start(t)
	f.shop.Commit("state", "ok")
	branch := `分支'$(touch${IFS}$HOME/ran)'";touch${IFS}$HOME/ran;"`
	f.shop.Git("branch", branch)
	f.must("application.deploy", shopAt(branch))
	assert.NoFileExists(t, f.host.Path("ran"))

	f.shop.Git("tag", "both")
	f.shop.Commit("state", "ok 2")
	f.shop.Git("branch", "both")
	for ref, code := range map[string]fault.Code{
		"--upload-pack=true": fault.InvalidInput, "a\x00b": fault.InvalidInput, "both": fault.InvalidInput, "ma*": fault.NotFound,
	} {
		f.fails("application.deploy", shopAt(ref), code)
	}
	f.fails("application.deploy", in{"application": "../shop"}, fault.InvalidInput)

	require.NoError(t, os.Remove(f.host.Path("apps/shop/health")))
	assert.Contains(t, f.fails("application.deploy", shopAt("refs/tags/both"), fault.InvalidInput).Message, "health must be an executable")
}
