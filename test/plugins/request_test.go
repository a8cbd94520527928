package plugins

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
)

const requests = `connections: [{name: shop}]
definitions: &input {properties: {id: {type: [string, integer]}, tags: {type: array}, note: {type: string}, size: {default: 5}}}
actions:
- {id: shop.get, name: N, description: D, input: *input, http: {connection: shop, method: GET, path: "/orders/${input.id}",
   query: {tag: "${input.?tags}", size: "${input.size}"}, headers: {X-Note: "${input.?note}"}}}
- {id: shop.pay, name: N, description: D, input: *input, http: {connection: shop, method: POST, path: "/orders/${input.id}",
   body: {id: "${input.id}", note: "${input.?note}"}, result: {receipt: "${response.body.receipt}"}}}
- {id: shop.form, name: N, description: D, effect: read, input: *input, http: {connection: shop, method: POST, path: /search, form: {q: "${input.note}"}}}
`

func TestADeclaredRequestCarriesInputAsDataOnly(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	org.Admin.InstallPlugin(shop(requests, ""))
	ann := org.Invite("ann", "member")
	assistant := ann.Through(ann.Assistant)
	assert.Equal(t, "not_found", assistant.Call("shop.pay", in{"id": 1}).Code(), "no card for what cannot be sent")
	up := connect(t, org, "shop", func(w http.ResponseWriter, r *http.Request, _ string) {
		say(w, http.StatusOK, `{"receipt":9223372036854775807,"echo":"`+r.Header.Get("Authorization")+`"}`)
	})

	got := assistant.Must("shop.get", in{"id": "a/b?c#d ${input.size}", "tags": []any{"x&y=z", 2}})
	assert.Equal(t, []string{"GET /orders/a%2Fb%3Fc%23d%20$%7Binput.size%7D?size=5&tag=x%26y%3Dz&tag=2"}, up.take())
	assert.Contains(t, got.Get("echo").Str, "Bearer")
	assert.NotContains(t, got.Raw, secret)
	assistant.Must("shop.form", in{"note": "a&b"})
	assert.Equal(t, []string{"POST /search q=a%26b"}, up.take())
	assert.Equal(t, `{"receipt":9223372036854775807}`, ann.Must("shop.pay", `{"id":9007199254740993}`).Raw)
	assert.Equal(t, []string{`POST /orders/9007199254740993 {"id":9007199254740993}`}, up.take())

	for _, input := range []in{{"id": ""}, {"id": "."}, {"id": ".."}, {"id": "../admin"}, {"id": 1, "note": "a\r\nX-Evil: 1"}, {"id": 1, "extra": 1}} {
		assert.Equal(t, "invalid_input", ann.Call("shop.get", input).Code(), input)
	}
	assert.Equal(t, http.StatusAccepted, assistant.Do(http.MethodPost, "/api/actions/shop.pay", in{"id": 1}).Status)
	ann.Cards(1)
	assert.Empty(t, up.take())
}

func TestOnlyAClearRefusalCountsAsNothingDone(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	org.Admin.InstallPlugin(shop(requests, ""))
	up := connect(t, org, "shop", func(w http.ResponseWriter, r *http.Request, _ string) {
		status, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/orders/"))
		say(w, status, `{"message":"says `+r.Header.Get("Authorization")+`"}`)
	})
	for status, want := range map[int][2]string{
		401: {"forbidden", "forbidden"}, 404: {"not_found", "not_found"}, 409: {"conflict", "conflict"}, 422: {"invalid_input", "invalid_input"},
		500: {"unavailable", "outcome_unknown"}, 504: {"unavailable", "outcome_unknown"},
	} {
		for i, id := range []string{"shop.get", "shop.pay"} {
			reply := org.Admin.Call(id, in{"id": status})
			assert.Equal(t, want[i], reply.Code(), "%s %d", id, status)
			assert.NotContains(t, reply.Body, secret)
			assert.Len(t, up.take(), 1)
		}
	}
	assert.Contains(t, org.Admin.Call("shop.get", in{"id": 422}).Message(), "shop answered 422 Unprocessable Entity: {\"message\":\"says")
	assert.Contains(t, org.Admin.Must("shop.pay", in{"id": 201}).Get("warning").Str, "It was done", "an odd answer does not make a change a failure")
}
