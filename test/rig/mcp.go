package rig

import (
	"maps"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// MCPRequest is the body and the headers of a request of revision 2026-07-28.
func MCPRequest(method string, params In) (body In, headers []string) {
	const revision = "2026-07-28"
	meta := In{"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": In{}}
	more, _ := params["_meta"].(In)
	maps.Copy(meta, more)
	all := In{}
	maps.Copy(all, params)
	all["_meta"] = meta
	headers = append(MCPHeaders(), "Mcp-Protocol-Version", revision, "Mcp-Method", method)
	for _, field := range []string{"name", "uri"} {
		if name, given := params[field].(string); given {
			headers = append(headers, "Mcp-Name", name)
		}
	}
	return In{"jsonrpc": "2.0", "id": 1, "method": method, "params": all}, headers
}

// MCPHeaders are those that every revision wants.
func MCPHeaders(more ...string) []string {
	return append([]string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, more...)
}

// MCP sends one request. The reply's JSON is the answer, and its Body holds the notifications too.
func (u *User) MCP(method string, params In) Reply {
	u.org.t.Helper()
	body, headers := MCPRequest(method, params)
	return u.SendMCP(body, headers...)
}

// SendMCP is [User.MCP] for a message that the test has put together.
func (u *User) SendMCP(message any, headers ...string) Reply {
	u.org.t.Helper()
	reply := u.Do(http.MethodPost, "/api/mcp", message, headers...)
	for line := range strings.Lines(reply.Body) {
		if data, isData := strings.CutPrefix(line, "data: "); isData {
			reply.Result = gjson.Parse(data)
		}
	}
	return reply
}

// Tool calls an MCP tool, and returns its result, which may be marked as an error.
func (u *User) Tool(name string, arguments any) gjson.Result {
	u.org.t.Helper()
	reply := u.MCP("tools/call", In{"name": name, "arguments": arguments})
	require.True(u.org.t, reply.Get("result").Exists(), "%s: %s", name, reply.Body)
	return reply.Get("result")
}
