package account

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/alexedwards/argon2id"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

// hashCost is the least that OWASP advises for Argon2id.
var hashCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashing bounds the memory that a burst of sign-ins can take.
var hashing = make(chan struct{}, 4)

func hashPassword(password string) (string, error) {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	return argon2id.CreateHash(password, hashCost)
}

// decoy is checked when there is no password, so that the time taken does not
// tell who has an account.
var decoy = sync.OnceValues(func() (string, error) { return hashPassword(rand.Text()) })

// checkPassword counts a wrong password against the account and the client.
func (s *Service) checkPassword(a Account, password, client string) error {
	forgive, err := s.attempts.take(a.Email, client)
	if err != nil {
		return err
	}
	stored := a.PasswordHash
	if stored == "" {
		if stored, err = decoy(); err != nil {
			return err
		}
	}
	hashing <- struct{}{}
	defer func() { <-hashing }()
	right, err := argon2id.ComparePasswordAndHash(password, stored)
	if err != nil {
		return err
	}
	if !right {
		return errWrongPassword()
	}
	forgive()
	return nil
}

// setPassword also ends the person's links, and every session but one.
func (s *Service) setPassword(ctx context.Context, person, hashed, keepSession string) error {
	if err := s.DB.Exec(ctx, "UPDATE accounts SET password_hash = ?, joined = TRUE WHERE id = ?", hashed, person); err != nil {
		return err
	}
	return s.DB.Exec(ctx, "DELETE FROM credentials WHERE person_id = ? AND kind <> ? AND id <> ?", person, Token, keepSession)
}

// Login is what a person types to sign in.
type Login struct {
	Email    string `json:"email" maxLength:"254"`
	Password string `json:"password" format:"password" maxLength:"200"`
}

// SignIn checks a password and starts a session. Client is the address that
// the attempt came from.
func (s *Service) SignIn(ctx context.Context, login Login, client string) (session string, err error) {
	a, _, err := s.byEmail(ctx, login.Email)
	if err != nil {
		return "", err
	}
	a.Email = foldEmail(login.Email)
	if err := s.checkPassword(a, login.Password, client); err != nil {
		return "", err
	}
	err = s.DB.Write(ctx, func(ctx context.Context) error {
		if err := s.holdPassword(ctx, a.ID, a.PasswordHash); err != nil {
			return err
		}
		session, err = s.start(ctx, credential{Kind: Session, PersonID: a.ID})
		return err
	})
	return session, err
}

// holdPassword refuses a password that was changed during its slow check, or
// whoever knew the old one could slip in after the change had signed them out.
func (s *Service) holdPassword(ctx context.Context, person, checkedHash string) error {
	// An update, because its row lock keeps a change out until the commit.
	same, err := s.DB.Change(ctx, "UPDATE accounts SET password_hash = password_hash WHERE id = ? AND password_hash = ?", person, checkedHash)
	if err == nil && !same {
		return errWrongPassword()
	}
	return err
}

func errWrongPassword() error {
	return fault.New(fault.Unauthenticated, "the email or password is wrong")
}

// start issues a credential to a person who must still be active.
func (s *Service) start(ctx context.Context, c credential) (secret string, err error) {
	err = s.DB.Write(ctx, func(ctx context.Context) error {
		if _, err := s.Access.Resolve(ctx, access.As(c.PersonID)); err != nil {
			return err
		}
		_, secret, err = s.issue(ctx, c)
		return err
	})
	return secret, err
}
