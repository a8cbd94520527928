package mcpserver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

func TestTheBridgeOutlastsARestart(t *testing.T) {
	t.Parallel()
	server := rig.StartProcess(t)
	admin := server.Admin
	cmd := rig.Command(t, admin.Through(admin.Assistant).Env(), "mcp")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	answers := stream{t, bufio.NewScanner(stdout)}
	send := func(line string) gjson.Result {
		fmt.Fprintln(stdin, line)
		return answers.next()
	}
	assert.Equal(t, "atrium", send(hello).Get("result.serverInfo.name").Str)
	fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	assert.EqualValues(t, -32700, send("not JSON").Get("error.code").Int())

	// The line is longer than a scanner's usual limit.
	create := fmt.Sprintf(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"page_create","arguments":{"parent":%q,"title":"Long","markdown":%q}}}`,
		admin.Space, strings.Repeat("word ", 20000))
	assert.NotEmpty(t, send(create).Get("result.structuredContent.id").Str)
	server.Kill()
	assert.Contains(t, send(create).Get("error.message").Str, "no answer came from Atrium")
	server.Restart()
	assert.NotEmpty(t, send(create).Get("result.structuredContent.id").Str)
	assert.Len(t, admin.Titles(admin.Space), 2)

	require.NoError(t, stdin.Close())
	assert.False(t, answers.next().Exists())
	require.NoError(t, cmd.Wait())
}

func TestTheBridgeSpeaksTheStatelessRevision(t *testing.T) {
	t.Parallel()
	org, ann, client := start(t)
	org.Admin.Must("skill.save", in{"name": "审阅", "description": "Review.", "instructions": "Look for gaps."})
	request, _ := rig.MCPRequest("prompts/get", in{"name": "审阅"})
	line, err := json.Marshal(request)
	require.NoError(t, err)

	assert.Equal(t, "Look for gaps.", gjson.Get(rig.Run(t, client.Env(), string(line), "mcp").Stdout, "result.messages.0.content.text").Str)
	assert.Contains(t, gjson.Get(rig.Run(t, ann.Env(), string(line), "mcp").Stdout, "error.message").Str, "only agent tokens")
}
