package model

import (
	"context"
	"slices"
	"strings"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

func (p Policy) of(role Role) []string {
	return map[Role][]string{Fast: p.Fast, Reasoning: p.Reasoning, Vision: p.Vision, Embedding: p.Embedding}[role]
}

func (p Policy) all() []string { return slices.Concat(p.Fast, p.Reasoning, p.Vision, p.Embedding) }

// each builds a policy role by role.
func each(models func(Role) []string) Policy {
	return Policy{Fast: models(Fast), Reasoning: models(Reasoning), Vision: models(Vision), Embedding: models(Embedding)}
}

// resolve gives each role the models of the first policy that names any. Fast
// and vision work goes to the reasoning models when none does.
func resolve(policies ...Policy) Policy {
	first := func(role Role) []string {
		for _, policy := range policies {
			if models := policy.of(role); len(models) > 0 {
				return models
			}
		}
		return nil
	}
	return each(func(role Role) []string {
		if models := first(role); models != nil || role == Embedding {
			return models
		}
		return first(Reasoning)
	})
}

func policyVariable(role Role) string {
	if role == Reasoning {
		return "ATRIUM_MODEL"
	}
	return "ATRIUM_MODEL_" + strings.ToUpper(string(role))
}

func (s *Service) envPolicy() Policy {
	return each(func(role Role) []string {
		return strings.Fields(strings.ReplaceAll(s.env(policyVariable(role)), ",", " "))
	})
}

func (s *Service) storedPolicy(ctx context.Context) (Policy, error) {
	policy, _, err := store.Find[store.JSON[Policy]](ctx, s.db, "SELECT policy FROM model_policy")
	return policy.V, err
}

func (s *Service) storePolicy(ctx context.Context, policy Policy) error {
	return s.db.Exec(ctx, `INSERT INTO model_policy (id, policy) VALUES (1, ?)
		ON CONFLICT (id) DO UPDATE SET policy = excluded.policy`, store.AsJSON(policy))
}

// choose lists the models to try for a role, in order. No role means reasoning.
func (s *Service) choose(ctx context.Context, role Role, own Policy) ([]string, error) {
	if role == "" {
		role = Reasoning
	}
	stored, err := s.storedPolicy(ctx)
	if err != nil {
		return nil, err
	}
	if models := resolve(own, stored, s.envPolicy()).of(role); len(models) > 0 {
		return models, nil
	}
	if role == Embedding {
		return nil, fault.New(fault.Unavailable, "%w for embeddings: an admin can choose one on the Models page, or start Atrium with ATRIUM_MODEL_EMBEDDING=openai/NAME", ErrNoModel)
	}
	return nil, fault.New(fault.Unavailable, "%w: an admin can add one on the Models page, or start Atrium with ATRIUM_MODEL=openai/NAME "+
		"(or anthropic/, google/, openrouter/, ollama/) and the vendor's usual variables, such as OPENAI_API_KEY", ErrNoModel)
}
