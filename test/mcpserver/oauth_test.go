package mcpserver

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"atrium/test/rig"
)

const callback = "http://localhost:4711/callback"

type fields = map[string]string

// program is an OAuth client, and the person at its browser.
type program struct {
	t            *testing.T
	org          *rig.Org
	person       *rig.User
	id, verifier string
}

func register(org *rig.Org, redirect string) rig.Reply {
	return org.Stranger().Do(http.MethodPost, "/api/oauth/register", in{"client_name": "Editor", "redirect_uris": []string{redirect}})
}

func newProgram(t *testing.T) program {
	org, ann, _ := start(t)
	return program{t, org, ann, register(org, "http://localhost:1/callback").Get("client_id").Str, oauth2.GenerateVerifier()}
}

func encode(usual, changes fields) string {
	maps.Copy(usual, changes)
	values := url.Values{}
	for name, value := range usual {
		values.Set(name, value)
	}
	return values.Encode()
}

func (p program) query(changes fields) string {
	return encode(fields{
		"response_type": "code", "client_id": p.id, "redirect_uri": callback, "state": "a&b", "resource": p.org.URL + "/api/mcp",
		"code_challenge": oauth2.S256ChallengeFromVerifier(p.verifier), "code_challenge_method": "S256",
	}, changes)
}

func (p program) decide(approve bool) url.Values {
	back, err := url.Parse(p.person.Must("oauth.decide", in{"query": p.query(nil), "approve": approve, "agent": "agt_seo"}).Get("redirect").Str)
	require.NoError(p.t, err)
	assert.Equal(p.t, []string{"localhost:4711", "a&b", p.org.URL}, []string{back.Host, back.Query().Get("state"), back.Query().Get("iss")})
	return back.Query()
}

func (p program) post(path, form string) rig.Reply {
	return p.org.Stranger().Do(http.MethodPost, path, form, "Content-Type", "application/x-www-form-urlencoded")
}

func (p program) redeem(code string, changes fields) rig.Reply {
	return p.post("/api/oauth/token", encode(fields{
		"grant_type": "authorization_code", "client_id": p.id, "code": code, "code_verifier": p.verifier, "redirect_uri": callback,
	}, changes))
}

func (p program) signIn() rig.Reply {
	tokens := p.redeem(p.decide(true).Get("code"), nil)
	require.Equal(p.t, http.StatusOK, tokens.Status, tokens.Body)
	return tokens
}

func (p program) refresh(tokens rig.Reply) rig.Reply {
	return p.post("/api/oauth/token", encode(fields{"grant_type": "refresh_token", "client_id": p.id, "refresh_token": tokens.Get("refresh_token").Str}, nil))
}

func (p program) holder(tokens rig.Reply) *rig.User {
	holder := p.org.Stranger()
	holder.Token = tokens.Get("access_token").Str
	return holder
}

func (p program) works(tokens rig.Reply) bool {
	return p.holder(tokens).MCP("tools/list", nil).Status == http.StatusOK
}

func TestOAuthGivesTheChosenAgentAtMCPAlone(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	assert.JSONEq(t, `{"name":"Editor","destination":"http://localhost:4711","local":true}`, p.person.Must("oauth.review", in{"query": p.query(nil)}).Raw)
	declined := p.decide(false)
	assert.Equal(t, []string{"access_denied", ""}, []string{declined.Get("error"), declined.Get("code")})
	assert.Equal(t, "invalid_input", p.person.Call("oauth.decide", in{"query": p.query(nil), "approve": true}).Code())

	code := p.decide(true).Get("code")
	assert.NotContains(t, p.person.Must("execution.get", in{"id": p.org.Admin.Must("audit.list", in{"capability": "oauth.decide"}).Get("items.0.id").Str}).Raw, code)
	client := p.holder(p.redeem(code, nil))
	client.Tool("search_query", in{"query": "anything"})
	record := p.org.Admin.Must("audit.list", in{"capability": "search.query"}).Get("items.0")
	assert.Equal(t, []string{p.person.ID, "agt_seo"}, rig.Strings(record.Get("chain.#.id")))
	assert.Equal(t, http.StatusUnauthorized, client.Call("search.query", in{"query": "anything"}).Status)
	assert.Equal(t, "forbidden", errorCode(call(client, "oauth.decide", in{"query": p.query(nil), "approve": true, "agent": "agt_general"})))
}

