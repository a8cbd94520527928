package model

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// ProviderInfo is a provider as admins see it.
type ProviderInfo struct {
	ID      string `json:"id" doc:"The same as name."`
	Name    string `json:"name"`
	Kind    Kind   `json:"kind" enum:"openai,anthropic,google,openrouter,ollama,compatible"`
	BaseURL string `json:"baseUrl,omitempty" doc:"Absent for the vendor's own address."`
	HasKey  bool   `json:"hasKey"`
	Source  string `json:"source" enum:"admin,environment"`
}

func (p provider) info() ProviderInfo {
	info := ProviderInfo{ID: p.Name, Name: p.Name, Kind: p.Kind, HasKey: p.HasKey, Source: "admin"}
	if address, err := parseBaseURL(p.BaseURL); err == nil {
		address.User, address.RawQuery = nil, "" // The environment's may hold a password.
		info.BaseURL = address.String()
	}
	if p.fromEnv {
		info.Source = "environment"
	}
	return info
}

func (s *Service) listProviders(ctx context.Context, _ *action.Call, _ action.None) (action.List[ProviderInfo], error) {
	all, err := s.providers(ctx)
	var list action.List[ProviderInfo]
	for _, p := range all {
		list.Items = append(list.Items, p.info())
	}
	return list, err
}

type setProviderInput struct {
	Name    string  `json:"name" pattern:"^[a-z0-9][a-z0-9_-]*$" maxLength:"40" doc:"The part before the slash in provider/name."`
	Kind    Kind    `json:"kind" enum:"openai,anthropic,google,openrouter,ollama,compatible" doc:"Use compatible for llama.cpp, vLLM and other servers that speak OpenAI's Chat Completions."`
	BaseURL *string `json:"baseUrl,omitempty" maxLength:"500" doc:"Empty for the vendor's own address. Left out, it stays as it is."`
	APIKey  *string `json:"apiKey,omitempty" format:"password" maxLength:"4000" doc:"Empty for none. Left out, the old key stays, unless the address changes."`
}

func (s *Service) setProvider(ctx context.Context, _ *action.Call, in setProviderInput) (ProviderInfo, error) {
	p := provider{Name: in.Name, Kind: in.Kind}
	err := s.change(ctx, in.Name, func() error {
		old, _, err := s.storedProvider(ctx, in.Name)
		if err != nil {
			return err
		}
		if in.BaseURL != nil {
			p.BaseURL = strings.TrimRight(strings.TrimSpace(*in.BaseURL), "/")
		} else if old.Kind == p.Kind {
			p.BaseURL = old.BaseURL
		}
		if p.HasKey, err = s.replaceKey(ctx, old, p, in.APIKey); err != nil {
			return err
		}
		if err := p.validate(); err != nil {
			return err
		}
		return s.db.Exec(ctx, `INSERT INTO model_providers (name, kind, base_url, has_key) VALUES (?, ?, ?, ?)
			ON CONFLICT (name) DO UPDATE SET kind = excluded.kind, base_url = excluded.base_url, has_key = excluded.has_key`,
			p.Name, string(p.Kind), p.BaseURL, p.HasKey)
	})
	return p.info(), err
}

// replaceKey keeps the old key only when none is given and the address is the same.
func (s *Service) replaceKey(ctx context.Context, old, p provider, given *string) (hasKey bool, err error) {
	if given == nil && old.secret() == p.secret() {
		return old.HasKey, nil
	}
	if err := s.vault.Delete(ctx, old.secret()); err != nil || given == nil {
		return false, err
	}
	key := strings.TrimSpace(*given)
	switch {
	case key == "":
		return false, nil
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return false, fault.New(fault.InvalidInput, "apiKey holds a space or another character that no key has; paste it again")
	}
	return true, s.vault.Put(ctx, p.secret(), key)
}

func (p provider) validate() error {
	address, err := parseBaseURL(p.address())
	switch {
	case err != nil:
		return fault.New(fault.InvalidInput, "baseUrl: %s", err)
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return fault.New(fault.InvalidInput, "baseUrl must hold no password, query or fragment; give a key as apiKey")
	case p.hosted() && !p.HasKey:
		return fault.New(fault.InvalidInput, "apiKey is needed to use %s", address.Host)
	}
	return nil
}

type removeProviderInput struct {
	Name string `json:"name" minLength:"1" maxLength:"40"`
}

func (s *Service) removeProvider(ctx context.Context, _ *action.Call, in removeProviderInput) (action.None, error) {
	return action.None{}, s.change(ctx, in.Name, func() error {
		p, found, err := s.storedProvider(ctx, in.Name)
		if err != nil {
			return err
		}
		if !found {
			return fault.New(fault.NotFound, "no admin has added a provider named %q; one that the environment sets is removed there", in.Name)
		}
		if err := s.vault.Delete(ctx, p.secret()); err != nil {
			return err
		}
		if err := s.db.Exec(ctx, "DELETE FROM model_providers WHERE name = ?", p.Name); err != nil {
			return err
		}
		return s.forgetModels(ctx, p.Name)
	})
}

// forgetModels drops every setting that names one of a provider's models.
func (s *Service) forgetModels(ctx context.Context, name string) error {
	if err := s.db.Exec(ctx, "DELETE FROM model_overrides WHERE provider = ?", name); err != nil {
		return err
	}
	policy, err := s.storedPolicy(ctx)
	if err != nil {
		return err
	}
	return s.storePolicy(ctx, each(func(role Role) []string {
		return slices.DeleteFunc(policy.of(role), func(ref string) bool { return strings.HasPrefix(ref, name+"/") })
	}))
}
