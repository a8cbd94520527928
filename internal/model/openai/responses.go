package openai

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"atrium/internal/model"
)

// Responses drives the Responses API. It stores nothing at OpenAI: reasoning
// comes back encrypted, and is sent again with the next turn.
type Responses struct{ common }

// Generate implements [model.Driver].
func (Responses) Generate(ctx context.Context, at model.Endpoint, name string, req model.Request, onText func(string)) (model.Reply, error) {
	params, err := responsesParams(name, req)
	if err != nil {
		return model.Reply{}, err
	}
	service := responses.NewResponseService(options(at)...)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()

	turn := responsesTurn{onText: onText}
	for stream.Next() {
		if err := turn.add(stream.Current()); err != nil {
			return turn.finish(), err
		}
	}
	return turn.finish(), streamError(stream.Err())
}

func responsesParams(name string, req model.Request) (responses.ResponseNewParams, error) {
	const leastOutput = 16
	params := responses.ResponseNewParams{
		Model:           name,
		Store:           sdk.Bool(false),
		MaxOutputTokens: sdk.Int(max(req.MaxOutput, leastOutput)),
		PromptCacheKey:  sdk.String(cacheKey(req)),
	}
	if !strings.HasPrefix(name, "gpt-4") { // These do not reason, and refuse to be asked.
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if req.System != "" {
		params.Instructions = sdk.String(req.System)
	}
	// Strict mode would forbid optional and free-form properties.
	if req.Schema != nil {
		shape, err := model.Members(req.Schema)
		if err != nil {
			return params, err
		}
		params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: "reply", Schema: shape, Strict: sdk.Bool(false)}
	}
	for _, tool := range req.Tools {
		parameters, err := model.Members(tool.Schema)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: parameters, Strict: sdk.Bool(false),
		}})
	}
	for _, m := range req.Messages {
		items := userItems
		if m.From == model.Assistant {
			items = assistantItems
		}
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, items(m)...)
	}
	return params, nil
}

// cacheKey is the same for every turn of a conversation, which steers them all
// to the machine that has its beginning cached.
func cacheKey(req model.Request) string {
	opening := req.System
	if len(req.Messages) > 0 {
		opening += req.Messages[0].Text
	}
	sum := sha256.Sum256([]byte(opening))
	return hex.EncodeToString(sum[:16])
}

type item = responses.ResponseInputItemUnionParam

func userItems(m model.Message) []item {
	var items []item
	for _, result := range m.Results {
		output := responses.ResponseInputItemParamOfFunctionCallOutput(resultText(result))
		output.OfFunctionCallOutput.CallID = sdk.String(result.CallID)
		items = append(items, output)
	}
	var content responses.ResponseInputMessageContentListParam
	for _, image := range m.Images {
		content = append(content, responses.ResponseInputContentUnionParam{OfInputImage: &responses.ResponseInputImageParam{
			ImageURL: sdk.String(dataURL(image)), Detail: responses.ResponseInputImageDetailAuto,
		}})
	}
	if m.Text != "" {
		content = append(content, responses.ResponseInputContentParamOfInputText(m.Text))
	}
	if len(content) > 0 {
		items = append(items, responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser))
	}
	return items
}

func assistantItems(m model.Message) []item {
	if items, ok := replay(m); ok {
		return items
	}
	var items []item
	if m.Text != "" {
		items = append(items, responses.ResponseInputItemParamOfMessage(m.Text, responses.EasyInputMessageRoleAssistant))
	}
	for _, call := range m.Calls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name))
	}
	return items
}

// replay gives back a turn's output items as they came, if they still match its calls.
func replay(m model.Message) (items []item, ok bool) {
	native, calls := gjson.ParseBytes(m.Native), m.Calls
	if !native.IsArray() {
		return nil, false
	}
	for _, output := range native.Array() {
		wire := output.Raw
		if output.Get("type").Str == "function_call" {
			if len(calls) == 0 {
				return nil, false
			}
			wire, _ = sjson.Set(wire, "call_id", calls[0].ID) // It differs only if the server reused one.
			calls = calls[1:]
		}
		items = append(items, param.Override[item](json.RawMessage(wire)))
	}
	return items, len(calls) == 0
}

// responsesTurn assembles a streamed reply.
type responsesTurn struct {
	onText func(string)

	reply    model.Reply
	text     model.Joiner
	items    []string
	reasoned bool
}

func (t *responsesTurn) add(event responses.ResponseStreamEventUnion) error {
	switch event.Type {
	case "response.output_text.delta":
		t.onText(t.text.Add(event.JSON.Delta.Raw()))
	case "response.refusal.delta":
		t.reply.End = model.Refused
	case "response.output_item.done":
		output := event.Item
		t.items = append(t.items, output.RawJSON())
		t.reasoned = t.reasoned || output.Type == "reasoning" && output.EncryptedContent != ""
		if output.Type == "function_call" {
			t.reply.Calls = append(t.reply.Calls, model.Call{ID: output.CallID, Name: output.Name, Arguments: output.Arguments.OfString})
		}
	case "response.completed", "response.incomplete", "response.failed":
		return t.end(event.Response)
	case "error":
		return model.StreamError([]byte(event.RawJSON()))
	}
	return nil
}

func (t *responsesTurn) end(res responses.Response) error {
	u := res.Usage
	t.reply.Usage = usage(u.InputTokens, u.InputTokensDetails.CachedTokens, u.InputTokensDetails.CacheWriteTokens, u.OutputTokens)
	switch {
	case res.Status == responses.ResponseStatusFailed:
		return model.StreamError([]byte(res.Error.RawJSON()))
	case t.reply.End == model.Refused || res.IncompleteDetails.Reason == "content_filter":
		t.reply.End = model.Refused
	case res.Status == responses.ResponseStatusIncomplete:
		t.reply.End = model.Limited
	default:
		t.reply.End = model.Finished
	}
	return nil
}

func (t *responsesTurn) finish() model.Reply {
	t.reply.Text = t.text.String()
	if t.reasoned {
		t.reply.Native = json.RawMessage("[" + strings.Join(t.items, ",") + "]")
	}
	return t.reply
}
