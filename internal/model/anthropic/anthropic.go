// Package anthropic drives Anthropic's Messages API.
package anthropic

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"atrium/internal/model"
	"atrium/internal/model/dialect"
)

// Driver implements [model.Driver].
type Driver struct{}

// options configures one of the SDK's services. They are built one by one
// because the SDK's full client looks for credentials on the machine.
func options(at model.Endpoint) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(at.BaseURL), option.WithHTTPClient(at.Client), option.WithMaxRetries(0)}
	if at.Key != "" {
		options = append(options, option.WithAPIKey(at.Key))
		if at.BaseURL != "https://api.anthropic.com" {
			// The SDK sends a bearer token, but many gateways read only the older header.
			options = append(options, option.WithHeader("X-Api-Key", at.Key))
		}
	}
	return options
}

// Dialect implements [model.Driver].
func (Driver) Dialect(string) dialect.Vendor { return dialect.Anthropic }

// Generate implements [model.Driver].
func (Driver) Generate(ctx context.Context, at model.Endpoint, name string, req model.Request, onText func(string)) (model.Reply, error) {
	params, err := newParams(name, req)
	if err != nil {
		return model.Reply{}, err
	}
	service := sdk.NewMessageService(options(at)...)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()

	t := turn{onText: onText}
	for stream.Next() {
		t.add(stream.Current())
	}
	if event, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return t.reply(), model.StreamError([]byte(event.RawJSON()))
	}
	return t.reply(), stream.Err()
}

// Embed implements [model.Driver]. Anthropic has no embedding models.
func (Driver) Embed(context.Context, model.Endpoint, string, []string) ([][]float32, int64, error) {
	return nil, 0, fmt.Errorf("%w (embeddings)", model.ErrUnsupported)
}

// Models implements [model.Driver].
func (Driver) Models(ctx context.Context, at model.Endpoint) ([]string, error) {
	service := sdk.NewModelService(options(at)...)
	page, err := service.List(ctx, sdk.ModelListParams{Limit: sdk.Int(1000)})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range page.Data {
		names = append(names, m.ID)
	}
	return names, nil
}
