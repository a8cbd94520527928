// Package google drives the Gemini API.
//
// The SDK passes all JSON through float64, which would round a long id in a
// call's arguments. So the conversation goes round it as raw JSON, both ways.
package google

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"atrium/internal/model"
	"atrium/internal/model/dialect"
)

// Driver implements [model.Driver].
type Driver struct{}

// connect spells out every setting that the SDK would otherwise take from the
// environment. That includes a key, even for a server that needs none.
func connect(ctx context.Context, at model.Endpoint) (*genai.Client, error) {
	return genai.NewClient(ctx, &genai.ClientConfig{
		Backend:     genai.BackendGeminiAPI,
		APIKey:      cmp.Or(at.Key, "none"),
		HTTPClient:  at.Client,
		HTTPOptions: genai.HTTPOptions{BaseURL: at.BaseURL, APIVersion: "v1beta"},
	})
}

// Dialect implements [model.Driver].
func (Driver) Dialect(string) dialect.Vendor { return dialect.Gemini }

// Generate implements [model.Driver].
func (Driver) Generate(ctx context.Context, at model.Endpoint, name string, req model.Request, onText func(string)) (model.Reply, error) {
	t := turn{onText: onText}
	recording := *at.Client
	recording.Transport = recorder{at.Client.Transport, &t.wire}
	at.Client = &recording
	client, err := connect(ctx, at)
	if err != nil {
		return model.Reply{}, err
	}

	config := &genai.GenerateContentConfig{HTTPOptions: &genai.HTTPOptions{
		ExtrasRequestProvider: func(body map[string]any) map[string]any { return fill(body, name, req) },
	}}
	if req.System != "" {
		config.SystemInstruction = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	for chunk, err := range client.Models.GenerateContentStream(ctx, name, nil, config) {
		if err != nil {
			return t.reply(), streamError(err)
		}
		t.add(chunk)
	}
	return t.reply(), nil
}

func streamError(err error) error {
	if failure, ok := errors.AsType[genai.APIError](err); ok {
		event, _ := json.Marshal(failure) // It came from JSON.
		return model.StreamError(event)
	}
	return err
}

// recorder copies an answer as the SDK reads it.
type recorder struct {
	next http.RoundTripper
	wire *bytes.Buffer
}

func (r recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	res, err := r.next.RoundTrip(req)
	if err == nil && res.StatusCode == http.StatusOK {
		res.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(res.Body, r.wire), res.Body}
	}
	return res, err
}

// Embed implements [model.Driver]. Gemini reports no token count for it.
func (Driver) Embed(ctx context.Context, at model.Endpoint, name string, texts []string) ([][]float32, int64, error) {
	client, err := connect(ctx, at)
	if err != nil {
		return nil, 0, err
	}
	var contents []*genai.Content
	for _, text := range texts {
		contents = append(contents, genai.NewContentFromText(text, genai.RoleUser))
	}
	res, err := client.Models.EmbedContent(ctx, name, contents, nil)
	if err != nil {
		return nil, 0, err
	}
	var vectors [][]float32
	for _, embedding := range res.Embeddings {
		if embedding != nil {
			vectors = append(vectors, embedding.Values)
		}
	}
	return vectors, 0, nil
}

// Models implements [model.Driver].
func (Driver) Models(ctx context.Context, at model.Endpoint) ([]string, error) {
	client, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	page, err := client.Models.List(ctx, &genai.ListModelsConfig{PageSize: 1000})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range page.Items {
		if m != nil {
			names = append(names, strings.TrimPrefix(m.Name, "models/"))
		}
	}
	return names, nil
}
