package model

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// Kind is the sort of server behind a provider.
type Kind string

// The kinds of provider.
const (
	OpenAI     Kind = "openai"
	Anthropic  Kind = "anthropic"
	Google     Kind = "google"
	OpenRouter Kind = "openrouter"
	Ollama     Kind = "ollama"
	// Compatible is any other server that speaks OpenAI's Chat Completions.
	Compatible Kind = "compatible"
)

// vendors holds each kind's own address and its usual environment variables.
var vendors = map[Kind]struct {
	baseURL, urlVariable string
	keyVariables         []string
}{
	OpenAI:     {"https://api.openai.com/v1", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}},
	Anthropic:  {"https://api.anthropic.com", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY"}},
	Google:     {"https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	OpenRouter: {"https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", []string{"OPENROUTER_API_KEY"}},
	Ollama:     {"http://127.0.0.1:11434/v1", "OLLAMA_HOST", []string{"OLLAMA_API_KEY"}},
}

// provider is a server and how to reach it, set by an admin or by the environment.
type provider struct {
	Name    string
	Kind    Kind
	BaseURL string // empty for the vendor's own
	HasKey  bool

	fromEnv bool
}

// address is the base URL that requests go to.
func (p provider) address() string {
	address := strings.TrimRight(cmp.Or(p.BaseURL, vendors[p.Kind].baseURL), "/")
	if p.Kind == Ollama && !strings.HasSuffix(address, "/v1") {
		return address + "/v1"
	}
	return address
}

// hosted reports whether the vendor itself answers, at its list prices.
func (p provider) hosted() bool { return p.Kind != Ollama && p.address() == vendors[p.Kind].baseURL }

// secret is the key's name in the vault. It includes the address, so that no
// edit, and no race with one, can pair a key with a host that it was not given for.
func (p provider) secret() string { return "model.provider " + p.Name + " " + p.address() }

func (p provider) howToSetKey() string {
	if p.fromEnv {
		return "set " + vendors[p.Kind].keyVariables[0] + " and restart"
	}
	return "enter the key again on the Models page"
}

// providers lists every provider by name. An admin's takes the place of the
// environment's of the same name, and borrows nothing from it.
func (s *Service) providers(ctx context.Context) ([]provider, error) {
	all, err := store.All[provider](ctx, s.db, "SELECT * FROM model_providers")
	if err != nil {
		return nil, err
	}
	for kind := range vendors {
		p, ok := s.envProvider(kind)
		if ok && !slices.ContainsFunc(all, func(stored provider) bool { return stored.Name == p.Name }) {
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b provider) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// provider finds one provider, or returns a setback that says how to add it.
func (s *Service) provider(ctx context.Context, name string) (provider, error) {
	p, found, err := s.storedProvider(ctx, name)
	if found || err != nil {
		return p, err
	}
	vendor, known := vendors[Kind(name)]
	if !known {
		return p, newSetback(fault.Unavailable, ErrNoModel, "there is no model provider named %q; use openai, anthropic, google, openrouter or ollama, or add it on the Models page", name)
	}
	// Ollama needs no settings, so naming it is enough.
	if p, ok := s.envProvider(Kind(name)); ok || p.Kind == Ollama {
		return p, nil
	}
	return p, newSetback(fault.Unavailable, ErrNoModel, "the model provider %s has no API key; set %s, or add it on the Models page", name, vendor.keyVariables[0])
}

func (s *Service) storedProvider(ctx context.Context, name string) (provider, bool, error) {
	return store.Find[provider](ctx, s.db, "SELECT * FROM model_providers WHERE name = ?", name)
}

func (s *Service) envProvider(kind Kind) (p provider, configured bool) {
	p = provider{Name: string(kind), Kind: kind, BaseURL: s.env(vendors[kind].urlVariable), HasKey: s.envKey(kind) != "", fromEnv: true}
	if kind == Ollama && p.BaseURL != "" {
		p.BaseURL = ollamaURL(p.BaseURL)
	}
	named := kind == Ollama && slices.ContainsFunc(s.envPolicy().all(), func(ref string) bool { return strings.HasPrefix(ref, "ollama/") })
	return p, p.HasKey || p.BaseURL != "" || named
}

func (s *Service) envKey(kind Kind) string {
	for _, variable := range vendors[kind].keyVariables {
		if key := s.env(variable); key != "" {
			return key
		}
	}
	return ""
}

// ollamaURL reads OLLAMA_HOST, in which the scheme and the port are optional.
func ollamaURL(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	if _, _, err := net.SplitHostPort(host); err != nil {
		host = net.JoinHostPort(strings.Trim(host, "[]"), "11434")
	}
	return "http://" + host
}

func (s *Service) key(ctx context.Context, p provider) (string, error) {
	switch {
	case !p.HasKey:
		return "", nil
	case p.fromEnv:
		return s.envKey(p.Kind), nil
	}
	key, err := s.vault.Get(ctx, p.secret())
	if fault.Is(err, fault.NotFound) {
		return "", newSetback(fault.Unavailable, nil, "the model provider %s was changed just now; try again", p.Name)
	}
	return key, err
}

func (s *Service) driver(p provider) Driver {
	api := s.env("ATRIUM_OPENAI_API")
	switch {
	case p.Kind == Anthropic:
		return s.drivers.Anthropic
	case p.Kind == Google:
		return s.drivers.Google
	case p.Kind == OpenAI && (p.BaseURL == "" || p.fromEnv && api == "responses"):
		return s.drivers.Responses
	}
	return s.drivers.Chat
}

func parseBaseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, errors.New("the base URL must look like https://host/v1")
	}
	return address, nil
}