func TestOAuthTokensRotateAndEnd(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	first := p.signIn()
	session := p.holder(first).SendMCP(hello, rig.MCPHeaders()...).Header.Get("Mcp-Session-Id")
	require.NoError(t, p.org.Server.Kernel.DB.Exec(t.Context(), "UPDATE credentials SET stale_at = 1 WHERE stale_at IS NOT NULL"))
	assert.Contains(t, p.holder(first).MCP("tools/list", nil).Header.Get("WWW-Authenticate"), "invalid_token")
	second := p.refresh(first)
	assert.True(t, p.holder(second).SendMCP(`{"jsonrpc":"2.0","id":2,"method":"ping"}`, rig.MCPHeaders("Mcp-Session-Id", session)...).Get("result").Exists())
	third := p.refresh(second)
	assert.False(t, p.works(second))
	assert.True(t, p.works(third))
	assert.Len(t, p.person.Must("token.list", nil).Get(`items.#(oauth==true)#`).Array(), 1)

	ended := func(how string, tokens rig.Reply) {
		assert.False(t, p.works(tokens), how)
		assert.Equal(t, "invalid_grant", p.refresh(tokens).Get("error").Str, how)
	}
	assert.Equal(t, "invalid_grant", p.refresh(first).Get("error").Str)
	ended("a spent refresh token came back", third)

	code := p.decide(true).Get("code")
	tokens := p.redeem(code, nil)
	require.True(t, p.works(tokens))
	assert.Equal(t, "invalid_grant", p.redeem(code, nil).Get("error").Str)
	ended("its code came back", tokens)

	tokens = p.signIn()
	p.person.Must("token.revoke", in{"id": p.person.Must("token.list", nil).Get(`items.#(name=="Editor").id`).Str})
	ended("the person revoked it", tokens)

	for _, kind := range []string{"access_token", "refresh_token"} {
		tokens = p.signIn()
		assert.Equal(t, http.StatusOK, p.post("/api/oauth/revoke", encode(fields{"token": tokens.Get(kind).Str}, nil)).Status)
		ended("the program revoked its "+kind, tokens)
	}

	tokens, code = p.signIn(), p.decide(true).Get("code")
	p.org.Admin.Must("user.update", in{"id": p.person.ID, "active": false})
	ended("the person left", tokens)
	assert.Equal(t, "invalid_grant", p.redeem(code, nil).Get("error").Str)
}

func TestOAuthRefusesBadRequests(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	for _, redirect := range []string{"javascript://x/%0aalert(1)", "data:text/html,x", "http://example.com/back", "https://a.example/#x", "https://me@a.example/", "/back"} {
		assert.Equal(t, "invalid_redirect_uri", register(p.org, redirect).Get("error").Str, redirect)
	}
	assert.Equal(t, http.StatusCreated, register(p.org, "cursor://anysphere.cursor-mcp/oauth/callback").Status)

	for cause, change := range map[string]fields{
		"PKCE": {"code_challenge_method": "plain"}, "S256": {"code_challenge": ""}, "response_type": {"response_type": "token"},
		"not registered": {"client_id": p.id + "A"}, "only for": {"resource": "https://other.example/mcp"},
		"localhost:4711/other": {"redirect_uri": "http://localhost:4711/other"}, "localhost.example": {"redirect_uri": "http://localhost.example/callback"},
	} {
		assert.Contains(t, p.person.Call("oauth.decide", in{"query": p.query(change), "approve": true, "agent": "agt_seo"}).Message(), cause)
	}
	for _, change := range []fields{
		{"code_verifier": oauth2.GenerateVerifier()}, {"code_verifier": ""}, {"redirect_uri": "http://localhost:1/callback"},
		{"client_id": register(p.org, callback).Get("client_id").Str},
	} {
		assert.Equal(t, "invalid_grant", p.redeem(p.decide(true).Get("code"), change).Get("error").Str, change)
	}
	code := p.decide(true).Get("code")
	assert.Equal(t, "invalid_grant", p.redeem("", fields{"grant_type": "refresh_token", "refresh_token": code}).Get("error").Str, "that would skip PKCE")
	assert.Equal(t, "invalid_target", p.redeem(p.decide(true).Get("code"), fields{"resource": "https://other.example"}).Get("error").Str)
	assert.Equal(t, "unsupported_grant_type", p.redeem("", fields{"grant_type": "client_credentials"}).Get("error").Str)

	code = p.decide(true).Get("code")
	require.NoError(t, p.org.Server.Kernel.DB.Exec(t.Context(), "UPDATE oauth_grants SET expires_at = 1"))
	assert.Equal(t, "invalid_grant", p.redeem(code, nil).Get("error").Str)
}

func TestOAuthReadsMetadataDocumentsThroughTheGuard(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	var fetched atomic.Int32
	documents := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetched.Add(1)
		if r.URL.Path == "/moved.json" {
			http.Redirect(w, r, "/client.json", http.StatusFound)
			return
		}
		_ = json.NewEncoder(w).Encode(in{"client_id": "http://" + r.Host + "/client.json", "client_name": "Published", "redirect_uris": []string{callback}})
	})
	site := httptest.NewServer(documents)
	defer site.Close()
	review := func(id string) rig.Reply {
		return p.person.Call("oauth.review", in{"query": p.query(fields{"client_id": id})})
	}

	p.id = site.URL + "/client.json"
	assert.Equal(t, site.Listener.Addr().String(), review(p.id).Get("data.publisher").Str)
	assert.True(t, p.works(p.signIn()))
	assert.Contains(t, review(site.URL+"/impostor.json").Message(), "another client_id")
	assert.Contains(t, review(site.URL+"/moved.json").Message(), "does not answer with a JSON document")

	// The rig allows 127.0.0.1 alone.
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skip("this system has one loopback address")
	}
	inside := &httptest.Server{Listener: listener, Config: &http.Server{Handler: documents}}
	inside.StartTLS()
	defer inside.Close()
	before := fetched.Load()
	assert.Contains(t, review(inside.URL+"/client.json").Message(), "not a public address")
	assert.Equal(t, before, fetched.Load())
}
