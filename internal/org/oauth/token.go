package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/org/account"
)

// grant is one consent. Its code and its refresh tokens are each good once, and
// share a first part, so that a spent one can be told from a made-up one.
type grant struct {
	ID, Secret             string
	ClientID, ClientName   string
	RedirectURI, Challenge string
	PersonID, AgentID      string
	CredentialID           string
	ExpiresAt              store.Time
}

// Tokens is the answer of the token endpoint.
type Tokens struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	RefreshToken string `json:"refresh_token"`
}

// Exchange trades a code or a refresh token for new tokens.
func (s *Server) Exchange(ctx context.Context, form url.Values) (tokens Tokens, err error) {
	field := map[string]string{"authorization_code": "code", "refresh_token": "refresh_token"}[form.Get("grant_type")]
	if field == "" {
		return tokens, refusal("unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
	}
	if err := errors.Join(onceEach(form), s.checkResource(form["resource"])); err != nil {
		return tokens, err
	}
	id, secret, _ := strings.Cut(form.Get(field), ".")
	refused := refusal("invalid_grant", "this %s is unknown, expired or revoked", field)
	err = s.withGrant(ctx, id, func(ctx context.Context, g grant) error {
		// Whoever holds a spent or misdirected secret may have stolen it, so the grant ends.
		if problem := g.mismatch(form, field, secret); problem != "" {
			refused.Description = problem + ", so the sign-in has been revoked"
			return s.end(ctx, g)
		}
		tokens, err = s.rotate(ctx, g, id)
		return err
	})
	if err == nil && tokens.AccessToken == "" {
		err = refused
	}
	return tokens, err
}

// withGrant does nothing if there is no such grant, and then takes no lock either.
func (s *Server) withGrant(ctx context.Context, id string, work func(context.Context, grant) error) error {
	find := func(ctx context.Context) (grant, bool, error) {
		return store.Find[grant](ctx, s.k.DB, "SELECT * FROM oauth_grants WHERE id = ? AND expires_at > ?", digest(id), store.Now())
	}
	if _, found, err := find(ctx); !found {
		return err
	}
	return s.k.DB.Write(ctx, func(ctx context.Context) error {
		if err := s.k.DB.Lock(ctx, digest(id)); err != nil {
			return err
		}
		g, found, err := find(ctx)
		if !found {
			return err
		}
		return work(ctx, g)
	})
}

func (g grant) mismatch(form url.Values, field, secret string) string {
	isCode := field == "code"
	switch {
	case digest(secret) != g.Secret || isCode != (g.CredentialID == ""):
		return "this " + field + " has been used already"
	case form.Get("client_id") != g.ClientID:
		return "this " + field + " was given to another client_id"
	case isCode && g.RedirectURI != "" && form.Get("redirect_uri") != g.RedirectURI:
		return "redirect_uri is not the one that the code was sent to"
	case isCode && digest(form.Get("code_verifier")) != g.Challenge:
		return "code_verifier does not fit the code_challenge"
	}
	return ""
}

// rotate gives no tokens if the credential has been revoked, or its person or agent switched off.
func (s *Server) rotate(ctx context.Context, g grant, id string) (_ Tokens, err error) {
	if _, err := s.k.Access.Resolve(ctx, access.As(g.PersonID).Through(g.AgentID)); err != nil {
		return Tokens{}, unlessFault(err)
	}
	if g.CredentialID == "" {
		if g.CredentialID, err = s.accounts.Delegate(ctx, g.PersonID, g.AgentID, g.ClientName); err != nil {
			return Tokens{}, err
		}
	}
	token, live, err := s.accounts.Renew(ctx, g.CredentialID)
	if err != nil {
		return Tokens{}, err
	}
	if !live {
		return Tokens{}, s.end(ctx, g)
	}
	secret := rand.Text()
	return Tokens{token, "Bearer", int(account.DelegatedSecretLife.Seconds()), id + "." + secret},
		s.k.DB.Exec(ctx, "UPDATE oauth_grants SET secret = ?, credential_id = ?, expires_at = ? WHERE id = ?",
			digest(secret), g.CredentialID, store.In(account.DelegatedLife), g.ID)
}

func (s *Server) end(ctx context.Context, g grant) error {
	if err := s.accounts.EndDelegation(ctx, g.CredentialID); err != nil {
		return err
	}
	return s.k.DB.Exec(ctx, "DELETE FROM oauth_grants WHERE id = ?", g.ID)
}

// Revoke ends the sign-in that an access or refresh token belongs to, if there is one.
func (s *Server) Revoke(ctx context.Context, token string) error {
	if id, _, isRefresh := strings.Cut(token, "."); isRefresh {
		return s.withGrant(ctx, id, s.end)
	}
	origin, err := s.accounts.Authenticate(ctx, account.Delegated, token)
	if err != nil {
		return unlessFault(err)
	}
	return s.k.DB.Write(ctx, func(ctx context.Context) error { return s.accounts.EndDelegation(ctx, origin.CredentialID) })
}

func unlessFault(err error) error {
	if fault.IsAny(err) {
		return nil
	}
	return err
}
