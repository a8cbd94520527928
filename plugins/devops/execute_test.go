package devops

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/plugins/devops/sshdtest"
)

func TestExecuteGivesBoundedScrubbedOutput(t *testing.T) {
	f := start(t)
	run := func(command string) commandResult {
		return kerneltest.Must[commandResult](f.Kernel, f.ada, "ssh.execute", onProd(in{"command": command}))
	}
	assert.Equal(t, commandResult{ExitCode: 3, Stdout: "it's 你好\n", Stderr: "red\uFFFD"},
		run(`cat; echo "it's" 你好; printf '\033[31mred\033[0m\000\377' >&2; exit 3`))

	f.host.Write("key", f.host.PrivateKey)
	assert.Equal(t, "[hidden]\nhttps://[hidden]@git.example.com/a\n", run(`cat "$HOME/key"; echo https://ada:token@git.example.com/a`).Stdout)

	long := run(`seq 1000000`)
	assert.True(t, long.Truncated)
	assert.Less(t, len(long.Stdout), 2*shownEnd+100)
	assert.True(t, strings.HasPrefix(long.Stdout, "1\n2\n") && strings.HasSuffix(long.Stdout, "\n1000000\n"))

	slow := f.must("ssh.execute", in{"command": "echo started; sleep 600", "timeoutSeconds": 1})
	assert.True(t, slow.Get("timedOut").Bool(), slow.Raw)
}

func TestACutShowsNoPartOfASecret(t *testing.T) {
	secret := strings.Repeat("s3cret", 500)
	for _, before := range []int{shownEnd - 100, keptEnd - 100} {
		var c capture
		for _, piece := range []string{strings.Repeat(".", before), secret, strings.Repeat(".", 4*keptEnd), secret, strings.Repeat(".", before)} {
			_, _ = c.Write([]byte(piece))
		}
		assert.NotContains(t, c.text(connection.NewScrubber(secret)), "s3cret")
	}
}

func TestADroppedCommandIsUnknown(t *testing.T) {
	f := start(t)
	result := f.begin("ssh.execute", in{"command": pause})
	f.awaitFile("reached", "\n")
	f.host.Drop()
	result = f.end(result)
	assert.Equal(t, action.Unknown, result.Status)
	assert.Equal(t, fault.OutcomeUnknown, result.Error.Code)

	f.host.Stop()
	f.fails("ssh.execute", in{"command": "true"}, fault.Unavailable)
	down := f.must("server.health_check", nil)
	assert.False(t, down.Get("healthy").Bool() || down.Get("machine").Exists(), down.Raw)
}

func TestNothingRunsOnTheWrongHostOrForTheWrongPerson(t *testing.T) {
	f := start(t)
	mark := `touch "$HOME/ran"`
	other := f.host.Connection("other")
	_, other["auth"].(in)["hostKey"] = sshdtest.NewKey(t)
	kerneltest.Must[json.RawMessage](f.Kernel, f.ada, "connection.create", other)
	assert.Contains(t, f.fails("ssh.execute", in{"connection": "other", "command": mark}, fault.Forbidden).Message, "not the pinned")
	f.fails("server.health_check", in{"connection": "other"}, fault.Forbidden)

	assert.Equal(t, fault.NotFound, f.Refusal(f.Person("Bob", access.Member), "ssh.execute", onProd(in{"command": mark})))
	agent := f.ada.Through(f.Agent("Ops", access.Limits{}))
	assert.Equal(t, action.Waiting, f.Call(agent, "ssh.execute", onProd(in{"command": mark})).Status)
	assert.NoFileExists(t, f.host.Path("ran"))
}
