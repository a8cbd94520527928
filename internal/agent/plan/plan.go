// Package plan checks the plans that a model makes.
package plan

import (
	"encoding/json"

	"atrium/internal/automate/dag"
	"atrium/internal/expr"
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
	nodes := make([]dag.Node, len(p.Steps))
	for i := range p.Steps {
		step := &p.Steps[i]
		if err := step.check(); err != nil {
			return fault.New(fault.InvalidInput, "step %q: %w", step.ID, err)
		}
		nodes[i] = dag.Node{ID: step.ID, After: step.DependsOn}
	}
	_, err := dag.Order("plan", nodes)
	return err
}

func (s *Step) check() error {
	expressions, err := expr.Expressions(s.Input.JSON(), dag.Steps)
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
		if err := expr.CheckExpression(expression, dag.Steps); err != nil {
			return err
		}
	}
	s.DependsOn = dag.Needs(s.DependsOn, expressions)
	return nil
}

// Outputs are the outputs of finished steps, by step id.
type Outputs map[string]json.RawMessage

// Vars are the outputs as a step's expressions see them.
func (o Outputs) Vars() expr.Vars {
	steps, _ := json.Marshal(o) // Every output is valid JSON.
	return expr.Vars{dag.Steps: steps}
}
