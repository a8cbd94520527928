package model

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// PolicyInfo is the organisation's policy, and what comes of it.
type PolicyInfo struct {
	Policy   Policy `json:"policy" doc:"What admins have chosen."`
	Resolved Policy `json:"resolved" doc:"The models that each role uses, with the environment and the fallback to reasoning taken in."`
	Ready    bool   `json:"ready" doc:"Whether a reasoning model is set up. model.check tells whether it answers."`
	Problem  string `json:"problem,omitempty" doc:"What to do when it is not ready."`
}

func (s *Service) getPolicy(ctx context.Context, _ *action.Call, _ action.None) (PolicyInfo, error) {
	stored, err := s.storedPolicy(ctx)
	if err != nil {
		return PolicyInfo{}, err
	}
	info := PolicyInfo{Policy: stored, Resolved: resolve(stored, s.envPolicy())}
	_, err = s.first(ctx, Reasoning, Policy{})
	if errors.Is(err, ErrNoModel) {
		info.Problem = err.Error()
		return info, nil
	}
	info.Ready = true
	return info, err
}

func (s *Service) setPolicy(ctx context.Context, call *action.Call, policy Policy) (PolicyInfo, error) {
	err := s.change(ctx, "policy", func() error {
		for _, ref := range policy.all() {
			if _, err := s.named(ctx, ref); err != nil {
				return err
			}
		}
		return s.storePolicy(ctx, policy)
	})
	if err != nil {
		return PolicyInfo{}, err
	}
	return s.getPolicy(ctx, call, action.None{})
}

// named resolves a model that is named in an action's input.
func (s *Service) named(ctx context.Context, ref string) (target, error) {
	const longest = 200
	if len(ref) > longest || strings.ContainsFunc(ref, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return target{}, fault.New(fault.InvalidInput, "a model is written as provider/name, in at most %d characters and without spaces", longest)
	}
	t, err := s.target(ctx, ref)
	if errors.Is(err, ErrNoModel) {
		return t, fault.New(fault.InvalidInput, "%s", err)
	}
	return t, err
}
