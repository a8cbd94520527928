package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
)

// maxCost stops an expression that would run for long.
const maxCost = 1_000_000

var (
	// A placeholder must use a step, so that text such as ${HOME} stays text.
	placeholder = regexp.MustCompile(`\$\{([^{}]*\bsteps[.\[][^{}]*)\}`)
	stepUse     = regexp.MustCompile(`(?:^|[^\w.])steps(?:\.(\w+)|\[["']([^"']+)["']\])`)

	environment = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(cel.Variable("steps", cel.MapType(cel.StringType, cel.DynType)), cel.CrossTypeNumericComparisons(true))
	})
)

func compile(expression string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, fault.New(fault.InvalidInput, "%.200q is not valid CEL: %s", expression, issues.Errors()[0].Message)
	}
	return env.Program(ast, cel.CostLimit(maxCost))
}

func stepsUsedBy(expression string) ([]string, error) {
	var used []string
	for _, match := range stepUse.FindAllStringSubmatch(expression, -1) {
		used = append(used, match[1]+match[2])
	}
	_, err := compile(expression)
	return used, err
}

func expressionsIn(input json.RawMessage) ([]string, error) {
	var found []string
	_, err := rewrite(input, func(leaf any) (any, error) {
		text, _ := leaf.(string)
		for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		return leaf, nil
	})
	return found, err
}

// rewrite reads JSON, with its numbers exact, and passes every leaf through change.
func rewrite(raw json.RawMessage, change func(leaf any) (any, error)) (any, error) {
	var root any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	return walk(root, change)
}

func walk(value any, change func(any) (any, error)) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if value[key], err = walk(member, change); err != nil {
				return nil, err
			}
		}
		return value, nil
	case []any:
		for i, item := range value {
			if value[i], err = walk(item, change); err != nil {
				return nil, err
			}
		}
		return value, nil
	default:
		return change(value)
	}
}

// Outputs are the outputs of finished steps, by step id.
type Outputs map[string]json.RawMessage

func (o Outputs) evaluate(expression string) (any, error) {
	program, err := compile(expression)
	if err != nil {
		return nil, err
	}
	steps := map[string]any{}
	for id, output := range o {
		if steps[id], err = rewrite(output, asNumber); err != nil {
			return nil, err
		}
	}
	value, _, err := program.Eval(map[string]any{"steps": steps})
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%.200q failed: %.200s", expression, err)
	}
	result := native(value)
	if _, err := schema.Marshal(result); err != nil {
		return nil, fault.New(fault.InvalidInput, "%.200q gives a value that JSON cannot hold", expression)
	}
	return result, nil
}

// asNumber keeps whole numbers whole, or a long id would be rounded.
func asNumber(leaf any) (any, error) {
	number, ok := leaf.(json.Number)
	if !ok {
		return leaf, nil
	}
	if whole, err := number.Int64(); err == nil {
		return whole, nil
	}
	if !strings.ContainsAny(number.String(), ".eE") {
		return number.String(), nil // Too long for CEL's integers, so its digits travel as text.
	}
	return number.Float64()
}

func native(value ref.Val) any {
	switch value := value.(type) {
	case traits.Mapper:
		members := map[string]any{}
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			members[fmt.Sprint(key.Value())] = native(value.Get(key))
		}
		return members
	case traits.Lister:
		items := []any{}
		for list := value.Iterator(); list.HasNext() == types.True; {
			items = append(items, native(list.Next()))
		}
		return items
	case types.Null:
		return nil
	default:
		return value.Value()
	}
}

// Holds evaluates a condition.
func (o Outputs) Holds(condition string) (bool, error) {
	value, err := o.evaluate(condition)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		err = fault.New(fault.InvalidInput, "%.200q must be true or false", condition)
	}
	return holds, err
}

// Fill replaces the placeholders in an input. One that is a whole string keeps
// its value's type; one within a longer string becomes text.
func (o Outputs) Fill(input Input) (json.RawMessage, error) {
	filled, err := rewrite(input.JSON(), func(leaf any) (any, error) {
		text, isText := leaf.(string)
		if !isText {
			return leaf, nil
		}
		if match := placeholder.FindStringSubmatch(text); match != nil && match[0] == text {
			return o.evaluate(match[1])
		}
		return o.interpolate(text)
	})
	if err != nil {
		return nil, err
	}
	return schema.Marshal(filled)
}

func (o Outputs) interpolate(text string) (string, error) {
	var failure error
	text = placeholder.ReplaceAllStringFunc(text, func(whole string) string {
		value, err := o.evaluate(whole[len("${") : len(whole)-len("}")])
		if plain, isText := value.(string); isText {
			return plain
		}
		encoded, unfit := schema.Marshal(value)
		failure = cmp.Or(failure, err, unfit)
		return string(encoded)
	})
	return text, failure
}
