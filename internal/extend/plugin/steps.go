package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"atrium/internal/expr"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/script"
)

// stepPatience is how long a step that runs as a task is followed before its parent rests.
const stepPatience = 15 * time.Second

func (d Action) function() string {
	return cmp.Or(d.Script.Function, d.ID[strings.LastIndex(d.ID, ".")+1:])
}

func (p *plugin) code(d Action) script.Code {
	return script.Code{Main: path.Clean(d.Script.File), Modules: p.modules}
}

func (s *Plugins) asScript(declared *spec, p *plugin, d Action) error {
	if d.Effect == "" {
		return invalid("a script action must state its effect: read, write or external")
	}
	code := p.code(d)
	if _, found := p.modules[code.Main]; !found {
		return invalid("there is no %.200q: scripts are .js files under %s/", d.Script.File, scriptFolder)
	}
	var uses []script.Use
	for _, use := range d.Script.Uses {
		if _, err := path.Match(use.Capability, ""); err != nil {
			return invalid("uses: %q is neither an id nor a pattern", use.Capability)
		}
		uses = append(uses, script.Use{Capability: use.Capability})
	}
	declared.Composite = true
	declared.Run = func(ctx context.Context, c *action.Call, input json.RawMessage) (json.RawMessage, error) {
		return s.Scripts.Invoke(ctx, c, script.Invocation{Code: code, Function: d.function(), Input: input, Uses: uses, Shape: p.shape})
	}
	return nil
}

// shape keeps a script to the connections that its plugin declares.
func (p *plugin) shape(step *action.Step) error {
	inBatch := gjson.GetBytes(step.Input, "inputs.#.connection").Array()
	for _, name := range append(inBatch, gjson.GetBytes(step.Input, "connection")) {
		if name.Type == gjson.String && p.connection(name.Str) == nil {
			return fault.New(fault.Forbidden, "the plugin %s declares no connection %.100q", p.Name, name.Str)
		}
	}
	step.Terms = partOfItsParent(step.Action)
	return nil
}

// partOfItsParent are the terms of a step that an admin saw declared. An agent
// that may use the action may take it, and an external action's card stands for it.
func partOfItsParent(id string) action.Terms {
	return action.Terms{Implied: []string{id}, Approved: []string{id}}
}

func (p *plugin) connection(name string) *Connection {
	if i := slices.IndexFunc(p.Connections, func(c Connection) bool { return c.Name == name }); i >= 0 {
		return &p.Connections[i]
	}
	return nil
}

// checkScript loads each file once, and notes in exports what it has: nil if it would not load.
func (s *Plugins) checkScript(ctx context.Context, p *plugin, d Action, exports map[string][]string) (err error) {
	code := p.code(d)
	if _, tried := exports[code.Main]; !tried {
		if exports[code.Main], err = s.Scripts.Exports(ctx, code); err != nil {
			return err
		}
	}
	if has := exports[code.Main]; has != nil && !slices.Contains(has, d.function()) {
		return invalid("%s exports no function %s, only %q", code.Main, d.function(), has)
	}
	for _, use := range d.Script.Uses {
		if a, err := s.Kernel.Actions.Find(use.Capability); err == nil && a.PeopleOnly {
			return invalid("uses: %s is for people only, so no script may call it", a.ID)
		}
	}
	return nil
}

func (s *Plugins) asMapping(declared *spec, d Action) {
	m, tool := *d.MCP, d.MCP.capability()
	declared.Composite, declared.Effect = true, cmp.Or(d.Effect, action.External)
	declared.Available = func(context.Context) error {
		if _, err := s.Kernel.Actions.Find(tool); err != nil {
			return fault.New(fault.Unavailable, "%s needs the tool %s of an MCP server named %s, which an admin can connect", d.ID, m.Tool, m.Server)
		}
		return nil
	}
	declared.Run = func(ctx context.Context, c *action.Call, input json.RawMessage) (json.RawMessage, error) {
		vars := expr.Vars{"input": input}
		arguments, err := fillOr(vars, m.Input, input)
		if err != nil {
			return nil, err
		}
		if vars["response"], err = take(ctx, c, action.Step{Action: tool, Input: arguments, Terms: partOfItsParent(tool)}); err != nil {
			return nil, err
		}
		return shapeResult(vars, m.Result, vars["response"], declared.Effect)
	}
}

// take runs the only step of a composite action.
func take(ctx context.Context, c *action.Call, step action.Step) (json.RawMessage, error) {
	step.Key, step.Wait = "only", stepPatience
	switch result := c.Invoke(ctx, step); {
	case !result.Status.Final():
		return nil, c.Suspend(time.Time{})
	case result.Error != nil:
		return nil, result.Error
	default:
		return result.Data, nil
	}
}
