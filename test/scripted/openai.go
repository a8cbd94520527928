package scripted

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// openAI is what Chat Completions and Responses have in common.
type openAI struct{}

var openAIToolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (openAI) key(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (o openAI) sharedRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"object": "list", "data": []object{
			{"id": ListedModel, "object": "model", "created": 1, "owned_by": "scripted"},
		}})
	})
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var data []object
		tokens := 0
		for i, text := range gjson.GetBytes(body, "input").Array() {
			if text.Str == "" {
				o.fail(w, failure{Reply: Reply{Status: http.StatusBadRequest, Error: "input cannot be an empty string"}})
				return
			}
			data = append(data, object{"object": "embedding", "index": i, "embedding": Embedding(text.Str)})
			tokens += len(text.Str)/4 + 1
		}
		writeJSON(w, http.StatusOK, object{
			"object": "list", "data": data, "model": gjson.GetBytes(body, "model").Str,
			"usage": object{"prompt_tokens": tokens, "total_tokens": tokens},
		})
	})
}

func (openAI) fail(w http.ResponseWriter, f failure) {
	kind, code := "invalid_request_error", any(nil)
	switch {
	case f.wrongKey:
		code = "invalid_api_key"
	case f.NoCredit:
		f.Status, kind, code = http.StatusTooManyRequests, "insufficient_quota", "insufficient_quota"
		f.Error = "You exceeded your current quota, please check your plan and billing details."
	case f.ContextFull:
		f.Status, code = http.StatusBadRequest, "context_length_exceeded"
		f.Error = "Your input exceeds the context window of this model. Please adjust your input and try again."
	case f.Status == http.StatusTooManyRequests:
		kind, code = "tokens", "rate_limit_exceeded"
	case f.Status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	setRetryAfter(w, f.RetryAfter)
	writeJSON(w, f.Status, object{"error": object{"message": f.Error, "type": kind, "param": nil, "code": code}})
}

func (openAI) declare(req *Request, function gjson.Result) error {
	schema := function.Get("parameters")
	if schema.Exists() && !schema.Get("properties").Exists() {
		return errors.New("invalid schema for function: object schema missing properties")
	}
	return cmp.Or(
		req.declare(openAIToolName, Tool{function.Get("name").Str, function.Get("description").Str, raw(schema)}),
		walkSchema(schema, func(keywords map[string]gjson.Result) error {
			if keywords["type"].Str == "array" && !keywords["items"].Exists() {
				return errors.New("invalid schema for function: array schema missing items")
			}
			return nil
		}),
	)
}

// content reads a message's content, which is a string or a list of parts.
func (openAI) content(role string, content gjson.Result) (Message, error) {
	m := Message{Role: role, Text: content.Str}
	if !content.IsArray() {
		return m, nil
	}
	for _, part := range content.Array() {
		m.Text += part.Get("text").Str
		if url := cmp.Or(part.Get("image_url.url").Str, part.Get("image_url").Str); url != "" {
			mediaType, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
			image, err := decodeImage(mediaType, data)
			if err != nil {
				return m, err
			}
			m.Images = append(m.Images, image)
		}
	}
	return m, nil
}

var errNotStreamed = errors.New("the scripted server only streams")
