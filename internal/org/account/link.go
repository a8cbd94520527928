package account

import (
	"context"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// link makes a one-time link. The secret rides in the fragment, which browsers
// keep out of requests, logs and Referer headers.
func (s *Service) link(ctx context.Context, kind Kind, person string) (string, error) {
	path := map[Kind]string{SetUp: "/setup#", Invite: "/join#"}[kind]
	_, secret, err := s.issue(ctx, credential{Kind: kind, PersonID: person})
	return s.publicURL + path + secret, err
}

// inviteLink makes a person's one-time link, and ends their earlier ones.
func (s *Service) inviteLink(ctx context.Context, person string) (string, error) {
	if err := s.DB.Exec(ctx, "DELETE FROM credentials WHERE person_id = ? AND kind = ?", person, Invite); err != nil {
		return "", err
	}
	return s.link(ctx, Invite, person)
}

// IsSetUp reports whether an admin can sign in to the web.
func (s *Service) IsSetUp(ctx context.Context) (bool, error) {
	return s.anyAdmin(ctx, store.Expr("password_hash <> ''"))
}

// SetUpLink makes the link by which the first admin joins. It is empty once
// Atrium is set up.
func (s *Service) SetUpLink(ctx context.Context) (string, error) {
	if done, err := s.IsSetUp(ctx); done || err != nil {
		return "", err
	}
	return s.link(ctx, SetUp, "")
}

// LinkInfo is what the page behind a link shows before it is used.
type LinkInfo struct {
	Kind  Kind   `json:"kind" enum:"setup,invite"`
	Email string `json:"email,omitempty"`
	Name  string `json:"name,omitempty"`
}

// Inspect says whom a link is for, and changes nothing.
func (s *Service) Inspect(ctx context.Context, secret string) (LinkInfo, error) {
	c, err := s.openLink(ctx, secret)
	if err != nil || c.Kind == SetUp {
		return LinkInfo{Kind: c.Kind}, err
	}
	u, err := s.user(ctx, c.PersonID)
	return LinkInfo{Kind: c.Kind, Email: u.Email, Name: u.Name}, err
}

func (s *Service) openLink(ctx context.Context, secret string) (credential, error) {
	c, found, err := s.lookUp(ctx, secret, SetUp, Invite)
	if err == nil && found && c.Kind == SetUp {
		var done bool
		done, err = s.IsSetUp(ctx)
		found = !done
	}
	if err == nil && !found {
		err = fault.New(fault.Unauthenticated, "this link has been used or has expired: ask an admin for a new one")
	}
	return c, err
}

// Joining is what a person fills in behind a link.
type Joining struct {
	Token    string `json:"token" format:"password" maxLength:"200"`
	Name     string `json:"name" maxLength:"100" pattern:"\\S"`
	Email    string `json:"email,omitempty" maxLength:"254" doc:"For the set-up link only."`
	Password string `json:"password" format:"password" minLength:"10" maxLength:"200"`
}

// Join uses a link up: it sets the person's name and password, and starts a session.
func (s *Service) Join(ctx context.Context, j Joining) (session string, err error) {
	// Checked first too, so that only the holder of a link can make us hash.
	if _, err := s.openLink(ctx, j.Token); err != nil {
		return "", err
	}
	hashed, err := hashPassword(j.Password)
	if err != nil {
		return "", err
	}
	err = s.DB.Write(ctx, func(ctx context.Context) error {
		if err := s.DB.Lock(ctx, peopleLock); err != nil {
			return err
		}
		c, err := s.openLink(ctx, j.Token)
		if err != nil {
			return err
		}
		if c.Kind == SetUp {
			if c.PersonID, err = s.firstAdmin(ctx, j); err != nil {
				return err
			}
		}
		if err := s.changePerson(ctx, c.PersonID, func(p *access.Principal) { p.Name = strings.TrimSpace(j.Name) }); err != nil {
			return err
		}
		if err := s.setPassword(ctx, c.PersonID, hashed, ""); err != nil {
			return err
		}
		session, err = s.start(ctx, credential{Kind: Session, PersonID: c.PersonID})
		return err
	})
	return session, err
}

// firstAdmin makes the account for a set-up link, or finds the one that was
// made on the command line.
func (s *Service) firstAdmin(ctx context.Context, j Joining) (string, error) {
	if err := s.DB.Exec(ctx, "DELETE FROM credentials WHERE kind = ?", SetUp); err != nil {
		return "", err
	}
	a, found, err := s.byEmail(ctx, j.Email)
	if err != nil {
		return "", err
	}
	if found {
		return a.ID, s.changePerson(ctx, a.ID, func(p *access.Principal) { p.Role = access.Admin })
	}
	a, err = s.create(ctx, j.Email, j.Name, access.Admin)
	return a.ID, err
}
