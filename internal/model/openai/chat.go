package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"atrium/internal/model"
)

// Chat drives Chat Completions: OpenRouter, Ollama, llama.cpp, vLLM and the like.
type Chat struct{ common }

// Generate implements [model.Driver].
func (Chat) Generate(ctx context.Context, at model.Endpoint, name string, req model.Request, onText func(string)) (model.Reply, error) {
	params, err := chatParams(at.Kind, name, req)
	if err != nil {
		return model.Reply{}, err
	}
	var res *http.Response
	service := sdk.NewChatCompletionService(options(at)...)
	stream := service.NewStreaming(ctx, params, option.WithResponseInto(&res))
	defer func() { _ = stream.Close() }()

	turn := chatTurn{onText: onText}
	if stream.Err() == nil && strings.HasPrefix(res.Header.Get("Content-Type"), "application/json") {
		err := turn.addWhole(res.Body)
		return turn.reply(), err
	}
	for stream.Next() {
		turn.add(stream.Current().RawJSON(), "delta")
	}
	return turn.reply(), streamError(stream.Err())
}

// wantsCompletionTokens matches OpenAI's reasoning models, which refuse
// max_tokens. Ollama knows nothing else, so the rest get that.
var wantsCompletionTokens = regexp.MustCompile(`^(gpt-[5-9]|o\d)`)

func chatParams(kind model.Kind, name string, req model.Request) (sdk.ChatCompletionNewParams, error) {
	params := sdk.ChatCompletionNewParams{
		Model:         name,
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	if wantsCompletionTokens.MatchString(name) {
		params.MaxCompletionTokens = sdk.Int(req.MaxOutput)
	} else {
		params.MaxTokens = sdk.Int(req.MaxOutput)
	}
	if kind == model.OpenRouter && strings.HasPrefix(name, "anthropic/") {
		// Other vendors cache unasked.
		params.SetExtraFields(map[string]any{"cache_control": map[string]string{"type": "ephemeral"}})
	}
	if req.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Schema: req.Schema},
		}
	}
	for _, tool := range req.Tools {
		parameters, err := model.Members(tool.Schema)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: parameters,
		}))
	}

	if req.System != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(req.System))
	}
	for _, m := range req.Messages {
		if m.From == model.Assistant {
			params.Messages = append(params.Messages, chatAssistant(m))
		} else {
			params.Messages = append(params.Messages, chatUser(m)...)
		}
	}
	return params, nil
}

func chatUser(m model.Message) []sdk.ChatCompletionMessageParamUnion {
	var messages []sdk.ChatCompletionMessageParamUnion
	for _, result := range m.Results {
		messages = append(messages, sdk.ToolMessage(resultText(result), result.CallID))
	}
	var parts []sdk.ChatCompletionContentPartUnionParam
	for _, image := range m.Images {
		parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}))
	}
	switch {
	case len(parts) > 0 && m.Text != "":
		return append(messages, sdk.UserMessage(append(parts, sdk.TextContentPart(m.Text))))
	case len(parts) > 0:
		return append(messages, sdk.UserMessage(parts))
	case m.Text != "":
		return append(messages, sdk.UserMessage(m.Text)) // Not every server takes a list of parts.
	}
	return messages
}

func chatAssistant(m model.Message) sdk.ChatCompletionMessageParamUnion {
	var native chatNative
	_ = json.Unmarshal(m.Native, &native) // Without it, the turn is sent plain.

	var message sdk.ChatCompletionAssistantMessageParam
	if m.Text != "" {
		message.Content.OfString = sdk.String(m.Text)
	}
	extra := map[string]any{}
	for field, value := range native.Fields {
		extra[field] = value
	}
	message.SetExtraFields(extra)
	for i, call := range m.Calls {
		wire := sdk.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
		}
		if signature, ok := native.ExtraContent[i]; ok {
			wire.SetExtraFields(map[string]any{"extra_content": signature})
		}
		message.ToolCalls = append(message.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: &wire})
	}
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: &message}
}
