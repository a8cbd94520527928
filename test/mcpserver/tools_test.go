package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

var fixedTools = []string{"search", "describe", "call", "resume", "read_result"}

func TestOnlyAgentTokensGetIn(t *testing.T) {
	t.Parallel()
	org, ann, client := start(t)
	stranger := org.Stranger().MCP("tools/list", nil)
	assert.Equal(t, http.StatusUnauthorized, stranger.Status)
	assert.Equal(t, `Bearer resource_metadata="`+org.URL+`/.well-known/oauth-protected-resource/api/mcp"`, stranger.Header.Get("WWW-Authenticate"))

	personal := ann.MCP("tools/list", nil)
	assert.Equal(t, http.StatusForbidden, personal.Status)
	assert.Contains(t, personal.Message(), "make an agent token at "+org.URL+"/account")

	body, headers := rig.MCPRequest("tools/list", nil)
	assert.Equal(t, http.StatusForbidden, client.SendMCP(body, append(headers, "Origin", "https://elsewhere.example")...).Status)
	assert.Equal(t, http.StatusRequestEntityTooLarge, client.SendMCP(strings.Repeat(" ", 5<<20), headers...).Status)
	assert.Equal(t, http.StatusBadRequest, client.SendMCP("{", headers...).Status)
	assert.Equal(t, "private", client.MCP("tools/list", nil).Get("result.cacheScope").Str)
}

func TestTheToolLeavesTheSameRecordAsTheAction(t *testing.T) {
	t.Parallel()
	org, ann, client := start(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html><body><p>No title here.")
	}))
	defer site.Close()
	input := in{"url": site.URL, "maxPages": 1}

	byREST := client.Call("seo.website.scan", input)
	require.Equal(t, http.StatusOK, byREST.Status, byREST.Body)
	byMCP := client.Tool("seo_scan_website", input)
	assert.Equal(t, byREST.Get("data.findings").Raw, byMCP.Get("structuredContent.findings").Raw)
	assert.NotEmpty(t, byMCP.Get("structuredContent.findings").Array())

	records := org.Admin.Must("audit.list", in{"capability": "seo.website.scan"}).Get("items").Array()
	require.Len(t, records, 2)
	const same = "{capability,effect,person,agent,chain,status,runId}"
	assert.JSONEq(t, records[1].Get(same).Raw, records[0].Get(same).Raw)
	assert.Equal(t, records[0].Get("id").Str, byMCP.Get("_meta.atrium/executionId").Str)

	page := client.Tool("page_create", in{"parent": ann.Space, "title": "Findings", "markdown": "One."})
	require.NotEmpty(t, page.Get("structuredContent.id").Str, page.Raw)
	ann.Must("run.undo", in{"id": records[0].Get("runId").Str})
	assert.NotContains(t, ann.Titles(ann.Space), "Findings")
}

func TestTheListIsShortAndFiltered(t *testing.T) {
	t.Parallel()
	org, ann, client := start(t)
	usual := toolNames(client)
	assert.Subset(t, usual, append([]string{"seo_scan_website", "page_create"}, fixedTools...))
	assert.Less(t, len(usual), 20)

	for p := range 3 {
		manifest := fmt.Appendf(nil, "name: shop%d\nversion: '1'\ndescription: Shops.\nconnections: [{name: shop, optional: true}]\nactions:\n", p)
		for i := range 1667 {
			manifest = fmt.Appendf(manifest, "- {id: shop%d.item%d.get, name: Item, description: Get lot%dx%[2]d., http: {connection: shop, method: GET, path: /}}\n", p, i, p)
		}
		org.Admin.InstallPlugin(rig.Folder(map[string]string{"plugin.yaml": string(manifest)}))
	}
	assert.Equal(t, usual, toolNames(client))
	assert.Equal(t, "shop2.item77.get", client.Tool("search", in{"query": "lot2x77"}).Get("structuredContent.items.0.id").Str)

	agent := ann.Make("agent.create", in{
		"name": "Reader", "mcpTools": []string{"page.get", "page.create", "token.create", "audit.list", "shop1.*"}, "deniedCapabilities": []string{"page.create"},
	})
	reader := ann.Through(agent)
	chosen := toolNames(reader)
	assert.Len(t, chosen, 40)
	assert.Equal(t, append(slices.Clone(fixedTools), "page_get", "shop1_get_item0"), chosen[:7])

	creation := in{"parent": ann.Space, "title": "Mine", "markdown": ""}
	assert.Equal(t, "forbidden", errorCode(reader.Tool("page_create", creation)))
	assert.Equal(t, "forbidden", errorCode(call(reader, "page.create", creation)))
	assert.Equal(t, "not_found", errorCode(reader.Tool("describe", in{"id": "page.create"})))
	assert.Contains(t, reader.MCP("tools/call", in{"name": "nothing"}).Message(), "use search")
}

