package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// anthropic is Anthropic's Messages API.
type anthropic struct{}

var (
	anthropicName     = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
	anthropicProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	anthropicErrors   = map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}
)

func (anthropic) key(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

func (anthropic) routes(s *Server, mux *http.ServeMux) {
	mux.HandleFunc("POST /v1/messages", s.generate)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"has_more": false, "first_id": ListedModel, "last_id": ListedModel, "data": []object{
			{"type": "model", "id": ListedModel, "display_name": "Scripted", "created_at": "2026-01-01T00:00:00Z"},
		}})
	})
}

func (anthropic) fail(w http.ResponseWriter, f failure) {
	switch {
	case f.NoCredit:
		f.Status = http.StatusBadRequest
		f.Error = "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits."
	case f.ContextFull:
		f.Status, f.Error = http.StatusBadRequest, "prompt is too long: 212000 tokens > 200000 maximum"
	}
	setRetryAfter(w, f.RetryAfter)
	writeJSON(w, f.Status, object{"type": "error", "error": object{"type": cmp.Or(anthropicErrors[f.Status], "api_error"), "message": f.Error}})
}

func (a anthropic) parse(r *http.Request, body gjson.Result) (Request, error) {
	req := Request{
		Model:     body.Get("model").Str,
		System:    a.text(body.Get("system")),
		Schema:    raw(body.Get("output_config.format.schema")),
		MaxOutput: body.Get("max_tokens").Int(),
	}
	switch {
	case !body.Get("stream").Bool():
		return req, errNotStreamed
	case r.Header.Get("Anthropic-Version") == "":
		return req, errors.New("anthropic-version: header is required")
	case req.MaxOutput < 1:
		return req, errors.New("max_tokens: Field required")
	case strings.Count(body.Raw, `"cache_control":{`) > 4:
		return req, errors.New("a maximum of 4 blocks with cache_control may be provided")
	}
	for _, tool := range body.Get("tools").Array() {
		if err := a.declare(&req, tool); err != nil {
			return req, err
		}
	}
	for _, message := range body.Get("messages").Array() {
		if err := a.parseMessage(&req, message); err != nil {
			return req, err
		}
	}
	return req, cmp.Or(checkUniqueIDs(req.Messages), walkSchema(gjson.ParseBytes(req.Schema), a.checkOutputSchema))
}

func (anthropic) declare(req *Request, tool gjson.Result) error {
	schema := tool.Get("input_schema")
	if !schema.Exists() {
		return errors.New("tools.custom.input_schema: Field required")
	}
	for name := range schema.Get("properties").Map() {
		if !anthropicProperty.MatchString(name) {
			return fmt.Errorf("tools.custom.input_schema.properties: property keys should match pattern %s", anthropicProperty)
		}
	}
	return req.declare(anthropicName, Tool{tool.Get("name").Str, tool.Get("description").Str, raw(schema)})
}

func (anthropic) checkOutputSchema(keywords map[string]gjson.Result) error {
	if keywords["type"].Str == "object" && keywords["additionalProperties"].Raw != "false" {
		return errors.New("output_config.format.schema: for 'object' type, 'additionalProperties' must be explicitly set to false")
	}
	return onlyKeywords(keywords, "$ref $defs type anyOf allOf description title enum const properties additionalProperties required items minItems format pattern")
}

// text reads a field that is either a string or a list of text blocks.
func (anthropic) text(field gjson.Result) string {
	var text strings.Builder
	text.WriteString(field.Str)
	for _, piece := range field.Get("#.text").Array() {
		text.WriteString(piece.Str)
	}
	return text.String()
}

func (a anthropic) parseMessage(req *Request, message gjson.Result) error {
	role, content := message.Get("role").Str, message.Get("content")
	if content.Str != "" {
		return req.add(Message{Role: role, Text: content.Str})
	}
	if !content.IsArray() || len(content.Array()) == 0 {
		return errors.New("all messages must have non-empty content")
	}
	for _, block := range content.Array() {
		m, err := a.parseBlock(req.Model, block)
		if err != nil {
			return err
		}
		m.Role = role
		if err := req.add(m); err != nil {
			return err
		}
	}
	return nil
}

func (a anthropic) parseBlock(model string, block gjson.Result) (Message, error) {
	switch block.Get("type").Str {
	case "text":
		if strings.TrimSpace(block.Get("text").Str) == "" {
			return Message{}, errors.New("text content blocks must contain non-whitespace text")
		}
		return Message{Text: block.Get("text").Str}, nil
	case "image":
		image, err := decodeImage(block.Get("source.media_type").Str, block.Get("source.data").Str)
		return Message{Images: []Image{image}}, err
	case "thinking":
		thought, ok := unsign(model, block.Get("signature").Str)
		if !ok || thought != block.Get("thinking").Str {
			return Message{}, errors.New("invalid `signature` in `thinking` block")
		}
		return Message{Thinking: thought}, nil
	case "tool_use":
		call := ToolCall{block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw}
		if !anthropicName.MatchString(call.ID) || !block.Get("input").IsObject() {
			return Message{}, fmt.Errorf("invalid tool_use block: %s", block.Raw)
		}
		return Message{Calls: []ToolCall{call}}, nil
	case "tool_result":
		content := block.Get("content")
		if content.Get(`#(text=="")`).Exists() {
			return Message{}, errors.New("text content blocks must be non-empty")
		}
		return Message{Results: []Result{{CallID: block.Get("tool_use_id").Str, Text: a.text(content), IsError: block.Get("is_error").Bool()}}}, nil
	}
	return Message{}, fmt.Errorf("invalid content block: %s", block.Raw)
}

func (anthropic) stream(out *stream, req Request, reply Reply) {
	event := func(kind string, fields object) {
		fields["type"] = kind
		out.send(kind, fields)
	}
	index := 0
	block := func(start object, kind, field, text string, more ...object) {
		event("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range out.pieces(text) {
			event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
		for _, delta := range more {
			event("content_block_delta", object{"index": index, "delta": delta})
		}
		event("content_block_stop", object{"index": index})
		index++
	}

	first, last := object{}, object{}
	if u := reply.Usage; !reply.NoUsage {
		first = object{"input_tokens": u.Input, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite, "output_tokens": 1}
		last = object{"output_tokens": u.Output}
	}
	event("message_start", object{"message": object{
		"id": "msg_scripted", "type": "message", "role": Assistant, "model": req.Model,
		"content": []object{}, "stop_reason": nil, "usage": first,
	}})
	event("ping", object{})
	if reply.Thinking != "" {
		block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Thinking,
			object{"type": "signature_delta", "signature": sign(req.Model, reply.Thinking)})
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	if out.broken(reply, func() {
		event("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
	}) {
		return
	}

	stop := "end_turn"
	for _, call := range reply.Calls {
		stop = "tool_use"
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	switch {
	case reply.OutputLimit:
		stop = "max_tokens"
	case reply.Refuse:
		stop = "refusal"
	}
	event("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": last})
	event("message_stop", object{})
}
