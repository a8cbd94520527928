package mcpclient_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/capability"
	"atrium/internal/extend/connection/connectiontest"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// method reads which JSON-RPC method a request is for.
func method(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return gjson.GetBytes(body, "method").Str
}

func TestALongIDIsTheSameEndToEnd(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, revision string) {
		f := start(t)
		assert.Equal(t, revision, f.connect("shop", handler(newPeer(nil), revision)).Get("protocol").Str)
		out := f.must("mcp.shop.echo", json.RawMessage(`{"id":9007199254740993}`))
		assert.Contains(t, out.Get("text").Str, "9007199254740993")
		assert.Equal(t, "9007199254740993", out.Get("data.id").Raw)
	})
}

func TestResultsAndErrorsHaveOneShape(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, revision string) {
		f, peer := start(t), newPeer(nil)
		answers := func(name string, result *mcp.CallToolResult, err error) {
			peer.AddTool(described(name, ""), func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result, err })
		}
		answers("mixed", &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.TextContent{Text: "One"}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("png")},
			&mcp.TextContent{Text: "Two"}, &mcp.ResourceLink{URI: "shop://terms", Name: "terms"},
		}}, nil)
		answers("fails", &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "No such order."}}}, nil)
		answers("refuses", nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Bad order."})
		says(peer, "list", func() string { return `[1, 2]` })
		peer.AddResource(&mcp.Resource{URI: "shop://terms", Name: "Refund terms"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "Thirty days."}}}, nil
		})
		f.connect("shop", handler(peer, revision))

		assert.JSONEq(t, `{"text": "One\nTwo", "content": [
			{"type": "image", "mimeType": "image/png", "data": "cG5n"}, {"type": "link", "uri": "shop://terms", "name": "terms"}]}`, f.must("mcp.shop.mixed", in{}).Raw)
		assert.Equal(t, "[1,2]", f.must("mcp.shop.list", in{}).Get("data").Raw)
		for name, want := range map[string]string{"fails": "No such order.", "refuses": "Bad order."} {
			result := f.Call(f.admin, "mcp.shop."+name, in{})
			assert.Equal(t, action.Failed, result.Status)
			assert.Contains(t, result.Error.Message, want)
		}
		assert.Equal(t, "ready", f.get("shop", "status").Str)

		terms, err := f.catalog.Get(t.Context(), f.Caller(f.ann), "mcp.shop.resources.Refund_terms")
		require.NoError(t, err)
		assert.Equal(t, capability.Resource, terms.Type)
		assert.Contains(t, terms.Description, `mcp.shop.resources.read and the uri "shop://terms"`)
		assert.Equal(t, "Thirty days.", f.must("mcp.shop.resources.read", in{"uri": "shop://terms"}).Get("text").Str)
	})
}

func TestAnExpiredSessionIsOpenedAgainOnce(t *testing.T) {
	f := start(t)
	var greetings, calls, refusals atomic.Int32
	peer := newPeer(nil)
	says(peer, "refund", func() string { calls.Add(1); return "Done." })
	next := handler(peer, withSessions)
	f.connect("shop", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch method := method(r); {
		case method == "initialize":
			greetings.Add(1)
		case method == "tools/call" && refusals.Add(-1) >= 0:
			http.NotFound(w, r)
			return
		}
		next.ServeHTTP(w, r)
	}))
	refusals.Store(1)
	f.must("mcp.shop.refund", in{})
	assert.Equal(t, []int32{2, 1}, []int32{greetings.Load(), calls.Load()})

	refusals.Store(100)
	assert.Equal(t, action.Failed, f.Call(f.admin, "mcp.shop.refund", in{}).Status)
	assert.EqualValues(t, 98, refusals.Load())
}

func TestARefundWhoseAnswerIsLostIsNeverSentAgain(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, revision string) {
		f := start(t)
		var calls atomic.Int32
		next := handler(newPeer(nil), revision)
		f.connect("shop", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if method(r) != "tools/call" {
				next.ServeHTTP(w, r)
				return
			}
			switch calls.Add(1) {
			case 2:
				w.Header().Set("Content-Type", "text/event-stream")
				w.WriteHeader(http.StatusOK)
			case 3:
				w.WriteHeader(http.StatusBadGateway)
			default:
				panic(http.ErrAbortHandler)
			}
		}))
		for sent := range int32(3) {
			assert.Equal(t, action.Unknown, f.Call(f.admin, "mcp.shop.echo", in{}).Status)
			assert.Equal(t, sent+1, calls.Load())
		}
		f.must("mcp.update", in{"id": "shop", "tools": []in{{"name": "echo", "effect": "read"}}})
		assert.Equal(t, fault.Unavailable, f.Refusal(f.admin, "mcp.shop.echo", in{}))
	})
}

