package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"atrium/internal/model"
)

// turn assembles a streamed reply. The SDK's accumulator decodes each piece
// alone, which damages a character that is split between two.
type turn struct {
	onText func(string)

	blocks []*streamedBlock
	usage  model.Usage
	end    model.End
}

type streamedBlock struct {
	index     int64
	start     gjson.Result
	body      model.Joiner // its text, thinking or arguments
	signature string
}

func (t *turn) add(event sdk.MessageStreamEventUnion) {
	wire := gjson.Parse(event.RawJSON())
	switch event.Type {
	case "message_start":
		t.count(wire.Get("message.usage"))
	case "content_block_start":
		b := &streamedBlock{index: event.Index, start: wire.Get("content_block")}
		t.blocks = append(t.blocks, b)
		t.extend(b, b.start)
	case "content_block_delta":
		if i := slices.IndexFunc(t.blocks, func(b *streamedBlock) bool { return b.index == event.Index }); i >= 0 {
			t.extend(t.blocks[i], wire.Get("delta"))
		}
	case "message_delta":
		t.count(wire.Get("usage"))
		t.end = ending(event.Delta.StopReason)
	}
}

func (t *turn) extend(b *streamedBlock, piece gjson.Result) {
	t.onText(b.body.Add(piece.Get("text").Raw))
	b.body.Add(piece.Get("thinking").Raw)
	b.body.Add(piece.Get("partial_json").Raw)
	b.signature += piece.Get("signature").Str
}

// count takes the running totals. Anthropic's input count leaves out cached tokens.
func (t *turn) count(usage gjson.Result) {
	t.usage = model.Usage{
		Input:      cmp.Or(usage.Get("input_tokens").Int(), t.usage.Input),
		CacheRead:  cmp.Or(usage.Get("cache_read_input_tokens").Int(), t.usage.CacheRead),
		CacheWrite: cmp.Or(usage.Get("cache_creation_input_tokens").Int(), t.usage.CacheWrite),
		Output:     cmp.Or(usage.Get("output_tokens").Int(), t.usage.Output),
	}
}

func ending(reason sdk.StopReason) model.End {
	switch reason {
	case "":
		return model.Broken
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		return model.Limited
	case sdk.StopReasonRefusal:
		return model.Refused
	default:
		return model.Finished
	}
}

func (t *turn) reply() model.Reply {
	reply := model.Reply{Usage: t.usage, End: t.end}
	var native []any
	thought := false
	for _, b := range t.blocks {
		body := b.body.String()
		switch kind := b.start.Get("type").Str; kind {
		case "text":
			if reply.Text += body; strings.TrimSpace(body) != "" {
				native = append(native, sdk.NewTextBlock(body))
			}
		case "tool_use":
			reply.Calls = append(reply.Calls, model.Call{
				ID: b.start.Get("id").Str, Name: b.start.Get("name").Str, Arguments: cmp.Or(body, b.start.Get("input").Raw),
			})
			native = append(native, map[string]string{"type": kind})
		case "thinking":
			native, thought = append(native, sdk.NewThinkingBlock(b.signature, body)), true
		case "redacted_thinking":
			native, thought = append(native, json.RawMessage(b.start.Raw)), true
		}
	}
	if thought {
		reply.Native, _ = json.Marshal(native) // It came from JSON.
	}
	return reply
}