func TestAnApprovalIsDecidedElsewhereAndResumed(t *testing.T) {
	t.Parallel()
	org, ann, _ := start(t, rig.Env{"ATRIUM_PUBLIC_URL": "https://atrium.example.com"})
	client := ann.Through(ann.Make("agent.create", in{"name": "Careful", "policy": in{"requireApprovalFor": []string{"page.create"}}}))
	asked := client.Tool("page_create", in{"parent": ann.Space, "title": "Plan", "markdown": ""})
	card, handle := asked.Get("structuredContent.approvalId").Str, asked.Get("structuredContent.handle").Str
	assert.Equal(t, "https://atrium.example.com/approvals/"+card, asked.Get("structuredContent.approvalUrl").Str)
	assert.Contains(t, asked.Get("content.0.text").Str, "https://atrium.example.com/approvals/"+card)
	assert.Contains(t, asked.Get("content.0.text").Str, handle)

	decision := in{"id": card, "approve": true}
	assert.Equal(t, "forbidden", errorCode(call(client, "approval.decide", decision)))
	assert.Equal(t, "forbidden", errorCode(client.Tool("approval_decide", decision)))
	assert.Equal(t, "forbidden", errorCode(call(client, "token.create", in{"name": "Mine"})))
	assert.Equal(t, "waiting", client.Tool("resume", in{"handle": handle, "waitSeconds": 0}).Get("structuredContent.status").Str)
	assert.NotContains(t, ann.Titles(ann.Space), "Plan")

	ann.Must("approval.decide", decision)
	made := client.Tool("resume", in{"handle": handle, "waitSeconds": 45}).Get("structuredContent.id").Str
	assert.Equal(t, "Plan", ann.Must("page.get", in{"id": made}).Get("title").Str)
	assert.Equal(t, made, client.Tool("resume", in{"handle": handle}).Get("structuredContent.id").Str)
	assert.Equal(t, "not_found", errorCode(org.Admin.Through(org.Admin.Assistant).Tool("resume", in{"handle": handle})))

	handle = client.Tool("page_create", in{"parent": ann.Space, "title": "Other", "markdown": ""}).Get("structuredContent.handle").Str
	ann.Decide(ann.Cards(1)[0], false)
	assert.Contains(t, client.Tool("resume", in{"handle": handle}).Get("content.0.text").Str, "ann declined")
}

func TestCallsKeepTheirDataWhole(t *testing.T) {
	t.Parallel()
	_, ann, client := start(t)

	t.Run("a long id", func(t *testing.T) {
		const id = "9007199254740993"
		table := ann.Make("table.create", in{"parent": ann.Space, "name": "Orders", "columns": []in{{"name": "order", "type": "integer"}}})
		client.Tool("table_upsert", in{"table": table, "rows": []in{{"order": json.RawMessage(id)}}})
		found := call(client, "table.query", in{"table": table, "filter": []in{{"column": "order", "op": "eq", "value": json.RawMessage(id)}}})
		assert.Equal(t, id, found.Get("structuredContent.items.0.values.order").String())
		assert.Contains(t, found.Get("content.0.text").Str, id)
		assert.Contains(t, client.MCP("resources/read", in{"uri": "atrium://tables/" + table}).Get("result.contents.0.text").Str, id)
	})

	t.Run("a large result", func(t *testing.T) {
		text := strings.Repeat("合同 \"terms\" ", 4000) + "The end."
		first := client.Tool("page_get", in{"id": ann.Page(ann.Space, "Long", text)})
		whole, handle := first.Get("content.0.text").Str, first.Get("structuredContent.handle").Str
		assert.LessOrEqual(t, len(whole), 16000)
		assert.Contains(t, first.Get("content.1.text").Str, handle)
		for next := first.Get("structuredContent.next").Int(); next > 0; {
			part := client.Tool("read_result", in{"handle": handle, "offset": next, "length": 16000}).Get("structuredContent")
			whole, next = whole+part.Get("text").Str, part.Get("next").Int()
		}
		var page struct{ Markdown string }
		require.NoError(t, json.Unmarshal([]byte(whole), &page))
		assert.Equal(t, text, strings.TrimSpace(page.Markdown))
	})

	t.Run("bad input, and input as a string", func(t *testing.T) {
		refused := call(client, "page.create", in{"titel": "Typo"})
		assert.Equal(t, "invalid_input", errorCode(refused))
		assert.Contains(t, refused.Get("content.1.text").Str, `"markdown"`)
		once := in{"capability": "page.create", "input": `{"parent":"` + ann.Space + `","title":"Once","markdown":""}`, "idempotencyKey": "once"}
		made := client.Tool("call", once).Get("structuredContent.id").Str
		assert.NotEmpty(t, made)
		assert.Equal(t, made, client.Tool("call", once).Get("structuredContent.id").Str)
	})
}

func TestAnActionsQuestionIsBoundToItsCaller(t *testing.T) {
	t.Parallel()
	org, ann, client := start(t)
	org.Admin.InstallPlugin(rig.Folder(map[string]string{
		"plugin.yaml": `{name: quiz, version: "1", description: Asks., actions: [{id: quiz.ask, name: Ask, description: Asks., effect: read,
  input: {type: object, properties: {mcpClient: {}}}, script: {file: scripts/main.js}}]}`,
		"scripts/main.js": `export const ask = ({mcpClient: {state}}) => state ? {state} : {inputRequests: {where: {method: "roots/list"}}, state: "kept"}`,
	}))
	able := in{"io.modelcontextprotocol/clientCapabilities": in{"roots": in{}}}
	asked := client.MCP("tools/call", in{"name": "quiz_ask", "arguments": in{"mcpClient": in{"state": "forged"}}, "_meta": able})
	require.Equal(t, "input_required", asked.Get("result.resultType").Str, asked.Body)
	again := in{"name": "quiz_ask", "requestState": asked.Get("result.requestState").Str, "_meta": able}
	assert.Equal(t, "kept", client.MCP("tools/call", again).Get("result.structuredContent.state").Str)
	assert.Contains(t, ann.Through(ann.Assistant).MCP("tools/call", again).Message(), "belongs to another call")
	assert.Contains(t, client.MCP("tools/call", in{"name": "quiz_ask"}).Message(), "needs a client that can do roots")
}
