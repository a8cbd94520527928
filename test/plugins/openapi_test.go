package plugins

import (
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/extend/plugin"
	"atrium/internal/kernel/schema"
	"atrium/test/rig"
)

const extractFile = "testdata/github-api.jsonl"

var description = flag.String("github-openapi", "", "GitHub's api.github.com.json, from which to write "+extractFile+" afresh")

// shape is the part of a JSON Schema that these tests need.
type shape struct {
	Type       string            `json:"type,omitempty"`
	Nullable   bool              `json:"nullable,omitempty"`
	Enum       []any             `json:"enum,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Properties map[string]*shape `json:"properties,omitempty"`
	Items      *shape            `json:"items,omitempty"`
	AnyOf      []*shape          `json:"anyOf,omitempty"`
}

// operation is what GitHub's description says of one route, without the names
// that the plugin never mentions.
type operation struct {
	Route    string `json:"route"`
	Query    *shape `json:"query"`
	Body     *shape `json:"body,omitempty"`
	Response *shape `json:"response,omitempty"`
}

var pathPart = regexp.MustCompile(`\$?\{[^}]+\}`)

func routeOf(method, path string) string {
	return strings.ToUpper(method) + " " + pathPart.ReplaceAllString(path, "{}")
}

// Each action is called with the least input, and with all of it for each choice
// that it offers. The stand-in holds each request to the description, and answers
// with the least and with the most that the description allows.
func TestTheGitHubPluginKeepsToGitHubsDescription(t *testing.T) {
	manifest, err := plugin.ReadManifest(os.DirFS("../../plugins/github"))
	require.NoError(t, err)
	operations := readOperations(t, manifest)
	var (
		mu       sync.Mutex
		expected operation
		whole    bool
	)
	admin, up := withGitHub(t, func(w http.ResponseWriter, r *http.Request, body string) {
		mu.Lock()
		defer mu.Unlock()
		checkRequest(t, expected, r, body)
		_ = json.NewEncoder(w).Encode(expected.Response.sample(whole, 0))
	})
	checked := 0
	for _, a := range manifest.Actions {
		if a.HTTP == nil {
			continue
		}
		op, described := operations[routeOf(a.HTTP.Method, a.HTTP.Path)]
		require.True(t, described, "%s: GitHub describes no such route", a.ID)
		input := shape{Type: "object"}
		if a.Input != nil {
			require.NoError(t, json.Unmarshal(a.Input, &input))
		}
		for choice := -1; choice < input.choices(); choice++ {
			mu.Lock()
			expected, whole = op, choice >= 0
			mu.Unlock()
			result := admin.Must(a.ID, input.sample(choice >= 0, max(choice, 0)))
			assert.False(t, result.Get("warning").Exists(), "%s: %s", a.ID, result.Raw)
			require.Len(t, up.take(), 1)
		}
		checked++
	}
	assert.Len(t, operations, checked)
}

func checkRequest(t *testing.T, op operation, r *http.Request, body string) {
	assert.Regexp(t, "^"+strings.ReplaceAll(op.Route, "{}", "[^/]+")+"$", r.Method+" "+r.URL.EscapedPath())
	assert.Equal(t, "Bearer "+secret, r.Header.Get("Authorization"))
	assert.Equal(t, "2022-11-28", r.Header.Get("X-GitHub-Api-Version"))
	query := map[string]any{}
	for name, values := range r.URL.Query() {
		assert.Len(t, values, 1, "%s: %s", op.Route, name)
		if query[name] = values[0]; op.Query.Properties[name] != nil && op.Query.Properties[name].Type != "string" {
			query[name] = json.RawMessage(values[0])
		}
	}
	encoded, _ := json.Marshal(query)
	require.NoError(t, op.Query.check(encoded), op.Route)
	if op.Body == nil {
		assert.Empty(t, body, op.Route)
	} else {
		assert.NoError(t, op.Body.check([]byte(body)), op.Route)
	}
}

// check also refuses a field that the description lacks, which GitHub would silently ignore.
func (s *shape) check(value []byte) error {
	closed, err := json.Marshal(struct {
		*shape
		More bool `json:"additionalProperties"`
	}{shape: s})
	if err != nil {
		return err
	}
	return schema.Parse(closed).Check(value)
}

func (s *shape) choices() int {
	most := 1
	for _, property := range s.Properties {
		most = max(most, len(property.Enum))
	}
	return most
}

// sample is a value with every field, or else with only what must be there.
func (s *shape) sample(whole bool, choice int) any {
	switch {
	case s == nil || (s.Nullable && !whole):
		return nil
	case len(s.AnyOf) > 0: // The last is the richest, such as a label rather than its name.
		return s.AnyOf[len(s.AnyOf)-1].sample(whole, choice)
	case len(s.Enum) > 0:
		return s.Enum[choice%len(s.Enum)]
	case s.Type == "array":
		return []any{s.Items.sample(whole, choice)}
	case s.Type == "object":
		fields := map[string]any{}
		for name, property := range s.Properties {
			if whole || slices.Contains(s.Required, name) {
				fields[name] = property.sample(whole, choice)
			}
		}
		return fields
	}
	return map[string]any{"string": "text", "integer": 7, "number": 7, "boolean": true}[s.Type]
}

func readOperations(t *testing.T, manifest plugin.Manifest) map[string]operation {
	if *description != "" {
		writeExtract(t, manifest)
	}
	lines, err := os.ReadFile(extractFile)
	require.NoError(t, err)
	operations := map[string]operation{}
	for line := range strings.Lines(string(lines)) {
		var op operation
		require.NoError(t, json.Unmarshal([]byte(line), &op))
		operations[op.Route] = op
	}
	return operations
}

func writeExtract(t *testing.T, manifest plugin.Manifest) {
	text, err := os.ReadFile(*description)
	require.NoError(t, err)
	document := gjson.ParseBytes(text)
	components := map[string]gjson.Result{}
	for kind, named := range document.Get("components").Map() {
		for name, component := range named.Map() {
			components["#/components/"+kind+"/"+name] = component
		}
	}
	described := map[string]gjson.Result{}
	for path, methods := range document.Get("paths").Map() {
		for method, op := range methods.Map() {
			described[routeOf(method, path)] = op
		}
	}
	var extract []byte
	for _, a := range manifest.Actions {
		if a.HTTP == nil {
			continue
		}
		route := routeOf(a.HTTP.Method, a.HTTP.Path)
		require.True(t, described[route].Exists() && !described[route].Get("deprecated").Bool(), "%s is not a current route", route)
		mentions, _ := json.Marshal(a.HTTP)
		line, err := json.Marshal(reducer{components, regexp.MustCompile(`\w+`).FindAllString(string(mentions), -1)}.operation(route, described[route]))
		require.NoError(t, err)
		extract = append(append(extract, line...), '\n')
	}
	require.NoError(t, os.WriteFile(extractFile, extract, 0o600))
}

// reducer cuts the description down to the words that one action mentions.
type reducer struct {
	components map[string]gjson.Result
	words      []string
}

func (r reducer) follow(node gjson.Result) gjson.Result {
	if target, found := r.components[node.Get("$ref").Str]; found {
		return r.follow(target)
	}
	return node
}

func (r reducer) operation(route string, described gjson.Result) operation {
	op := operation{Route: route, Query: &shape{Type: "object", Properties: map[string]*shape{}}}
	for _, parameter := range described.Get("parameters").Array() {
		parameter = r.follow(parameter)
		name, inQuery := parameter.Get("name").Str, parameter.Get("in").Str == "query"
		if inQuery && parameter.Get("required").Bool() {
			op.Query.Required = append(op.Query.Required, name)
		}
		if inQuery && slices.Contains(r.words, name) {
			op.Query.Properties[name] = r.shape(parameter.Get("schema"))
		}
	}
	const content = "content.application/json.schema"
	if body := r.follow(r.follow(described.Get("requestBody")).Get(content)); body.Exists() {
		op.Body = r.shape(body)
		op.Body.Required = rig.Strings(body.Get("required"))
	}
	op.Response = r.shape(r.follow(described.Get("responses.20?")).Get(content))
	return op
}

func (r reducer) shape(node gjson.Result) *shape {
	if node = r.follow(node); !node.Exists() {
		return nil
	}
	s := &shape{Type: node.Get("type").Str, Nullable: node.Get("nullable").Bool(), Items: r.shape(node.Get("items")), Properties: map[string]*shape{}}
	s.Enum, _ = node.Get("enum").Value().([]any)
	for _, option := range slices.Concat(node.Get("oneOf").Array(), node.Get("anyOf").Array()) {
		s.AnyOf = append(s.AnyOf, r.shape(option))
	}
	for _, part := range node.Get("allOf").Array() {
		more := r.shape(part)
		s.Type, s.Required = "object", append(s.Required, more.Required...)
		maps.Copy(s.Properties, more.Properties)
	}
	properties := node.Get("properties").Map()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !slices.Contains(r.words, name) {
			continue
		}
		if s.Properties[name] = r.shape(properties[name]); slices.Contains(rig.Strings(node.Get("required")), name) {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
