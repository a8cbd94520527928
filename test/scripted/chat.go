package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// chat is OpenAI's Chat Completions. Thinking travels as reasoning_content, as
// it does on llama.cpp and DeepSeek.
type chat struct{ openAI }

func (c chat) routes(s *Server, mux *http.ServeMux) {
	c.sharedRoutes(mux)
	mux.HandleFunc("POST /v1/chat/completions", s.generate)
}

func (c chat) parse(_ *http.Request, body gjson.Result) (Request, error) {
	req := Request{
		Model:     body.Get("model").Str,
		Schema:    raw(body.Get("response_format.json_schema.schema")),
		MaxOutput: cmp.Or(body.Get("max_completion_tokens").Int(), body.Get("max_tokens").Int()),
	}
	switch {
	case !body.Get("stream").Bool():
		return req, errNotStreamed
	case strings.HasPrefix(req.Model, "gpt-5") && body.Get("max_tokens").Exists():
		return req, errors.New("unsupported parameter: 'max_tokens' is not supported with this model; use 'max_completion_tokens' instead")
	case body.Get("tools").Raw == "[]":
		return req, errors.New("invalid 'tools': empty array")
	}
	for _, tool := range body.Get("tools").Array() {
		if err := c.declare(&req, tool.Get("function")); err != nil {
			return req, err
		}
	}
	for _, message := range body.Get("messages").Array() {
		if err := c.parseMessage(&req, message); err != nil {
			return req, err
		}
	}
	return req, nil
}

func (c chat) parseMessage(req *Request, message gjson.Result) error {
	m, err := c.content(message.Get("role").Str, message.Get("content"))
	if err != nil {
		return err
	}
	switch m.Role {
	case "system", "developer":
		req.System += m.Text
		return nil
	case "tool":
		m = Message{Role: User, Results: []Result{{CallID: message.Get("tool_call_id").Str, Text: m.Text}}}
	case Assistant:
		m.Thinking = message.Get("reasoning_content").Str
		for _, wire := range message.Get("tool_calls").Array() {
			call := ToolCall{wire.Get("id").Str, wire.Get("function.name").Str, wire.Get("function.arguments").Str}
			if !openAIToolName.MatchString(call.Name) || len(call.ID) > 40 || !gjson.Valid(call.Arguments) {
				return fmt.Errorf("invalid tool call in messages: %s", wire.Raw)
			}
			m.Calls = append(m.Calls, call)
		}
		if !message.Get("content").Exists() && len(m.Calls) == 0 {
			return errors.New("an assistant message needs content or tool_calls")
		}
		if err := checkUniqueIDs([]Message{m}); err != nil {
			return err
		}
	}
	return req.add(m)
}

func (chat) stream(out *stream, req Request, reply Reply) {
	chunk := func(choices []object, usage any) {
		out.send("", object{
			"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "created": 1,
			"model": req.Model, "choices": choices, "usage": usage,
		})
	}
	delta := func(delta object) { chunk([]object{{"index": 0, "delta": delta, "finish_reason": nil}}, nil) }

	delta(object{"role": Assistant, "content": ""})
	for _, piece := range out.pieces(reply.Thinking) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range out.pieces(reply.Text) {
		delta(object{"content": piece})
	}
	if out.broken(reply, func() {
		out.send("", object{"error": object{"message": "The server is overloaded.", "type": "server_error", "code": nil}})
	}) {
		return
	}

	finish := "stop"
	for index, call := range reply.Calls {
		finish = "tool_calls"
		if reply.SharedIndex {
			index = 0
		}
		delta(object{"tool_calls": []object{
			{"index": index, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}},
		}})
		for _, piece := range out.pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": index, "function": object{"arguments": piece}}}})
		}
	}
	switch {
	case reply.OutputLimit:
		finish = "length"
	case reply.Refuse:
		finish = "content_filter"
	}
	chunk([]object{{"index": 0, "delta": object{}, "finish_reason": finish}}, nil)

	if u := reply.Usage; !reply.NoUsage && gjson.GetBytes(req.Body, "stream_options.include_usage").Bool() {
		chunk([]object{}, object{
			"prompt_tokens": u.prompt(), "completion_tokens": u.Output, "total_tokens": u.prompt() + u.Output,
			"prompt_tokens_details": object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		})
	}
	out.write([]byte("data: [DONE]\n\n"))
}
