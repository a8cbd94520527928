package model

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"atrium/internal/kernel/action"
)

type checkInput struct {
	Model string `json:"model,omitempty" maxLength:"200" doc:"provider/name. The default is the role's first choice."`
	Role  Role   `json:"role,omitempty" enum:"fast,reasoning,vision,embedding" doc:"The default is reasoning."`
}

// Check is how a model did on one tiny call.
type Check struct {
	Model     string `json:"model,omitempty"`
	OK        bool   `json:"ok" doc:"Whether it gave a usable answer."`
	Tools     bool   `json:"tools" doc:"Whether it called a tool when told to. Agents need that."`
	LatencyMs int64  `json:"latencyMs"`
	Reason    string `json:"reason,omitempty" doc:"What went wrong, and what to do about it."`
}

var checkRequest = Request{
	System:   "You are being checked for tool calling. Do exactly as you are told.",
	Messages: []Message{{From: User, Text: `Call the tool named confirm, with the word "ready".`}},
	Tools: []Tool{{
		Name: "confirm", Description: "Confirms that you are working.",
		Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
	}},
	MaxOutput: 2048, // Room for a model that thinks first.
}

func (s *Service) check(ctx context.Context, _ *action.Call, in checkInput) (Check, error) {
	result := Check{Model: in.Model}
	if err := s.hurried(2*time.Minute).examine(ctx, cmp.Or(in.Role, Reasoning), &result); err != nil {
		result.Reason = public(ctx, err).Error()
	}
	return result, nil
}

func (s *Service) examine(ctx context.Context, role Role, result *Check) error {
	if result.Model == "" {
		refs, err := s.choose(ctx, role, Policy{})
		if err != nil {
			return err
		}
		result.Model = refs[0]
	}
	only := each(func(Role) []string { return []string{result.Model} })
	defer func(start time.Time) { result.LatencyMs = time.Since(start).Milliseconds() }(time.Now())

	if role == Embedding {
		_, err := s.Embed(ctx, EmbedJob{Texts: []string{"ready"}, Policy: only})
		result.OK = err == nil
		return err
	}
	response, err := s.Generate(ctx, Job{Request: checkRequest, Policy: only})
	result.OK = err == nil
	result.Tools = slices.ContainsFunc(response.Message.Calls, func(c Call) bool { return c.Name == "confirm" && json.Valid([]byte(c.Arguments)) })
	if result.OK && !result.Tools {
		result.Reason = "the model answered, but did not call the tool that it was told to; agents need a model and a server that support tool calling"
	}
	return err
}

// hurried is the service for a person who is waiting: one attempt, and a shorter silence.
func (s *Service) hurried(stall time.Duration) *Service {
	quick := *s
	quick.patience.Attempts, quick.patience.Stall = 1, min(s.patience.Stall, stall)
	return &quick
}
