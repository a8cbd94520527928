package google

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"atrium/internal/model"
)

// turn assembles a streamed reply.
type turn struct {
	onText func(string)

	wire  bytes.Buffer // the events as they were sent
	text  strings.Builder
	usage model.Usage
	end   model.End
}

func (t *turn) add(chunk *genai.GenerateContentResponse) {
	if u := chunk.UsageMetadata; u != nil {
		// The prompt count includes cached tokens. The output count leaves out thinking.
		t.usage = model.Usage{
			Input:     int64(u.PromptTokenCount) - int64(u.CachedContentTokenCount),
			CacheRead: int64(u.CachedContentTokenCount),
			Output:    int64(u.CandidatesTokenCount) + int64(u.ThoughtsTokenCount),
		}
	}
	if chunk.PromptFeedback != nil && chunk.PromptFeedback.BlockReason != "" {
		t.end = model.Refused
	}
	if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil {
		return
	}
	candidate := chunk.Candidates[0]
	if candidate.FinishReason != "" {
		t.end = ending(candidate.FinishReason)
	}
	if candidate.Content == nil {
		return
	}
	for _, part := range candidate.Content.Parts {
		if part != nil && !part.Thought {
			t.text.WriteString(part.Text)
			t.onText(part.Text)
		}
	}
}

func ending(reason genai.FinishReason) model.End {
	switch reason {
	case genai.FinishReasonStop:
		return model.Finished
	case genai.FinishReasonMaxTokens, genai.FinishReasonMalformedFunctionCall, genai.FinishReasonTooManyToolCalls, genai.FinishReasonContinuation:
		return model.Limited
	case genai.FinishReasonUnspecified, genai.FinishReasonOther, genai.FinishReasonMalformedResponse,
		genai.FinishReasonUnexpectedToolCall, genai.FinishReasonMissingThoughtSignature:
		return model.Broken
	default:
		return model.Refused
	}
}

func (t *turn) reply() model.Reply {
	reply := model.Reply{Text: t.text.String(), Usage: t.usage, End: t.end}
	var native []string
	signed := false
	for line := range strings.Lines(t.wire.String()) {
		event, ok := strings.CutPrefix(line, "data:")
		if !ok {
			continue
		}
		for _, part := range gjson.Get(event, "candidates.0.content.parts").Array() {
			call, signature := part.Get("functionCall"), part.Get("thoughtSignature")
			if call.Exists() {
				reply.Calls = append(reply.Calls, model.Call{ID: call.Get("id").Str, Name: call.Get("name").Str, Arguments: call.Get("args").Raw})
			}
			// Parts are never merged: a signature must stay on the one that it came with.
			if call.Exists() || signature.Exists() || part.Get("text").Str != "" {
				native = append(native, part.Raw)
			}
			signed = signed || signature.Exists()
		}
	}
	if signed {
		reply.Native = json.RawMessage("[" + strings.Join(native, ",") + "]")
	}
	return reply
}
