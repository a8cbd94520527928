package scripted_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/scripted"
)

// The drivers' tests prove something only if the server can say no.
func TestTheServerTurnsAwayWhatVendorsDo(t *testing.T) {
	t.Parallel()
	paths := map[scripted.Vendor]string{
		scripted.Chat: "/chat/completions", scripted.Responses: "/responses",
		scripted.Anthropic: "/v1/messages", scripted.Google: "/v1beta/models/gemini-3:streamGenerateContent?alt=sse",
	}
	const (
		asked    = `{"role":"user","content":"Hi"}`
		chatCall = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`
		chatDone = `{"role":"tool","tool_call_id":"a","content":"ok"}`
		item     = `{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":"ok"}`
		gemini   = `"contents":[{"role":"user","parts":[{"text":"Hi"}]},{"role":"model","parts":[{"functionCall":{"name":"f"}`
		declared = `"tools":[{"functionDeclarations":[{"name":"f","parametersJsonSchema":{"type":"object","properties":{"a":`
	)
	for _, c := range []struct {
		vendor       scripted.Vendor
		body, reason string
	}{
		{scripted.Chat, `"tools":[{"function":{"name":"order.get"}}]`, "does not match"},
		{scripted.Chat, `"messages":[` + chatCall + `,` + asked + `]`, "has no result"},
		{scripted.Chat, `"messages":[` + chatCall + `,` + chatDone + `,` + chatDone + `]`, "answers no open call"},
		{scripted.Chat, `"messages":[` + chatCall + `,` + asked + `,` + chatDone + `]`, "immediately after"},
		{scripted.Responses, `"tools":[{"name":"` + strings.Repeat("a", 65) + `"}]`, "does not match"},
		{scripted.Responses, `"input":[` + item + `,` + item + `]`, "must be unique"},
		{scripted.Responses, `"input":[{"type":"reasoning","id":"rs_1"}]`, "could not be verified"},
		{scripted.Anthropic, `"tools":[{"name":"查询","input_schema":{"type":"object"}}]`, "does not match"},
		{scripted.Anthropic, `"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"Hm"}]}]`, "invalid `signature`"},
		{scripted.Anthropic, `"messages":[` + asked + `],"output_config":{"format":{"schema":{"type":"object"}}}`, "additionalProperties"},
		{scripted.Google, gemini + `}]}]`, "missing a thought_signature"},
		{scripted.Google, gemini + `,"thoughtSignature":"AAAA"}]}]`, "corrupted"},
		{scripted.Google, declared + `{"$ref":"#"}}}}]}]`, `"$ref" is not supported`},
		{scripted.Google, declared + `{"type":"object"}}}}]}]`, "non-empty for OBJECT"},
	} {
		srv := scripted.Start(t, c.vendor, nil, scripted.WithKey(""))
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, srv.URL+paths[c.vendor], strings.NewReader(`{"stream":true,"max_tokens":9,`+c.body+`}`))
		require.NoError(t, err)
		req.Header.Set("Anthropic-Version", "2023-06-01")
		res, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		require.NoError(t, res.Body.Close())

		assert.Equal(t, http.StatusBadRequest, res.StatusCode, c.body)
		assert.Contains(t, strings.Join(srv.Rejections(), "\n"), c.reason)
	}
}
