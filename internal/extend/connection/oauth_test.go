package connection_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/extend/connection/connectiontest"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

// whoami is an API that answers with the account and the token that it was sent.
func whoami(t *testing.T, provider *connectiontest.Provider, onRefusal func()) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		account := provider.Account(r)
		if account == "" {
			onRefusal()
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, account, " ", r.Header.Get("Authorization"))
	})
}

func (f *fixture) signIn(t *testing.T, who access.Authority, id string, provider *connectiontest.Provider, account string) {
	f.must(who, "connection.signin.finish", provider.Grant(t, f.must(who, "connection.signin", in{"id": id}).Get("url").Str, account))
}

func TestFiveCallsOnTwoNodesShareOneRefresh(t *testing.T) {
	f := start(t)
	provider := connectiontest.Start(t)
	var refused atomic.Pointer[sync.WaitGroup]
	id := f.create(f.admin, "shop", whoami(t, provider, func() { refused.Load().Done(); refused.Load().Wait() }), provider.Auth(secret))
	f.signIn(t, f.admin, id, provider, "acme")
	nodes := []*fixture{f, node(t, f.options)}

	// The second round works only if the rotated refresh token was saved.
	for round := 1; round <= 2; round++ {
		provider.Expire()
		refused.Store(&sync.WaitGroup{})
		refused.Load().Add(5)
		var calls sync.WaitGroup
		for i := range 5 {
			calls.Go(func() {
				assert.Contains(t, string(nodes[i%2].send(f.admin, "shop", "GET", "/").Data), `"acme Bearer [hidden]"`)
			})
		}
		calls.Wait()
		assert.Equal(t, round, provider.Refreshes())
	}
}

func TestTwoPeoplesAccountsStayApart(t *testing.T) {
	f := start(t, loopback)
	provider := connectiontest.Start(t)
	api := whoami(t, provider, func() {})
	anns, bobs := f.create(f.ann, "mail", api, provider.Auth("")), f.create(f.bob, "mail", api, provider.Auth(""))
	f.signIn(t, f.ann, anns, provider, "ann")
	assert.Contains(t, f.send(f.bob, "mail", "GET", "/").Error.Message, "not signed in")
	f.signIn(t, f.bob, bobs, provider, "bob")
	for range 2 {
		assert.Equal(t, "ann Bearer [hidden]", f.get(f.ann, "mail", "/").Get("body").Str)
		assert.Equal(t, "bob Bearer [hidden]", f.get(f.bob, "mail", "/").Get("body").Str)
		provider.Expire()
	}
}

func TestASignInIsFinishedOnceByWhoeverStartedIt(t *testing.T) {
	f := start(t, loopback)
	provider := connectiontest.Start(t)
	api := whoami(t, provider, func() {})
	id := f.create(f.ann, "mail", api, provider.Auth(secret))
	status := func() string { return f.must(f.ann, "connection.get", in{"id": id}).Get("status").Str }
	begin := func() in {
		return provider.Grant(t, f.must(f.ann, "connection.signin", in{"id": id}).Get("url").Str, "ann")
	}

	wrong := begin()
	wrong["code"] = "a wrong code"
	refusal := f.Call(f.ann, "connection.signin.finish", wrong).Error
	require.Contains(t, refusal.Message, "invalid_grant")
	assert.NotContains(t, refusal.Message, "9f8e7d")

	moved := begin()
	f.must(f.ann, "connection.update", in{"id": id, "baseUrl": api + "/v2", "auth": provider.Auth(secret)})
	assert.Equal(t, fault.NotFound, f.Refusal(f.ann, "connection.signin.finish", moved), "it was granted for another address")

	granted := begin()
	assert.Equal(t, fault.NotFound, f.Refusal(f.bob, "connection.signin.finish", granted))
	assert.Equal(t, "signed_out", status())
	f.must(f.ann, "connection.signin.finish", granted)
	assert.Equal(t, "ready", status())
	assert.Equal(t, fault.NotFound, f.Refusal(f.ann, "connection.signin.finish", granted))

	provider.Revoke()
	assert.Contains(t, f.send(f.ann, "mail", "POST", "/").Error.Message, "not signed in")
	assert.Equal(t, "signed_out", status())
}

func TestAClientSignsInAsItself(t *testing.T) {
	f := start(t)
	provider := connectiontest.Start(t)
	auth := provider.Auth(secret)
	delete(auth, "authUrl")
	f.create(f.admin, "shop", whoami(t, provider, func() {}), auth)
	for range 2 {
		assert.Equal(t, "atrium Bearer [hidden]", f.get(f.admin, "shop", "/").Get("body").Str)
		provider.Expire()
	}
}

func TestATokenThatKeepsBeingRefusedIsRenewedOnceForEachCall(t *testing.T) {
	f := start(t)
	var asked atomic.Int32
	upstream := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		asked.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "always the same"}`)
	})
	f.create(f.admin, "shop", upstream, in{"type": "oauth2", "clientId": "atrium", "secret": secret, "tokenUrl": upstream + "/token"})
	assert.EqualValues(t, http.StatusUnauthorized, f.get(f.admin, "shop", "/").Get("status").Int())
	assert.EqualValues(t, 2, asked.Load())
}
