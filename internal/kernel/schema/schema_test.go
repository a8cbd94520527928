package schema_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
)

type order struct {
	Name  string          `json:"name" maxLength:"10"`
	Count int64           `json:"count,omitempty" minimum:"1"`
	State string          `json:"state,omitempty" enum:"open,shipped"`
	Tags  []string        `json:"tags,omitempty"`
	Cells map[string]any  `json:"cells,omitempty"`
	Raw   json.RawMessage `json:"raw,omitempty"`
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := schema.For[order]()
	nested := func(depth int) string {
		return `{"name":"a","raw":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	require.NoError(t, s.Check(json.RawMessage(nested(schema.MaxDepth))))

	for _, c := range []struct{ input, cause string }{
		{``, "not valid JSON"},
		{`{"name":`, "not valid JSON"},
		{`{"name":"a"} {}`, "more after its end"},
		{`{"name":"a","name":"b"}`, "duplicate"},
		{`{"name":"a","n\u0061me":"b"}`, "duplicate"},
		{`{"name":"a","raw":{"x":1,"x":2}}`, "duplicate"},
		{"{\"name\":\"\xff\"}", "UTF-8"},
		{`{"name":"a\u0000"}`, "NUL"},
		{`{"name":"a","cells":{"\u0000":1}}`, "NUL"},
		{nested(schema.MaxDepth + 1), "nested more than"},
		{strings.Repeat("[", 100_000), "nested more than"},
		{`{"name":"a","count":1e999999999}`, "out of range"},
		{`{"name":"a","raw":1E-9999}`, "out of range"},
		{`{"name":"a","count":` + strings.Repeat("9", 101) + `}`, "out of range"},
		{`{"name":"a","count":9223372036854775808}`, "count: number"},
		{`null`, "want object"},
		{`{}`, "missing property 'name'"},
		{`{"name":"a","NAME":"b"}`, "'NAME' not allowed"},
		{`{"name":"a","` + strings.Repeat("x", 100_000) + `":1}`, "additional properties"},
		{`{"name":"far too long a name"}`, "name: maxLength"},
		{`{"name":"a","state":"lost"}`, "'open', 'shipped'"},
		{`{"name":"a","tags":[1,2,3,4,5,6,7]}`, "tags.4: got number, want string; and 2 more"},
	} {
		_, err := schema.Decode[order](s, json.RawMessage(c.input))
		require.True(t, fault.Is(err, fault.InvalidInput), "%.60s gave %v", c.input, err)
		assert.Contains(t, err.Error(), c.cause)
		assert.Less(t, len(err.Error()), 500)
	}
}

func TestALongNumberSurvivesInEveryKindOfField(t *testing.T) {
	t.Parallel()
	const input = `{"name":"a","count":9007199254740993,"cells":{"id":9007199254740993},"raw":[9007199254740993]}`
	decoded, err := schema.Decode[order](schema.For[order](), json.RawMessage(input))
	require.NoError(t, err)
	written, err := schema.Marshal(decoded)
	require.NoError(t, err)
	assert.Equal(t, input, string(written)) //nolint:testifylint // JSONEq would round both sides.
}

func TestSecretsAreHiddenWhereverTheyLie(t *testing.T) {
	t.Parallel()
	type login struct {
		User string `json:"user"`
		Key  string `json:"key" format:"password"`
	}
	type settings struct {
		ID     int64            `json:"id"`
		One    *login           `json:"one"`
		Many   []login          `json:"many"`
		ByHost map[string]login `json:"byHost"`
		Keys   []string         `json:"keys" format:"password"`
		Whole  struct {
			Value string `json:"value"`
		} `json:"whole" format:"password"`
	}
	const one = `{"user":"ada","key":"hunter2"}`
	redacted := string(schema.For[settings]().Redact(json.RawMessage(
		`{"id":9007199254740993,"one":` + one + `,"many":[` + one + `],"byHost":{"a":` + one + `},"keys":["hunter2"],"whole":{"value":"hunter2"}}`)))
	assert.NotContains(t, redacted, "hunter2")
	assert.Equal(t, 3, strings.Count(redacted, `"user":"ada"`))
	assert.Contains(t, redacted, "9007199254740993")

	assert.True(t, schema.For[map[string]login]().HasSecrets())
	assert.False(t, schema.For[order]().HasSecrets())
}

func TestARefusalNeverQuotesASecret(t *testing.T) {
	t.Parallel()
	type login struct {
		Key string `json:"key" format:"password" pattern:"^sk-" minLength:"20"`
	}
	err := schema.For[login]().Check(json.RawMessage(`{"key":"hunter2"}`))
	require.ErrorContains(t, err, "^sk-")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestASchemaCannotReferToAFile(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "anything.json")
	require.NoError(t, os.WriteFile(file, []byte(`{}`), 0o600))
	require.Error(t, schema.Parse(json.RawMessage(`{"$ref":"file://`+file+`"}`)).Check(json.RawMessage(`{}`)))
}

func TestASignatureListsRequiredFieldsFirst(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `{name: string, cells?: object, count?: integer, raw?: any, state?: "open"|"shipped", tags?: [string]}`,
		schema.For[order]().Signature())
	assert.Equal(t, "{}", schema.For[struct{}]().Signature())
}

func TestANilListIsWrittenAsEmpty(t *testing.T) {
	t.Parallel()
	written, err := schema.Marshal(struct{ Items []string }{})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Items":[]}`, string(written))
}
