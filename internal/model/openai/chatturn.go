package openai

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"atrium/internal/model"
)

// chatNative is the thinking that servers add to Chat Completions, each in a
// field of its own, and want back in that field.
type chatNative struct {
	Fields map[string]json.RawMessage `json:"fields,omitempty"`
	// ExtraContent holds Gemini's signatures, by the position of the call.
	ExtraContent map[int]json.RawMessage `json:"extraContent,omitempty"`
}

// chatTurn assembles a streamed reply. The SDK's accumulator trusts each call's
// index, which several servers always give as 0.
type chatTurn struct {
	onText func(string)

	text             model.Joiner
	reasoningContent model.Joiner // llama.cpp, DeepSeek
	reasoning        model.Joiner // Ollama, vLLM
	details          []map[string]any
	calls            []*chatCall
	usage            model.Usage
	end              model.End
}

type chatCall struct {
	index        int64
	id, name     string
	arguments    model.Joiner
	extraContent string
}

// addWhole reads the answer of a server that does not stream.
func (t *chatTurn) addWhole(body io.Reader) error {
	whole, err := io.ReadAll(body)
	switch {
	case err != nil:
		return err
	case !gjson.GetBytes(whole, "choices").IsArray():
		return model.StreamError(whole)
	}
	t.add(string(whole), "message")
	t.end = cmp.Or(t.end, model.Finished)
	return nil
}

// add takes a chunk, whose choice keeps its news in the named field.
func (t *chatTurn) add(chunk, field string) {
	choice := gjson.Get(chunk, "choices.0")
	delta := choice.Get(field)
	t.onText(t.text.Add(delta.Get("content").Raw))
	t.reasoningContent.Add(delta.Get("reasoning_content").Raw)
	t.reasoning.Add(delta.Get("reasoning").Raw)
	for _, detail := range delta.Get("reasoning_details").Array() {
		t.addDetail(detail)
	}
	for _, piece := range delta.Get("tool_calls").Array() {
		t.addCall(piece)
	}

	switch reason := choice.Get("finish_reason").Str; {
	case reason == "content_filter" || delta.Get("refusal").Str != "":
		t.end = model.Refused
	case reason == "length":
		t.end = model.Limited
	case reason != "" && reason != "error":
		t.end = cmp.Or(t.end, model.Finished)
	}
	if u := gjson.Get(chunk, "usage"); u.IsObject() {
		t.usage = usage(u.Get("prompt_tokens").Int(), u.Get("prompt_tokens_details.cached_tokens").Int(),
			u.Get("prompt_tokens_details.cache_write_tokens").Int(), u.Get("completion_tokens").Int())
	}
}

func (t *chatTurn) addCall(piece gjson.Result) {
	id, name := piece.Get("id").Str, piece.Get("function.name").Str
	arguments := piece.Get("function.arguments")
	call := t.continued(piece.Get("index").Int(), id)
	// A name after whole arguments opens a new call, even under the same index and id.
	if call == nil || name != "" && (call.name != "" && call.name != name || gjson.Valid(call.arguments.String())) {
		call = &chatCall{index: piece.Get("index").Int()}
		t.calls = append(t.calls, call)
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.extraContent = cmp.Or(call.extraContent, piece.Get("extra_content").Raw)
	if arguments.IsObject() {
		call.arguments.Add(string(gjson.AppendJSONString(nil, arguments.Raw)))
	} else {
		call.arguments.Add(arguments.Raw)
	}
}

// continued finds the call that a piece belongs to, if it has begun.
func (t *chatTurn) continued(index int64, id string) *chatCall {
	for _, call := range slices.Backward(t.calls) {
		if call.index == index && (id == "" || call.id == "" || call.id == id) {
			return call
		}
	}
	return nil
}

// addDetail joins OpenRouter's reasoning blocks, whose text comes in pieces and
// whose signature comes last.
func (t *chatTurn) addDetail(piece gjson.Result) {
	detail, ok := piece.Value().(map[string]any)
	if !ok {
		return
	}
	last := len(t.details) - 1
	if kind := piece.Get("type").Str; last < 0 || kind == "reasoning.encrypted" ||
		t.details[last]["type"] != kind || piece.Get("index").Exists() && t.details[last]["index"] != piece.Get("index").Num {
		t.details = append(t.details, detail)
		return
	}
	for field, value := range detail {
		before, _ := t.details[last][field].(string)
		switch more, _ := value.(string); {
		case field == "text" || field == "summary":
			t.details[last][field] = before + more
		case more != "":
			t.details[last][field] = more
		}
	}
}

func (t *chatTurn) reply() model.Reply {
	reply := model.Reply{Text: t.text.String(), Usage: t.usage, End: t.end}
	native := chatNative{Fields: map[string]json.RawMessage{}, ExtraContent: map[int]json.RawMessage{}}
	for _, call := range t.calls {
		arguments := call.arguments.String()
		if n := len(reply.Calls); arguments == "" && n > 0 && reply.Calls[n-1].ID == call.id && reply.Calls[n-1].Name == call.name {
			continue // Some servers repeat a call's heading once it is complete.
		}
		if call.extraContent != "" {
			native.ExtraContent[len(reply.Calls)] = json.RawMessage(call.extraContent)
		}
		reply.Calls = append(reply.Calls, model.Call{ID: call.id, Name: call.name, Arguments: arguments})
	}
	if text := t.reasoningContent.String(); text != "" {
		native.Fields["reasoning_content"] = gjson.AppendJSONString(nil, text)
	}
	if len(t.details) > 0 {
		native.Fields["reasoning_details"], _ = json.Marshal(t.details) // It came from JSON.
	} else if text := t.reasoning.String(); text != "" {
		native.Fields["reasoning"] = gjson.AppendJSONString(nil, text)
	}
	if len(native.Fields)+len(native.ExtraContent) > 0 {
		reply.Native, _ = json.Marshal(native) // So did this.
	}
	return reply
}
