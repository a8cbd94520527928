package scripted

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// responses is OpenAI's Responses API, for a client that stores nothing there.
type responses struct{ openAI }

func (o responses) routes(s *Server, mux *http.ServeMux) {
	o.sharedRoutes(mux)
	mux.HandleFunc("POST /v1/responses", s.generate)
}

func (o responses) parse(_ *http.Request, body gjson.Result) (Request, error) {
	req := Request{
		Model:     body.Get("model").Str,
		System:    body.Get("instructions").Str,
		Schema:    raw(body.Get("text.format.schema")),
		MaxOutput: body.Get("max_output_tokens").Int(),
	}
	switch {
	case !body.Get("stream").Bool():
		return req, errNotStreamed
	case req.MaxOutput != 0 && req.MaxOutput < 16:
		return req, errors.New("invalid 'max_output_tokens': expected a value >= 16")
	}
	for _, tool := range body.Get("tools").Array() {
		if err := o.declare(&req, tool); err != nil {
			return req, err
		}
	}
	for _, item := range body.Get("input").Array() {
		m, err := o.parseItem(req.Model, item)
		if err == nil {
			err = req.add(m)
		}
		if err != nil {
			return req, err
		}
	}
	for _, m := range req.Messages {
		if m.Thinking != "" && m.Text == "" && len(m.Calls) == 0 {
			return req, errors.New("an item of type 'reasoning' was provided without its required following item")
		}
	}
	return req, checkUniqueIDs(req.Messages)
}

func (o responses) parseItem(model string, item gjson.Result) (Message, error) {
	switch item.Get("type").Str {
	case "reasoning":
		thought, ok := unsign(model, item.Get("encrypted_content").Str)
		if !ok {
			return Message{}, fmt.Errorf("the encrypted content for item %s could not be verified", item.Get("id").Str)
		}
		return Message{Role: Assistant, Thinking: thought}, nil
	case "function_call":
		call := ToolCall{item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").Str}
		if !openAIToolName.MatchString(call.Name) {
			return Message{}, fmt.Errorf("invalid 'input.name': %q does not match %s", call.Name, openAIToolName)
		}
		return Message{Role: Assistant, Calls: []ToolCall{call}}, nil
	case "function_call_output":
		return Message{Role: User, Results: []Result{{CallID: item.Get("call_id").Str, Text: item.Get("output").Str}}}, nil
	case "message", "":
		return o.content(item.Get("role").Str, item.Get("content"))
	}
	return Message{}, fmt.Errorf("invalid input item: %s", item.Raw)
}

// responseEvents numbers the events and collects the output items.
type responseEvents struct {
	*stream
	sequence int
	output   []object
}

func (e *responseEvents) event(kind string, fields object) {
	fields["type"], fields["sequence_number"] = kind, e.sequence
	e.sequence++
	e.send(kind, fields)
}

// open announces an item, close completes it, and about speaks of it between the two.
func (e *responseEvents) open(prefix string, item object) {
	item["id"] = fmt.Sprintf("%s_%d", prefix, e.sequence)
	e.output = append(e.output, item)
	e.event("response.output_item.added", object{"output_index": len(e.output) - 1, "item": item})
}

func (e *responseEvents) about(kind string, fields object) {
	fields["output_index"], fields["item_id"] = len(e.output)-1, e.output[len(e.output)-1]["id"]
	e.event(kind, fields)
}

func (e *responseEvents) close(final object) {
	item := e.output[len(e.output)-1]
	maps.Copy(item, final)
	e.event("response.output_item.done", object{"output_index": len(e.output) - 1, "item": item})
}

func (responses) stream(out *stream, req Request, reply Reply) {
	e := &responseEvents{stream: out, output: []object{}}
	response := func(status string, fields object) object {
		maps.Copy(fields, object{
			"id": "resp_scripted", "object": "response", "created_at": 1,
			"model": req.Model, "status": status, "output": e.output,
		})
		return object{"response": fields}
	}
	e.event("response.created", response("in_progress", object{}))

	if reply.Thinking != "" {
		e.open("rs", object{"type": "reasoning", "summary": []object{}})
		sealed := object{}
		if strings.Contains(gjson.GetBytes(req.Body, "include").Raw, "reasoning.encrypted_content") {
			sealed["encrypted_content"] = sign(req.Model, reply.Thinking)
		}
		e.close(sealed)
	}
	if reply.Text != "" {
		e.open("msg", object{"type": "message", "role": Assistant, "status": "in_progress", "content": []object{}})
		e.about("response.content_part.added", object{"content_index": 0, "part": object{"type": "output_text", "text": ""}})
		for _, piece := range out.pieces(reply.Text) {
			e.about("response.output_text.delta", object{"content_index": 0, "delta": piece})
		}
		e.about("response.output_text.done", object{"content_index": 0, "text": reply.Text})
		e.close(object{"status": "completed", "content": []object{{"type": "output_text", "text": reply.Text, "annotations": []object{}}}})
	}
	if out.broken(reply, func() {
		e.event("response.failed", response("failed", object{"error": object{"code": "server_error", "message": "The server is overloaded."}}))
	}) {
		return
	}
	for _, call := range reply.Calls {
		e.open("fc", object{"type": "function_call", "status": "in_progress", "call_id": call.ID, "name": call.Name, "arguments": ""})
		for _, piece := range out.pieces(call.Arguments) {
			e.about("response.function_call_arguments.delta", object{"delta": piece})
		}
		e.about("response.function_call_arguments.done", object{"arguments": call.Arguments})
		e.close(object{"status": "completed", "arguments": call.Arguments})
	}

	status, end := "completed", object{}
	switch {
	case reply.OutputLimit:
		status, end["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	case reply.Refuse:
		status, end["incomplete_details"] = "incomplete", object{"reason": "content_filter"}
	}
	if u := reply.Usage; !reply.NoUsage {
		end["usage"] = object{
			"input_tokens": u.prompt(), "output_tokens": u.Output, "total_tokens": u.prompt() + u.Output,
			"input_tokens_details": object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		}
	}
	e.event("response."+status, response(status, end))
}
