// Package mcpserver tests /api/mcp, its OAuth sign-in and atrium mcp from outside.
package mcpserver

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type in = rig.In

// start gives a member, and an MCP client that acts as her assistant.
func start(t *testing.T, envs ...rig.Env) (org *rig.Org, ann, client *rig.User) {
	t.Helper()
	org = rig.Start(t, envs...)
	ann = org.Invite("ann", "member")
	return org, ann, ann.Through(ann.Assistant)
}

func toolNames(client *rig.User) []string {
	return rig.Strings(client.MCP("tools/list", nil).Get("result.tools.#.name"))
}

func call(client *rig.User, capability string, input any) gjson.Result {
	return client.Tool("call", in{"capability": capability, "input": input})
}

func errorCode(result gjson.Result) string { return result.Get("structuredContent.error.code").Str }

const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

// stream is the messages of an open answer.
type stream struct {
	t     *testing.T
	lines *bufio.Scanner
}

func listen(t *testing.T, client *rig.User, notifications in) stream {
	t.Helper()
	body, headers := rig.MCPRequest("subscriptions/listen", in{"notifications": notifications})
	response := client.Open(http.MethodPost, "/api/mcp", body, headers...)
	t.Cleanup(func() { _ = response.Body.Close() })
	s := stream{t, bufio.NewScanner(response.Body)}
	require.Equal(t, "notifications/subscriptions/acknowledged", s.next().Get("method").Str)
	return s
}

// next is empty once the stream has ended.
func (s stream) next() gjson.Result {
	for s.lines.Scan() {
		if data := strings.TrimPrefix(s.lines.Text(), "data: "); strings.HasPrefix(data, "{") {
			return gjson.Parse(data)
		}
	}
	return gjson.Result{}
}
