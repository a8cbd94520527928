package devops

import (
	"flag"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
)

var slowLimits = flag.Bool("slow-limits", false, "also try the limits that take minutes to reach")

func TestEveryLimitHoldsForAHook(t *testing.T) {
	if !*slowLimits {
		t.Skip("it takes -slow-limits")
	}
	for hook, seconds := range map[string]int{"health": 10, "restart": 120, "build": 900} {
		t.Run(hook, func(t *testing.T) {
			f := start(t)
			f.shop.Commit("state", "ok")
			// It would succeed, if it were let.
			f.shop.Hook(hook, fmt.Sprintf("sleep %d; echo still running; sleep 6", seconds-4))
			result := f.Actions.Wait(t.Context(), f.ada, f.begin("application.deploy", shopAt("main")), time.Duration(seconds)*time.Second+time.Minute)
			require.NotNil(t, result.Error, "%s", result.Data)
			assert.Contains(t, string(result.Error.Details), "still running")
			assert.Contains(t, string(result.Error.Details), fmt.Sprintf("%s was stopped at its limit of %d seconds", hook, seconds))
		})
	}
}

func TestEveryLimitHoldsForAnImage(t *testing.T) {
	f := start(t)
	f.shop.Commit("Dockerfile", "FROM scratch\n")
	timeout, err := exec.LookPath("timeout")
	require.NoError(t, err)
	// after is a build of which so much time has passed, and which has some seconds to go.
	after := func(passed time.Duration, toGo int) in {
		f.host.Write("bin/timeout", fmt.Sprintf(`#!/bin/sh
[ "$4" = docker ] || exec %[1]q "$@"
flag=$1 grace=$2 left=$(($3 - %[2]d))
shift 3
exec %[1]q "$flag" "$grace" "$left" "$@"`, timeout, int(passed.Seconds())))
		f.host.Write("bin/docker", fmt.Sprintf("#!/bin/sh\nsleep %d\necho %s >\"${2#--iidfile=}\"", toGo, imageID))
		return in{"application": "shop", "tag": "shop"}
	}
	assert.Equal(t, imageID, f.must("docker.build", after(29*time.Minute+30*time.Second, 0)).Get("id").Str)
	stopped := f.fails("docker.build", after(30*time.Minute-time.Second, 30), fault.OutcomeUnknown)
	assert.Contains(t, stopped.Message, "limit of 30 minutes")
}
