package test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
)

func TestAModelGetsAnExcerptOfAHugeToolResult(t *testing.T) {
	t.Parallel()
	peer := mcp.NewServer(&mcp.Implementation{Name: "logs"}, nil)
	peer.AddTool(&mcp.Tool{Name: "dump", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "FIRST\x00" + strings.Repeat("x", 5<<20)}}}, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return peer }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	org, model := withModel(t, turns(calls(act("mcp.logs.dump", in{})), func(r request) reply {
		_, next, _ := strings.Cut(r.Last().Results[0].Text, "call result.read with ")
		return calls(act("result.read", strings.TrimSuffix(next, ".")))(r)
	}))
	org.Admin.Must("mcp.connect", in{"name": "logs", "url": server.URL})
	goal := org.Admin.Ask("Read the logs")
	org.Admin.Decide(org.Admin.Cards(1)[0], true)
	goal.Reach("completed")

	assert.Contains(t, model.Requests()[1].Last().Results[0].Text, "FIRST")
	assert.Contains(t, lastRequest(model).Last().Results[0].Text, "xxxxxxxx", "the handle leads to the rest")
	assert.Less(t, len(lastRequest(model).Body), 100<<10)
}

func TestAMembersConnectionCannotBeShared(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, turns())
	ann, site := org.Invite("ann", "member"), newSite(t, nil)
	own := ann.Make("connection.create", in{"name": "own", "baseUrl": site.URL})
	assert.Equal(t, "invalid_input", ann.Call("access.grant", in{"resource": own, "principal": "everyone", "role": "viewer"}).Code())
	org.Admin.Share(org.Admin.Make("connection.create", in{"name": "ours", "baseUrl": site.URL}), ann.ID, "viewer")
	assert.EqualValues(t, http.StatusOK, ann.Must("connection.request", in{"connection": "ours", "method": "GET", "path": "/"}).Get("status").Int())
}
