// Package connectiontest is an OAuth authorization server for tests.
package connectiontest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// Provider demands PKCE, and honours each code and refresh token once.
type Provider struct {
	URL string

	mu        sync.Mutex
	codes     map[string]url.Values
	access    map[string]string // Each token's account.
	refresh   map[string]string
	issued    []string
	refreshes int
}

// Start serves until the test ends.
func Start(t testing.TB) *Provider {
	p := &Provider{codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", p.token)
	mux.HandleFunc("POST /register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, map[string]any{"client_id": "registered", "client_secret": rand.Text()})
	})
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
			"registration_endpoint": p.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
		})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Auth is the auth of a connection that signs in here.
func (p *Provider) Auth(clientSecret string) map[string]any {
	return map[string]any{"type": "oauth2", "clientId": "atrium", "secret": clientSecret, "authUrl": p.URL + "/authorize", "tokenUrl": p.URL + "/token"}
}

// Grant plays a person who signs in to an account, and returns the callback's fields.
func (p *Provider) Grant(t testing.TB, address, account string) map[string]any {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	asked, code := u.Query(), rand.Text()
	require.Equal(t, "S256", asked.Get("code_challenge_method"))
	asked.Set("account", account)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.codes[code] = asked
	return map[string]any{"state": asked.Get("state"), "code": code}
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var account string
	switch r.FormValue("grant_type") {
	case "authorization_code":
		asked := p.codes[r.FormValue("code")]
		delete(p.codes, r.FormValue("code"))
		if asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) && asked.Get("redirect_uri") == r.FormValue("redirect_uri") {
			account = asked.Get("account")
		}
	case "refresh_token":
		p.refreshes++
		account = p.refresh[r.FormValue("refresh_token")]
		delete(p.refresh, r.FormValue("refresh_token"))
	case "client_credentials":
		account, _, _ = r.BasicAuth()
	}
	if account == "" {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": r.Form.Encode() + " " + r.Header.Get("Authorization")})
		return
	}
	access, refresh := rand.Text(), rand.Text()
	p.access[access], p.refresh[refresh], p.issued = account, account, append(p.issued, access, refresh)
	reply(w, http.StatusOK, map[string]any{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": 3600})
}

// Account is whose token a request carries, or empty.
func (p *Provider) Account(r *http.Request) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

// Expire ends every access token.
func (p *Provider) Expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
}

// Revoke ends every token.
func (p *Provider) Revoke() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
	clear(p.refresh)
}

// Refreshes counts the refresh requests, good and bad.
func (p *Provider) Refreshes() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refreshes
}

// Issued lists every token that has been given out.
func (p *Provider) Issued() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.issued
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
