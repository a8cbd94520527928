// Package openai drives OpenAI's two APIs: Responses for OpenAI itself, and Chat
// Completions for the many servers that copy it.
package openai

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"atrium/internal/model"
	"atrium/internal/model/dialect"
)

// common is what both APIs share.
type common struct{}

// options configures one of the SDK's services. They are built one by one
// because the SDK's full client reads keys and headers from the environment.
func options(at model.Endpoint) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(at.BaseURL), option.WithHTTPClient(at.Client), option.WithMaxRetries(0)}
	if at.Key != "" {
		options = append(options, option.WithAPIKey(at.Key))
	}
	return options
}

// Dialect implements [model.Driver]. A gateway passes schemas on to the model's
// own vendor, so that vendor's rules apply.
func (common) Dialect(name string) dialect.Vendor {
	switch {
	case strings.Contains(name, "gemini"):
		return dialect.Gemini
	case strings.Contains(name, "claude"):
		return dialect.Anthropic
	}
	return dialect.Vendor{}
}

// Embed implements [model.Driver].
func (common) Embed(ctx context.Context, at model.Endpoint, name string, texts []string) ([][]float32, int64, error) {
	service := sdk.NewEmbeddingService(options(at)...)
	res, err := service.New(ctx, sdk.EmbeddingNewParams{
		Model:          name,
		Input:          sdk.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts},
		EncodingFormat: sdk.EmbeddingNewParamsEncodingFormatFloat,
	})
	if err != nil {
		return nil, 0, err
	}
	vectors := make([][]float32, len(res.Data))
	for _, item := range res.Data {
		if item.Index < 0 || item.Index >= int64(len(vectors)) {
			continue // The service notices the vector that is missing.
		}
		vectors[item.Index] = make([]float32, len(item.Embedding))
		for i, value := range item.Embedding {
			vectors[item.Index][i] = float32(value)
		}
	}
	return vectors, res.Usage.PromptTokens, nil
}

// Models implements [model.Driver].
func (common) Models(ctx context.Context, at model.Endpoint) ([]string, error) {
	service := sdk.NewModelService(options(at)...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range page.Data {
		names = append(names, m.ID)
	}
	return names, nil
}

func streamError(err error) error {
	if event, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return model.StreamError(event.Event.Data)
	}
	return err
}

// usage splits OpenAI's prompt count, which includes the cached tokens.
func usage(prompt, cacheRead, cacheWrite, output int64) model.Usage {
	return model.Usage{Input: prompt - cacheRead - cacheWrite, CacheRead: cacheRead, CacheWrite: cacheWrite, Output: output}
}

func dataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// resultText marks a failure in words, since neither API has a flag for it.
func resultText(result model.Result) string {
	if result.IsError {
		return "Error: " + result.Text
	}
	return result.Text
}