func TestFiveCallsMeetAnExpiredToken(t *testing.T) {
	f, provider := start(t), connectiontest.Start(t)
	var refused atomic.Pointer[sync.WaitGroup]
	peer, mux := newPeer(nil), http.NewServeMux()
	peer.AddTool(described("token", ""), func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Extra.Header.Get("Authorization")}}}, nil
	})
	next, address := handler(peer, stateless), f.serve(mux).URL+"/mcp"
	mux.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(in{"resource": address, "authorization_servers": []string{provider.URL}})
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if provider.Account(r) != "" {
			next.ServeHTTP(w, r)
			return
		}
		if all := refused.Load(); all != nil && method(r) == "tools/call" {
			all.Done()
			all.Wait()
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	assert.Equal(t, "signed_out", f.must("mcp.connect", in{"name": "shop", "url": address}).Get("status").Str)
	f.must("connection.signin.finish", provider.Grant(t, f.must("mcp.signin", in{"id": "shop"}).Get("url").Str, "acme"))
	require.Equal(t, `["ready",2]`, f.get("shop", "[status,toolCount]").Raw)
	f.must("mcp.update", in{"id": "shop", "tools": []in{{"name": "token", "effect": "read"}}})
	f.must("mcp.shop.token", in{})

	for round := 1; round <= 2; round++ {
		provider.Expire()
		refused.Store(&sync.WaitGroup{})
		refused.Load().Add(5)
		var calls sync.WaitGroup
		for range 5 {
			calls.Go(func() {
				assert.JSONEq(t, `{"text": "Bearer [hidden]"}`, string(f.Call(f.ann, "mcp.shop.token", in{}).Data))
			})
		}
		calls.Wait()
		assert.Equal(t, round, provider.Refreshes())
	}
	refused.Store(nil)
	provider.Revoke()
	assert.Contains(t, f.Call(f.ann, "mcp.shop.echo", in{}).Error.Message, "must sign in")
	assert.Equal(t, "signed_out", f.get("shop", "status").Str)
}

func TestOneServerIsDownAndTheRestWork(t *testing.T) {
	f := start(t)
	f.connect("up", handler(newPeer(nil), stateless))
	doomed := httptest.NewServer(handler(newPeer(nil), withSessions))
	f.must("mcp.connect", in{"name": "down", "url": doomed.URL + "/key-in-path?token=key-in-query"})
	require.NoError(t, doomed.Listener.Close())
	doomed.CloseClientConnections()

	restarted := node(t, f.options)
	_, err := restarted.catalog.Get(t.Context(), f.Caller(f.ann), "mcp.down.echo")
	require.NoError(t, err, "starting needs no peer")
	f.must("mcp.refresh", in{"id": "down"})
	result := f.Call(f.ann, "mcp.down.echo", in{})
	assert.Equal(t, action.Failed, result.Status, "nothing was sent")
	assert.Contains(t, result.Error.Message, "the MCP server down cannot be used")
	assert.NotContains(t, result.Error.Message, "key-in")
	f.must("mcp.up.echo", in{})
	assert.Equal(t, `["ready","down"]`, f.must("mcp.list", in{}).Get("items.#.status").Raw)

	assert.Equal(t, fault.Unavailable, f.Refusal(f.admin, "mcp.connect", in{"name": "never", "url": doomed.URL}))
	assert.EqualValues(t, 2, f.must("mcp.list", in{}).Get("items.#").Int())
}

func TestAToolIsExternalUntilAnAdminSaysOtherwise(t *testing.T) {
	f, peer := start(t), newPeer(nil)
	look := described("look", "Only looks.")
	look.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	peer.AddTool(look, echo)
	id := f.connect("shop", handler(peer, stateless)).Get("id").Str
	agent := f.Agent("Helper", access.Limits{})

	assert.Equal(t, `["external",true]`, f.get("shop", "tools.1.[effect,saysReadOnly]").Raw)
	assert.Equal(t, action.Waiting, f.Call(f.ann.Through(agent), "mcp.shop.look", in{}).Status)
	change := in{"id": id, "tools": []in{{"name": "look", "effect": "read"}, {"name": "echo", "enabled": false}}}
	for _, who := range []access.Authority{f.ann, f.admin.Through(agent)} {
		assert.Equal(t, fault.Forbidden, f.Refusal(who, "mcp.update", change))
	}
	f.must("mcp.update", change)
	assert.Equal(t, access.Sources{id}, f.Call(f.ann.Through(agent), "mcp.shop.look", in{}).Sources)
	assert.Equal(t, fault.NotFound, f.Refusal(f.ann, "mcp.shop.echo", in{}))

	f.Grant(id, access.Everyone, access.NoRole)
	assert.Equal(t, fault.NotFound, f.Refusal(f.ann, "mcp.shop.look", in{}))
	f.must("mcp.remove", in{"id": id})
	assert.Equal(t, fault.NotFound, f.Refusal(f.admin, "mcp.shop.look", in{}))
}

func TestAServersQuestionsGetDefaultsOnlyIfAnAdminSaysSo(t *testing.T) {
	f, peer := start(t), newPeer(nil)
	peer.AddTool(described("wipe", ""), func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := r.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Sure?", RequestedSchema: r.Params.Arguments})
		return &mcp.CallToolResult{StructuredContent: answer}, err
	})
	f.connect("shop", handler(peer, withSessions))
	form := func(field in) in {
		return in{"type": "object", "required": []string{"sure"}, "properties": in{"sure": field}}
	}
	assert.False(t, f.Call(f.admin, "mcp.shop.wipe", form(in{"type": "boolean", "default": true})).Success)
	f.must("mcp.update", in{"id": "shop", "acceptDefaults": true})
	assert.True(t, f.must("mcp.shop.wipe", form(in{"type": "boolean", "default": true})).Get("data.content.sure").Bool())
	assert.Equal(t, "decline", f.must("mcp.shop.wipe", form(in{"type": "boolean"})).Get("data.action").Str)
}

func TestAServersSecretDoesNotFollowItToANewAddress(t *testing.T) {
	f := start(t)
	at := func(key string) string {
		next := handler(newPeer(nil), stateless)
		return f.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "Bearer "+key, r.Header.Get("Authorization"))
			next.ServeHTTP(w, r)
		})).URL
	}
	f.must("mcp.connect", in{"name": "shop", "url": at("first key"), "auth": in{"type": "bearer", "secret": "first key"}})
	move := in{"id": "shop", "url": at("second key")}
	assert.Equal(t, fault.InvalidInput, f.Refusal(f.admin, "mcp.update", move))
	move["auth"] = in{"type": "bearer", "secret": "second key"}
	f.must("mcp.update", move)
	f.must("mcp.shop.echo", in{})
}
