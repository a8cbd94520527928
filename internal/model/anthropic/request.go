package anthropic

import (
	"encoding/base64"
	"encoding/json"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/tidwall/gjson"

	"atrium/internal/model"
)

type block = sdk.ContentBlockParamUnion

func newParams(name string, req model.Request) (params sdk.MessageNewParams, err error) {
	params = sdk.MessageNewParams{Model: name, MaxTokens: req.MaxOutput}
	if req.System != "" {
		// This breakpoint covers the tools too, which come before it.
		params.System = []sdk.TextBlockParam{{Text: req.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	if req.Schema != nil {
		if params.OutputConfig.Format.Schema, err = model.Members(req.Schema); err != nil {
			return params, err
		}
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Schema),
		}})
	}
	for _, m := range req.Messages {
		if m.From == model.Assistant {
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(assistantBlocks(m)...))
		} else {
			params.Messages = append(params.Messages, sdk.NewUserMessage(userBlocks(m)...))
		}
	}
	markCache(params.Messages)
	return params, nil
}

// markCache puts a breakpoint after the last two user turns. The newest writes
// the cache. The one before reads what the previous call wrote, even when more
// blocks lie between them than Anthropic searches back through.
func markCache(messages []sdk.MessageParam) {
	for i, marks := len(messages)-1, 0; i >= 0 && marks < 2; i-- {
		if m := messages[i].OfUser; m != nil && len(m.Content) > 0 {
			*m.Content[len(m.Content)-1].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
			marks++
		}
	}
}

func userBlocks(m model.Message) []block {
	var blocks []block
	for _, result := range m.Results {
		blocks = append(blocks, sdk.NewToolResultBlock(result.CallID, result.Text, result.IsError))
	}
	for _, image := range m.Images {
		blocks = append(blocks, sdk.NewImageBlockBase64(image.MediaType, base64.StdEncoding.EncodeToString(image.Data)))
	}
	if m.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(m.Text))
	}
	return blocks
}

func assistantBlocks(m model.Message) []block {
	if blocks, ok := replay(m); ok {
		return blocks
	}
	var blocks []block
	if m.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(m.Text))
	}
	for _, call := range m.Calls {
		blocks = append(blocks, toolUse(call))
	}
	return blocks
}

func toolUse(call model.Call) block {
	return sdk.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name)
}

// replay gives back a turn's blocks in their order, if they still match its
// calls. Native marks only the place of each call.
func replay(m model.Message) (blocks []block, ok bool) {
	native, calls := gjson.ParseBytes(m.Native), m.Calls
	if !native.IsArray() {
		return nil, false
	}
	for _, kept := range native.Array() {
		switch {
		case kept.Get("type").Str != "tool_use":
			blocks = append(blocks, param.Override[block](json.RawMessage(kept.Raw)))
		case len(calls) == 0:
			return nil, false
		default:
			blocks, calls = append(blocks, toolUse(calls[0])), calls[1:]
		}
	}
	return blocks, len(calls) == 0
}
