package plugin

import (
	"cmp"
	"encoding/json"
	"net/url"

	"github.com/tidwall/gjson"

	"atrium/internal/expr"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
)

// fillOr fills a template, or gives otherwise if there is none.
func fillOr(vars expr.Vars, template, otherwise json.RawMessage) (json.RawMessage, error) {
	if template == nil {
		return otherwise, nil
	}
	return vars.Fill(template)
}

// shapeResult never fails once something has changed, since a failure would
// invite the caller to do it again.
func shapeResult(vars expr.Vars, template, plain json.RawMessage, effect action.Effect) (json.RawMessage, error) {
	result, err := fillOr(vars, template, plain)
	switch {
	case err == nil:
		return result, nil
	case effect == action.Read:
		return nil, fault.New(fault.Unavailable, "the answer is not what the plugin expects: %s", err)
	}
	return json.Marshal(map[string]any{"response": plain, "warning": "It was done, but the answer is not what the plugin expects: " + err.Error()})
}

// fillValues fills the templates of parameters. A list repeats its parameter, and null leaves it out.
func fillValues(vars expr.Vars, templates map[string]json.RawMessage) (url.Values, error) {
	values := url.Values{}
	for name, template := range templates {
		filled, err := vars.Fill(template)
		if err != nil {
			return nil, err
		}
		for _, value := range gjson.ParseBytes(filled).Array() {
			if value.Type == gjson.String {
				values.Add(name, value.Str)
			} else if value.Type != gjson.Null {
				values.Add(name, value.Raw)
			}
		}
	}
	return values, nil
}

// fillPath keeps each value within its own part of the path.
func fillPath(vars expr.Vars, template string) (string, error) {
	var stray error
	filled, err := vars.FillText(template, func(value string) string {
		if value == "" || value == "." || value == ".." {
			stray = invalid("%q cannot stand for a part of the address %s", value, template)
		}
		return url.PathEscape(value)
	})
	return filled, cmp.Or(err, stray)
}

// checkTemplates finds bad expressions, and those that pick a field which the input never has.
func (d Action) checkTemplates(input *schema.Schema) error {
	var sent, result any
	switch {
	case d.HTTP != nil:
		sent, result = []any{d.HTTP.Path, d.HTTP.Query, d.HTTP.Headers, d.HTTP.Body, d.HTTP.Form}, d.HTTP.Result
	case d.MCP != nil:
		sent, result = d.MCP.Input, d.MCP.Result
	}
	return cmp.Or(checkTemplate(sent, input, "input"), checkTemplate(result, input, "input", "response"))
}

func checkTemplate(template any, input *schema.Schema, names ...string) error {
	encoded, err := json.Marshal(template)
	if err != nil {
		return err
	}
	if err := expr.Check(encoded, names...); err != nil || gjson.GetBytes(input.JSON, "additionalProperties").Type != gjson.False {
		return err
	}
	expressions, err := expr.Expressions(encoded, names...)
	for _, expression := range expressions {
		for _, field := range expr.Fields(expression, "input") {
			if !gjson.GetBytes(input.JSON, "properties."+gjson.Escape(field)).Exists() {
				return invalid("${%s} uses %s, which is not among the properties of input", expression, field)
			}
		}
	}
	return err
}
