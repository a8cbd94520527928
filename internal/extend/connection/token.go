package connection

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

const (
	renewalTimeout = 20 * time.Second
	// renewalLease outlasts a renewal, and frees a connection whose node died in one.
	renewalLease = renewalTimeout + 10*time.Second
	renewalPoll  = 25 * time.Millisecond
)

// OAuthClient is how Atrium is known to an authorization server.
type OAuthClient struct {
	ID, Secret        string
	AuthURL, TokenURL string
	Style             oauth2.AuthStyle
	Scopes            []string
	// Resource is what the token is for (RFC 8707).
	Resource string
	// Issuer must match the one that a callback names (RFC 9207). With
	// NamesIssuer, a callback that names none is refused too.
	Issuer      string
	NamesIssuer bool
}

func (conn Connection) oauthClient(secret string) OAuthClient {
	m := conn.Auth.V
	return OAuthClient{ID: m.ClientID, Secret: secret, AuthURL: m.AuthURL, TokenURL: m.TokenURL, Scopes: m.Scopes}
}

// signsInAsItself is true of the client credentials grant.
func (conn Connection) signsInAsItself() bool {
	return conn.Auth.V.Type == OAuth2 && conn.Auth.V.AuthURL == "" && conn.Auth.V.TokenURL != ""
}

func (creds credentials) renewable(conn Connection) bool {
	return conn.signsInAsItself() || (creds.Token != nil && creds.Token.RefreshToken != "")
}

func fresh(token *oauth2.Token) bool {
	return token != nil && (token.Expiry.IsZero() || time.Now().Before(token.Expiry))
}

// renew replaces a token that has expired or been refused. Many servers honour a
// refresh token only once, so one caller on one node sends it while the rest
// wait, and the new one is on disk before any of them goes on.
func (s *Connections) renew(ctx context.Context, conn Connection, stale credentials) (credentials, error) {
	for renewed := false; ; {
		creds, err := s.open(ctx, conn)
		switch {
		case err != nil:
			return creds, err
		case creds.Token != nil && (renewed || !slices.Equal(creds.tokens(), stale.tokens())):
			return creds, nil
		case !creds.renewable(conn) && conn.Scope == Internal:
			// Its keeper learns from the server's refusal how to sign in.
			creds.Token = nil
			return creds, nil
		case !creds.renewable(conn):
			return creds, fault.New(fault.Unavailable, "the connection %q is not signed in: its owner can sign in on the Connections screen", conn.Name)
		}
		until := store.In(renewalLease)
		leased, err := s.k.DB.Change(ctx, "UPDATE connections SET renewing_until = ? WHERE id = ? AND renewing_until < ?", until, conn.ID, store.Now())
		if err != nil {
			return creds, err
		}
		if leased {
			if err := s.renewAlone(conn, creds, until); err != nil {
				return creds, err
			}
			renewed = true // Even if the same token came back, as from a server that caches them.
			continue
		}
		select {
		case <-time.After(renewalPoll):
		case <-ctx.Done():
			return creds, ctx.Err()
		}
	}
}

// renewAlone goes on if its caller leaves, or the new refresh token would be lost.
func (s *Connections) renewAlone(conn Connection, old credentials, lease store.Time) (err error) {
	ctx := context.Background()
	defer func() {
		err = errors.Join(err, s.k.DB.Exec(ctx, "UPDATE connections SET renewing_until = 0 WHERE id = ? AND renewing_until = ?", conn.ID, lease))
	}()
	// The lease may have come free because another caller has just finished.
	if now, err := s.open(ctx, conn); err != nil || !slices.Equal(now.tokens(), old.tokens()) {
		return err
	}
	client, grant := conn.oauthClient(old.Secret), map[string]string{"grant_type": "client_credentials"}
	if !conn.signsInAsItself() {
		client, grant = *old.Client, map[string]string{"grant_type": "refresh_token", "refresh_token": old.Token.RefreshToken}
		client.Scopes = nil
	}
	token, err := s.requestToken(ctx, conn, client, grant)
	switch refusal, refused := errors.AsType[*oauth2.RetrieveError](err); {
	case refused && !conn.signsInAsItself() && slices.Contains([]string{"invalid_grant", "invalid_client", "bad_refresh_token"}, refusal.ErrorCode):
		token = nil // A person must sign in again.
	case err != nil:
		return tokenFault(conn, err, old.secrets(conn.Auth.V))
	}
	return s.k.DB.Write(ctx, func(ctx context.Context) error {
		if _, err := s.hold(ctx, conn.ID); err != nil {
			return err
		}
		creds, err := s.open(ctx, conn)
		if err != nil || !slices.Equal(creds.tokens(), old.tokens()) {
			return err // Someone has signed in anew.
		}
		return s.storeToken(ctx, conn, creds, token)
	})
}

func (s *Connections) storeToken(ctx context.Context, conn Connection, creds credentials, token *oauth2.Token) error {
	const mostKept = 4
	signedInOrOut := (creds.Token == nil) != (token == nil)
	creds.Former = append(creds.tokens(), creds.Former...)
	creds.Former, creds.Token = creds.Former[:min(len(creds.Former), mostKept)], token
	if err := s.seal(ctx, conn, creds); err != nil || !signedInOrOut {
		return err
	}
	return s.k.Events.Publish(ctx, event.On(conn.ID, changed))
}

// requestToken makes any grant. The library's own refresh could not name the resource.
func (s *Connections) requestToken(ctx context.Context, conn Connection, client OAuthClient, grant map[string]string) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, s.Unsigned(conn)), renewalTimeout)
	defer cancel()
	config := clientcredentials.Config{
		ClientID: client.ID, ClientSecret: client.Secret, TokenURL: client.TokenURL, AuthStyle: client.Style,
		Scopes: client.Scopes, EndpointParams: map[string][]string{},
	}
	if client.Secret == "" {
		config.AuthStyle = oauth2.AuthStyleInParams
	}
	for name, value := range grant {
		config.EndpointParams.Set(name, value)
	}
	if client.Resource != "" {
		config.EndpointParams.Set("resource", client.Resource)
	}
	token, err := config.Token(ctx)
	if err == nil && !token.Expiry.IsZero() {
		// Renew a little early, so that no token expires on its way.
		token.Expiry = token.Expiry.Add(-min(time.Until(token.Expiry)/10, time.Minute))
	}
	return token, err
}

// tokenFault never quotes a token endpoint's whole answer, which may hold a token that we do not know.
func tokenFault(conn Connection, err error, secrets []string) error {
	scrubber := NewScrubber(secrets...)
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused {
		return unreachable(conn, err, scrubber)
	}
	return fault.New(fault.Unavailable, "the connection %q was refused a token, with the status %d: %.60s %.300s",
		conn.Name, refusal.Response.StatusCode, scrubber.String(refusal.ErrorCode), scrubber.String(refusal.ErrorDescription))
}
