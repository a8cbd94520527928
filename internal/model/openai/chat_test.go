package openai_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/model"
	"atrium/internal/model/openai"
)

// These tests cover the habits of servers that copy Chat Completions loosely.
// What all vendors share is tested through the service.

// exchange sends a history to a server with one fixed answer, and returns the
// reply and the request's body.
func exchange(t *testing.T, contentType, answer string, history ...model.Message) (model.Reply, gjson.Result) {
	t.Helper()
	sent := make(chan []byte, 1)
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- body
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, answer)
	}))
	defer srv.Close()
	at := model.Endpoint{BaseURL: srv.URL, Client: srv.Client()}
	reply, err := openai.Chat{}.Generate(t.Context(), at, "m", model.Request{Messages: history}, func(string) {})
	require.NoError(t, err)
	return reply, gjson.ParseBytes(<-sent)
}

func streamed(t *testing.T, deltas ...string) model.Reply {
	t.Helper()
	var events strings.Builder
	for _, delta := range deltas {
		events.WriteString(`data: {"choices":[{"delta":` + delta + "}]}\n\n")
	}
	events.WriteString(`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n")
	reply, _ := exchange(t, "text/event-stream", events.String())
	return reply
}

func TestCallsAreAssembledHoweverTheyAreStreamed(t *testing.T) {
	t.Parallel()
	piece := func(index int, id, name string, arguments any) string {
		delta, err := json.Marshal(map[string]any{"tool_calls": []any{
			map[string]any{"index": index, "id": id, "function": map[string]any{"name": name, "arguments": arguments}},
		}})
		require.NoError(t, err)
		return string(delta)
	}
	for habit, deltas := range map[string][]string{
		"interleaved":            {piece(0, "a", "f", `{"n"`), piece(1, "b", "g", `{"n"`), piece(0, "", "", ":1}"), piece(1, "", "", ":2}")},
		"interleaved at index 0": {piece(0, "a", "f", `{"n"`), piece(0, "b", "g", `{"n"`), piece(0, "a", "", ":1}"), piece(0, "b", "", ":2}")},
		"headings repeated":      {piece(0, "a", "f", `{"n"`), piece(0, "a", "f", ":1}"), piece(0, "a", "f", ""), piece(1, "b", "g", `{"n":2}`)},
		"no ids, one index":      {piece(0, "", "f", `{"n":1}`), piece(0, "", "g", `{"n":2}`)},
		"objects for arguments":  {piece(0, "a", "f", map[string]int{"n": 1}), piece(1, "b", "g", map[string]int{"n": 2})},
	} {
		var calls []string
		for _, call := range streamed(t, deltas...).Calls {
			calls = append(calls, call.Name+call.Arguments)
		}
		assert.Equal(t, []string{`f{"n":1}`, `g{"n":2}`}, calls, habit)
	}
}

func TestAServerThatDoesNotStream(t *testing.T) {
	t.Parallel()
	reply, _ := exchange(t, "application/json", `{"usage":{"prompt_tokens":9,"completion_tokens":3},"choices":[{"message":
		{"content":"Hi.","tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}},{"id":"b","function":{"name":"f","arguments":"{}"}}]}}]}`)
	assert.Equal(t, model.Reply{
		Text: "Hi.", End: model.Finished, Usage: model.Usage{Input: 9, Output: 3},
		Calls: []model.Call{{ID: "a", Name: "f", Arguments: "{}"}, {ID: "b", Name: "f", Arguments: "{}"}},
	}, reply)
}

func TestAGatewaysSignaturesGoBack(t *testing.T) {
	t.Parallel()
	reply := streamed(t,
		`{"reasoning":"Let me","reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let me","signature":""}]}`,
		`{"reasoning":" see.","reasoning_details":[{"type":"reasoning.text","index":0,"text":" see."}]}`,
		`{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"sig"},{"type":"reasoning.encrypted","index":0,"data":"xyz"}]}`,
		`{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"abc"}}}]}`)

	_, sent := exchange(t, "text/event-stream", "", model.Message{From: model.Assistant, Calls: reply.Calls, Native: reply.Native})
	assert.JSONEq(t, `{"role":"assistant",
		"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let me see.","signature":"sig"},{"type":"reasoning.encrypted","index":0,"data":"xyz"}],
		"tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"abc"}}}]}`,
		sent.Get("messages.0").Raw)
}
