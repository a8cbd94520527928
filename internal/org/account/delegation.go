package account

import (
	"context"
	"time"

	"atrium/internal/kernel/event"
	"atrium/internal/kernel/store"
)

const (
	// DelegatedSecretLife is how long one secret of a delegated credential works.
	DelegatedSecretLife = time.Hour
	// DelegatedLife is how long a delegated credential lasts without being renewed.
	DelegatedLife = 90 * 24 * time.Hour
)

// Delegate makes the credential of a program that a person has let in as an
// agent. It is listed among their tokens, and has no secret until it is renewed.
func (s *Service) Delegate(ctx context.Context, person, agent, name string) (id string, err error) {
	if id, _, err = s.issue(ctx, credential{Kind: Delegated, PersonID: person, AgentID: agent, Name: name}); err != nil {
		return "", err
	}
	return id, s.Events.Publish(ctx, event.For(person, "token.created", id))
}

// Renew replaces a delegated credential's secret, unless it has been revoked. Its
// id stays, and so do its run and its MCP sessions.
func (s *Service) Renew(ctx context.Context, id string) (secret string, live bool, err error) {
	secret = newSecret()
	live, err = s.DB.Change(ctx, "UPDATE credentials SET hash = ?, stale_at = ?, expires_at = ? WHERE id = ? AND kind = ? AND expires_at > ?",
		hash(secret), store.In(DelegatedSecretLife), store.In(DelegatedLife), id, Delegated, store.Now())
	return secret, live, err
}

// EndDelegation revokes a delegated credential, if it is still there.
func (s *Service) EndDelegation(ctx context.Context, id string) error {
	person, found, err := store.Find[string](ctx, s.DB, "DELETE FROM credentials WHERE id = ? AND kind = ? RETURNING person_id", id, Delegated)
	if !found {
		return err
	}
	return s.Events.Publish(ctx, event.For(person, "token.revoked", id))
}
