package dialect_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/model/dialect"
)

const tree = `{"properties":{"root":{"$ref":"#/$defs/node"}},"$defs":{"node":{"type":"object","properties":{"next":{"$ref":"#/$defs/node"}}}}}`

func TestAdapt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rules        dialect.Rules
		schema, want string
	}{
		"no schema": {want: `{"type":"object","properties":{}}`},
		"a reference at the top, and one with a description of its own": {
			schema: `{"$ref":"#/definitions/a~1b","definitions":{"a/b":{"properties":{"x":{"description":"Own.","allOf":[{"$ref":"#/definitions/n.1"}]}}},"n.1":{"type":"number","description":"Shared."}}}`,
			want:   `{"type":"object","properties":{"x":{"description":"Own.","type":"number"}}}`,
		},
		"a large bound becomes words, and a small one stays": {
			schema: `{"properties":{"a":{"type":"string","maxLength":5000},"b":{"type":"string","maxLength":60}}}`,
			want:   `{"type":"object","properties":{"a":{"type":"string","description":"(maxLength: 5000)"},"b":{"type":"string","maxLength":60}}}`,
		},
		"recursion is left open": {
			schema: tree,
			want:   `{"type":"object","properties":{"root":{"type":"object","properties":{"next":{}}}}}`,
		},
		"properties named like keywords": {
			rules:  dialect.Gemini.Tools,
			schema: `{"properties":{"$schema":{"type":"string"},"pattern":{"const":"a"}}}`,
			want:   `{"type":"object","properties":{"$schema":{"type":"string"},"pattern":{"enum":["a"]}}}`,
		},
		"unknown keywords become words": {
			rules:  dialect.Gemini.Tools,
			schema: `{"additionalProperties":false,"properties":{"url":{"type":"string","description":"Where.","format":"uri","maxLength":9}}}`,
			want:   `{"type":"object","properties":{"url":{"type":"string","description":"Where. (format: \"uri\", maxLength: 9)"}}}`,
		},
		"free-form values become strings at any depth": {
			rules:  dialect.Gemini.Tools,
			schema: `{"properties":{"steps":{"type":"array","items":{"type":"object","properties":{"input":{"type":["object","string"],"description":"Input."}}}}}}`,
			want:   `{"type":"object","properties":{"steps":{"type":"array","items":{"type":"object","properties":{"input":{"type":"string","description":"Input. Write this value as JSON, inside a string."}}}}}}`,
		},
		"objects are closed": {
			rules:  dialect.Anthropic.Output,
			schema: `{"properties":{"a":{"oneOf":[{"type":"null"},{"type":"object","properties":{"b":{"type":"boolean"}}}]}}}`,
			want:   `{"type":"object","additionalProperties":false,"properties":{"a":{"anyOf":[{"type":"null"},{"type":"object","additionalProperties":false,"properties":{"b":{"type":"boolean"}}}]}}}`,
		},
	} {
		got, err := dialect.Adapt(json.RawMessage(c.schema), c.rules)
		require.NoError(t, err, name)
		assert.JSONEq(t, c.want, string(got), name)
	}
}

func TestWhatCannotBeAdapted(t *testing.T) {
	t.Parallel()
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, `"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	for reason, c := range map[string]struct {
		rules  dialect.Rules
		schema string
	}{
		"not a JSON object": {schema: `{"type":`},
		"not part of it":    {schema: `{"properties":{"a":{"$ref":"#/$defs/gone"}}}`},
		"anyOf at its top":  {schema: `{"anyOf":[{"type":"object"}]}`},
		"too large":         {schema: `{"properties":{"a":{"$ref":"#/$defs/d0"}},"$defs":{` + doubling.String() + `"d40":{}}}`},
		"contains itself":   {dialect.Gemini.Tools, tree},
		`named "订单"`:        {dialect.Anthropic.Tools, `{"properties":{"订单":{"type":"string"}}}`},
		"allows any value":  {dialect.Anthropic.Output, `{"properties":{"a":{"type":"object"}}}`},
	} {
		_, err := dialect.Adapt(json.RawMessage(c.schema), c.rules)
		require.ErrorContains(t, err, reason)
	}
}
