package prompt

import (
	"bytes"
	"encoding/json"

	"atrium/internal/agent/plan"
	"atrium/internal/capability"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
	"atrium/internal/model"
)

// Tool is one of the five tools that a model sees, whatever is installed.
type Tool[Arguments any] struct {
	Name, description string
	schema            *schema.Schema
}

func newTool[Arguments any](name, description string) Tool[Arguments] {
	return Tool[Arguments]{name, description, schema.For[Arguments]()}
}

// SearchArguments are the arguments of [Search].
type SearchArguments struct {
	Query string            `json:"query" minLength:"1" doc:"What you need to do, in a few words."`
	Types []capability.Type `json:"types,omitempty" enum:"action,skill,workflow,mcp_tool,resource"`
}

// DescribeArguments are the arguments of [Describe].
type DescribeArguments struct {
	ID string `json:"id"`
}

// CallArguments are the arguments of [Call].
type CallArguments struct {
	Capability string     `json:"capability" doc:"The action's id."`
	Input      plan.Input `json:"input" required:"false" doc:"The action's input, as its signature shows."`
}

// AskArguments are the arguments of [Ask].
type AskArguments struct {
	Question string   `json:"question" minLength:"1" maxLength:"5000"`
	Options  []string `json:"options,omitempty" maxItems:"10" doc:"Answers to offer."`
}

// The tools.
var (
	Search   = newTool[SearchArguments]("search", "Look up more actions and skills, only when none of those listed fits. It runs nothing.")
	Describe = newTool[DescribeArguments]("describe", "Get an action's full input schema, or a skill's instructions.")
	Call     = newTool[CallArguments]("call", "Run one action, by its id, and get its result. Use this for every action that is listed.")
	Plan     = newTool[plan.Plan]("plan", "Run several actions at once. Steps run in parallel unless one depends on another.")
	Ask      = newTool[AskArguments]("ask", "Ask the person a question and wait, when you cannot go on without their answer.")

	// Tools never changes, so that providers' caches keep hitting.
	Tools = []model.Tool{Call.declare(), Search.declare(), Describe.declare(), Plan.declare(), Ask.declare()}
)

func (t Tool[Arguments]) declare() model.Tool {
	// Models are asked for an object, though a string is accepted too.
	declared := bytes.ReplaceAll(t.schema.JSON, []byte(`"input":{`), []byte(`"input":{"type":"object","additionalProperties":true,`))
	return model.Tool{Name: t.Name, Description: t.description, Schema: declared}
}

// Read checks what the model wrote. A fault carries the signature, so that the
// model can mend it in one step.
func (t Tool[Arguments]) Read(arguments json.RawMessage) (Arguments, error) {
	read, err := schema.Decode[Arguments](t.schema, bytes.TrimSpace(arguments))
	if fault.Is(err, fault.InvalidInput) {
		err = fault.New(fault.InvalidInput, "%w. The tool %s takes %s", err, t.Name, t.schema.Signature())
	}
	return read, err
}
