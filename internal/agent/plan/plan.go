// Package plan checks the plans that a model makes, and evaluates the CEL
// expressions by which their steps use each other's outputs.
package plan

import (
	"encoding/json"
	"maps"
	"slices"

	"atrium/internal/kernel/fault"
)

// Type is what a step does.
type Type string

// An action and a task differ only in that a task takes a while.
const (
	Action    Type = "action"
	Task      Type = "task"
	Workflow  Type = "workflow"
	Approval  Type = "approval"
	Condition Type = "condition"
)

// Plan is a few steps, run as soon as those that they depend on have succeeded.
type Plan struct {
	Steps []Step `json:"steps" minItems:"1" maxItems:"20"`
}

// Step is one step of a plan.
type Step struct {
	ID           string   `json:"id" minLength:"1" maxLength:"60"`
	Type         Type     `json:"type,omitempty" enum:"action,task,workflow,approval,condition" doc:"The default is action."`
	CapabilityID string   `json:"capabilityId,omitempty"`
	Input        Input    `json:"input,omitempty" doc:"A string in it may hold ${steps.ID.field}, a CEL expression over earlier outputs. An approval takes {message}."`
	Condition    string   `json:"condition,omitempty" doc:"For a condition: CEL such as steps.scan.errors > 0. If it is false, the steps that depend on it are skipped."`
	DependsOn    []string `json:"dependsOn,omitempty"`
}

// Call is the action that a step comes down to.
func (s Step) Call(input json.RawMessage) (string, json.RawMessage) {
	switch s.Type {
	case Approval:
		return "approval.request", input
	case Workflow:
		wrapped, _ := json.Marshal(map[string]any{"id": s.CapabilityID, "input": input}) // Both are valid JSON.
		return "workflow.run", wrapped
	default:
		return s.CapabilityID, input
	}
}

// Check finds what would stop a plan before any of it runs. It also makes each
// step depend on the steps whose outputs it uses.
func (p *Plan) Check() error {
	waits := map[string][]string{}
	for i := range p.Steps {
		step := &p.Steps[i]
		if _, taken := waits[step.ID]; taken {
			return fault.New(fault.InvalidInput, "two steps have the id %q", step.ID)
		}
		if err := step.check(); err != nil {
			return fault.New(fault.InvalidInput, "step %q: %w", step.ID, err)
		}
		waits[step.ID] = step.DependsOn
	}
	for _, step := range p.Steps {
		for _, other := range step.DependsOn {
			if _, known := waits[other]; !known {
				return fault.New(fault.InvalidInput, "step %q needs %q, which is not a step of this plan", step.ID, other)
			}
		}
	}
	for len(waits) > 0 {
		before := len(waits)
		maps.DeleteFunc(waits, func(_ string, others []string) bool {
			return !slices.ContainsFunc(others, func(other string) bool { _, stuck := waits[other]; return stuck })
		})
		if len(waits) == before {
			return fault.New(fault.InvalidInput, "these steps wait for each other: %q", slices.Sorted(maps.Keys(waits)))
		}
	}
	return nil
}

func (s *Step) check() error {
	expressions, err := expressionsIn(s.Input.JSON())
	if err != nil {
		return err
	}
	switch {
	case s.Type == Condition && s.Condition == "":
		return fault.New(fault.InvalidInput, "a condition step needs a condition")
	case s.Type == Condition:
		expressions = []string{s.Condition}
	case s.Condition != "":
		return fault.New(fault.InvalidInput, "put its condition in a step of type condition, and depend on that")
	case s.Type != Approval && s.CapabilityID == "":
		return fault.New(fault.InvalidInput, "it needs a capabilityId")
	}
	for _, expression := range expressions {
		used, err := stepsUsedBy(expression)
		if err != nil {
			return err
		}
		s.DependsOn = append(s.DependsOn, used...)
	}
	s.DependsOn = slices.Compact(slices.Sorted(slices.Values(s.DependsOn)))
	return nil
}
