package workflow

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"atrium/internal/automate/dag"
	"atrium/internal/automate/job"
	"atrium/internal/capability"
	"atrium/internal/expr"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
)

// The variables of a workflow's expressions, besides [dag.Steps].
const (
	inputVar = "input"
	itemVar  = "item"
	indexVar = "index"
)

var (
	stepVars = []string{inputVar, dag.Steps}
	itemVars = []string{indexVar, inputVar, itemVar, dag.Steps}
)

func invalid(format string, args ...any) error { return fault.New(fault.InvalidInput, format, args...) }

// check finds what would stop any run. It also makes each step come after those
// whose outputs it uses, and puts the steps in such an order.
func (d *definition) check(lineOf func(path string) int) (found problems) {
	var err error
	if d.form, err = newForm(d.Input); err != nil {
		found = append(found, Problem{Message: "input: " + err.Error(), Line: lineOf("input")})
	}
	nodes := make([]dag.Node, len(d.Steps))
	for i := range d.Steps {
		s := &d.Steps[i]
		if err := d.checkStep(s); err != nil {
			found = append(found, s.problem(err))
		}
		nodes[i] = dag.Node{ID: s.ID, After: s.After}
	}
	if err := d.checkOutput(); err != nil {
		found = append(found, Problem{Message: "output: " + err.Error(), Line: lineOf("output")})
	}
	order, err := dag.Order("workflow", nodes)
	if err != nil {
		return append(found, Problem{Message: err.Error()})
	}
	written := slices.Clone(d.Steps)
	for place, i := range order {
		d.Steps[place] = written[i]
	}
	return found
}

func (s *step) problem(err error) Problem {
	return Problem{Message: err.Error(), Line: s.line, Step: s.ID}
}

func (d *definition) checkStep(s *step) error {
	if err := s.checkShape(); err != nil {
		return err
	}
	names := stepVars
	if s.If, s.ForEach = bare(s.If), bare(s.ForEach); s.ForEach != "" {
		names = itemVars
	}
	used, err := d.expressionsIn(s.template(), names)
	if err != nil {
		return err
	}
	for _, expression := range []string{s.If, s.ForEach} {
		if expression == "" {
			continue
		}
		if err := d.checkExpression(expression, stepVars); err != nil {
			return err
		}
		used = append(used, expression)
	}
	s.After = dag.Needs(s.After, used)
	return nil
}

func (s *step) checkShape() (err error) {
	switch {
	case len(s.kinds()) != 1:
		return invalid("it needs exactly one of action, approval, wait and value")
	case s.Action == "" && (s.Input != nil || s.ForEach != "" || s.Retry.Attempts > 0):
		return invalid("only an action takes input, forEach or retry")
	case s.Concurrency > 0 && s.ForEach == "":
		return invalid("concurrency goes with forEach")
	case s.Wait != "" && !strings.Contains(s.Wait, "${"):
		_, err = endOfWait(s.Wait, time.Now())
	case s.Approval != nil && !strings.Contains(s.Approval.Timeout, "${"):
		_, err = s.Approval.patience()
	default:
		err = s.Retry.Check()
	}
	return err
}

func (d *definition) checkOutput() error {
	used, err := d.expressionsIn(d.Output, stepVars)
	for _, id := range dag.Needs(nil, used) {
		if d.step(id) == nil {
			return invalid("it uses %q, which is not a step of this workflow", id)
		}
	}
	return err
}

func (d *definition) step(id string) *step {
	if i := slices.IndexFunc(d.Steps, func(s step) bool { return s.ID == id }); i >= 0 {
		return &d.Steps[i]
	}
	return nil
}

func (d *definition) expressionsIn(template json.RawMessage, names []string) ([]string, error) {
	if err := expr.Check(template, names...); err != nil {
		return nil, err
	}
	// With every name, so that a stray ${item} is an error and not text.
	expressions, err := expr.Expressions(template, itemVars...)
	for _, expression := range expressions {
		if err := d.checkExpression(expression, names); err != nil {
			return nil, err
		}
	}
	return expressions, err
}

func (d *definition) checkExpression(expression string, names []string) error {
	if err := expr.CheckExpression(expression, names...); err != nil {
		return err
	}
	for _, field := range expr.Fields(expression, inputVar) {
		if d.form != nil && !d.form.takes(field) {
			return invalid("the workflow's input has no field %q", field)
		}
	}
	return nil
}

// endOfWait reads a length of time, or a moment.
func endOfWait(text string, now time.Time) (time.Time, error) {
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, nil
	}
	length, err := job.Duration(text)
	if err != nil {
		return now, invalid("%w, nor a moment such as 2030-01-31T09:00:00Z", err)
	}
	return now.Add(length), nil
}

// checkCalls finds the steps whose actions the caller cannot call as they are written.
func (w *Workflows) checkCalls(ctx context.Context, caller access.Caller, d *definition) (found problems, err error) {
	for _, s := range d.Steps {
		if s.Action == "" {
			continue
		}
		detail, err := w.catalog.Get(ctx, caller, s.Action)
		if err == nil {
			err = s.checkCall(detail)
		}
		if fault.IsAny(err) {
			found = append(found, s.problem(err))
		} else if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *step) checkCall(callee capability.Detail) error {
	var (
		fields map[string]json.RawMessage
		takes  outline
	)
	switch {
	case callee.Type == capability.Workflow:
		return invalid("%s is a workflow: call workflow.run with {id, input}", callee.ID)
	case callee.Effect == "":
		return invalid("%s is a %s, not an action", callee.ID, callee.Type)
	case callee.PeopleOnly:
		return invalid("%s is for people only, so no workflow may call it", callee.ID)
	case json.Unmarshal(s.template(), &fields) != nil || json.Unmarshal(callee.InputSchema, &takes) != nil:
		return nil //nolint:nilerr // The whole input is an expression, so only a run can tell.
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if takes.Properties[name] == nil && string(takes.AdditionalProperties) == "false" {
			return invalid("%s has no field %q. It takes %s", callee.ID, name, callee.Signature)
		}
	}
	for _, name := range takes.Required {
		if fields[name] == nil {
			return invalid("%s needs the field %q. It takes %s", callee.ID, name, callee.Signature)
		}
	}
	return nil
}
