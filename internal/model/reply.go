package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/fault"
)

// unfinished reports whether a call's arguments stop half-way. They are never
// mended: {"amount": 10 could have been going on to 10000.
func unfinished(call Call) bool {
	var value json.RawMessage
	return errors.Is(json.NewDecoder(strings.NewReader(call.Arguments)).Decode(&value), io.ErrUnexpectedEOF)
}

var (
	// callMarkup is how the common chat templates open a tool call.
	callMarkup = regexp.MustCompile(`<\|?tool_calls?|<function[=_ >]|<invoke name=|\[TOOL_(CALLS|REQUEST)\]|<\|python_tag\|>|<｜tool▁call|to=functions\.`)
	quotedCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	codeFence  = regexp.MustCompile("(?s)^```[a-z]*\\s(.*)```$")
)

func unfence(text string) string {
	return strings.TrimSpace(codeFence.ReplaceAllString(strings.TrimSpace(text), "$1"))
}

// callInProse reports whether text is a call to one of the tools that the server
// failed to parse. A reply that only talks about such markup is not.
func callInProse(text string, tools []Tool) bool {
	if whole := unfence(text); gjson.Valid(whole) {
		return slices.ContainsFunc(gjson.Parse(whole).Array(), func(call gjson.Result) bool {
			return (call.Get("arguments").Exists() || call.Get("parameters").Exists()) &&
				slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == call.Get("name").Str })
		})
	}
	text = quotedCode.ReplaceAllString(text, "")
	at := callMarkup.FindStringIndex(text)
	if at == nil || len(tools) == 0 {
		return false
	}
	opensReply := strings.TrimSpace(text[:at[0]]) == ""
	return opensReply || slices.ContainsFunc(tools, func(tool Tool) bool { return strings.Contains(text[at[1]:], tool.Name) })
}

// shape is the schema that a reply must match.
type shape struct{ schema *jsonschema.Schema }

func compileShape(schema json.RawMessage) (*shape, error) {
	const name = "urn:reply"
	invalid := func(err error) error {
		return fault.New(fault.InvalidInput, "the reply's schema is not valid: %s", err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, invalid(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The default one reads local files.
	if err := compiler.AddResource(name, document); err != nil {
		return nil, invalid(err)
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return nil, invalid(err)
	}
	return &shape{compiled}, nil
}

// read returns the JSON in a reply, if it has the shape.
func (s *shape) read(text string) (string, error) {
	text = unfence(text)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return "", errors.New("it is not JSON")
	}
	return text, s.schema.Validate(value)
}
