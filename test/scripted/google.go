package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// google is the Gemini API. Every model behaves as Gemini 3, which signs the
// first call of a reply and wants that signature back, unless it is named gemini-2.
type google struct{}

// unsigned is the signature that Google documents for calls made by another model.
const unsigned = "skip_thought_signature_validator"

var (
	googleToolName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.:-]{0,62}$`)
	googleErrors   = map[int]string{
		400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE",
	}
)

func (google) signs(model string) bool { return !strings.HasPrefix(model, "gemini-2") }

func (google) key(r *http.Request) string { return r.Header.Get("X-Goog-Api-Key") }

func (g google) routes(s *Server, mux *http.ServeMux) {
	mux.HandleFunc("GET /v1beta/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"models": []object{
			{"name": "models/" + ListedModel, "supportedGenerationMethods": []string{"generateContent"}},
		}})
	})
	mux.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		switch _, method, _ := strings.Cut(r.PathValue("call"), ":"); {
		case method == "streamGenerateContent" && r.URL.Query().Get("alt") == "sse":
			s.generate(w, r)
		case method == "batchEmbedContents":
			g.embed(w, r)
		default:
			http.NotFound(w, r)
		}
	})
}

func (g google) embed(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var embeddings []object
	for _, request := range gjson.GetBytes(body, "requests").Array() {
		embeddings = append(embeddings, object{"values": Embedding(request.Get("content.parts.0.text").Str)})
	}
	if len(embeddings) > 100 {
		g.fail(w, failure{Reply: Reply{Status: http.StatusBadRequest, Error: "at most 100 requests can be in one batch"}})
		return
	}
	writeJSON(w, http.StatusOK, object{"embeddings": embeddings})
}

func (google) fail(w http.ResponseWriter, f failure) {
	details := []object{}
	switch {
	case f.wrongKey:
		f.Status, f.Error = http.StatusBadRequest, "API key not valid. Please pass a valid API key."
		details = append(details, object{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"})
	case f.NoCredit:
		f.Status, f.Error = http.StatusTooManyRequests, "Your prepayment credits are depleted. Please go to AI Studio to manage your project and billing."
	case f.ContextFull:
		f.Status, f.Error = http.StatusBadRequest, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
	case f.Status == http.StatusTooManyRequests:
		// Gemini words a passing rate limit just as OpenAI words exhausted credit.
		f.Error = "You exceeded your current quota, please check your plan and billing details."
	}
	if f.RetryAfter > 0 {
		details = append(details, object{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%gs", f.RetryAfter.Seconds())})
	}
	writeJSON(w, f.Status, object{"error": object{
		"code": f.Status, "message": f.Error, "status": cmp.Or(googleErrors[f.Status], "INTERNAL"), "details": details,
	}})
}

func (g google) parse(r *http.Request, body gjson.Result) (Request, error) {
	req := Request{
		System:    body.Get("systemInstruction.parts.0.text").Str,
		Schema:    raw(body.Get("generationConfig.responseJsonSchema")),
		MaxOutput: body.Get("generationConfig.maxOutputTokens").Int(),
	}
	req.Model, _, _ = strings.Cut(r.PathValue("call"), ":")
	for _, function := range body.Get("tools.0.functionDeclarations").Array() {
		schema := function.Get("parametersJsonSchema")
		tool := Tool{function.Get("name").Str, function.Get("description").Str, raw(schema)}
		if err := cmp.Or(req.declare(googleToolName, tool), walkSchema(schema, g.checkParameters)); err != nil {
			return req, err
		}
	}
	contents := body.Get("contents").Array()
	for i, content := range contents {
		if err := g.parseContent(&req, content, contents[i+1:]); err != nil {
			return req, err
		}
	}
	if len(req.Messages) > 0 && len(req.Messages[0].Calls) > 0 {
		return req, errors.New("a function call turn must come immediately after a user turn or after a function response turn")
	}
	return req, walkSchema(gjson.ParseBytes(req.Schema), func(keywords map[string]gjson.Result) error {
		return onlyKeywords(keywords, "$id $defs $ref $anchor type format title description enum items prefixItems minItems maxItems minimum maximum anyOf oneOf properties additionalProperties required propertyOrdering")
	})
}

// checkParameters holds tools to what every Gemini endpoint takes, which is
// stricter than the newest ones are.
func (google) checkParameters(keywords map[string]gjson.Result) error {
	switch kind := keywords["type"].Str; {
	case kind == "object" && len(keywords["properties"].Map()) == 0:
		return errors.New("parameters.properties: should be non-empty for OBJECT type")
	case kind == "array" && !keywords["items"].Exists():
		return errors.New("parameters.items: missing field")
	}
	return onlyKeywords(keywords, "type format title description enum items minItems maxItems minimum maximum anyOf properties required")
}

func (g google) parseContent(req *Request, content gjson.Result, later []gjson.Result) error {
	parts := content.Get("parts").Array()
	if len(parts) == 0 {
		return errors.New("contents.parts must not be empty")
	}
	m := Message{Role: User}
	if content.Get("role").Str == "model" {
		m.Role = Assistant
	}
	for _, part := range parts {
		if err := g.parsePart(req.Model, &m, part); err != nil {
			return err
		}
	}
	if len(m.Results) > 0 && (len(req.Messages) == 0 || len(m.Results) != len(req.Last().Calls)) {
		return errors.New("the number of function response parts must equal the number of function call parts of the function call turn")
	}

	// Only the present turn is checked: what follows the user's last words.
	past := slices.ContainsFunc(later, func(c gjson.Result) bool {
		return c.Get("role").Str == User && c.Get("parts.#(text)").Exists()
	})
	if len(m.Calls) > 0 && g.signs(req.Model) && !past && content.Get("parts.#(functionCall).thoughtSignature").Str == "" {
		return errors.New("function call is missing a thought_signature in functionCall parts")
	}
	return req.add(m)
}

func (google) parsePart(model string, m *Message, part gjson.Result) error {
	if signature := part.Get("thoughtSignature").Str; signature != "" && signature != unsigned {
		thought, ok := unsign(model, signature)
		if !ok {
			return errors.New("corrupted thought signature")
		}
		m.Thinking += thought
	}
	switch call, result := part.Get("functionCall"), part.Get("functionResponse"); {
	case call.Exists():
		if args := call.Get("args"); args.Exists() && !args.IsObject() {
			return errors.New("invalid value at 'function_call.args' (google.protobuf.Struct)")
		}
		m.Calls = append(m.Calls, ToolCall{call.Get("id").Str, call.Get("name").Str, call.Get("args").Raw})
	case result.Exists():
		failed := result.Get("response.error")
		m.Results = append(m.Results, Result{
			CallID: result.Get("id").Str, Name: result.Get("name").Str,
			Text: cmp.Or(failed.Str, result.Get("response.output").Str), IsError: failed.Exists(),
		})
	case part.Get("inlineData").Exists():
		image, err := decodeImage(part.Get("inlineData.mimeType").Str, part.Get("inlineData.data").Str)
		m.Images = append(m.Images, image)
		return err
	case part.Get("text").Exists():
		m.Text += part.Get("text").Str
	default:
		return errors.New("contents.parts.data: required oneof field 'data' must have one initialized field")
	}
	return nil
}

func (g google) stream(out *stream, req Request, reply Reply) {
	send := func(parts []object, finish string, usage object) {
		candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
		chunk := object{"candidates": []object{candidate}, "modelVersion": req.Model, "responseId": "scripted"}
		if finish != "" {
			candidate["finishReason"] = finish
		}
		if usage != nil {
			chunk["usageMetadata"] = usage
		}
		out.send("", chunk)
	}
	for runes := range slices.Chunk([]rune(reply.Text), max(8, len(reply.Text)/50)) {
		send([]object{{"text": string(runes)}}, "", nil)
	}
	if out.broken(reply, func() {
		out.send("", object{"error": object{"code": 503, "message": "The model is overloaded. Please try again later.", "status": "UNAVAILABLE"}})
	}) {
		return
	}

	finish, parts := "STOP", []object{}
	for _, call := range reply.Calls {
		args := cmp.Or(call.Arguments, "{}")
		if !gjson.Valid(args) {
			// Gemini parses calls itself, and keeps back what it cannot parse.
			finish, parts = "MALFORMED_FUNCTION_CALL", nil
			break
		}
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": json.RawMessage(args)}})
	}
	if len(parts) == 0 {
		parts = []object{{"text": ""}}
	}
	if reply.Thinking != "" || len(reply.Calls) > 0 && g.signs(req.Model) {
		parts[0]["thoughtSignature"] = sign(req.Model, reply.Thinking)
	}
	switch {
	case reply.OutputLimit:
		finish = "MAX_TOKENS"
	case reply.Refuse:
		finish = "SAFETY"
	}

	var usage object
	if u := reply.Usage; !reply.NoUsage {
		// Thinking is billed as output, but counted apart from it.
		thoughts := min(int64(len(reply.Thinking)/4), u.Output)
		usage = object{
			"promptTokenCount": u.prompt(), "cachedContentTokenCount": u.CacheRead, "thoughtsTokenCount": thoughts,
			"candidatesTokenCount": u.Output - thoughts, "totalTokenCount": u.prompt() + u.Output,
		}
	}
	send(parts, finish, usage)
}
