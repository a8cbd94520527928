package google

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"atrium/internal/model"
)

type object = map[string]any

// unsigned is the signature that Google documents for a call that Gemini 3 did
// not make itself. Without one it refuses the turn.
const unsigned = "skip_thought_signature_validator"

// fill adds to the SDK's request everything that may hold raw JSON.
func fill(body object, name string, req model.Request) object {
	config := object{"maxOutputTokens": req.MaxOutput}
	if req.Schema != nil {
		config["responseMimeType"], config["responseJsonSchema"] = "application/json", req.Schema
	}
	body["generationConfig"] = config
	body["contents"] = contents(name, req.Messages)

	var functions []genai.FunctionDeclaration
	for _, tool := range req.Tools {
		function := genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description}
		if len(gjson.GetBytes(tool.Schema, "properties").Map()) > 0 {
			function.ParametersJsonSchema = tool.Schema
		}
		functions = append(functions, function)
	}
	if len(functions) > 0 {
		body["tools"] = []object{{"functionDeclarations": functions}}
	}
	return body
}

func contents(name string, messages []model.Message) []object {
	var all []object
	add := func(role string, parts []any) {
		if len(parts) > 0 {
			all = append(all, object{"role": role, "parts": parts})
		}
	}
	// Gemini pairs results with calls by their order, and by its own id if it gave one.
	var calls []gjson.Result
	for _, m := range messages {
		if m.From != model.Assistant {
			add(genai.RoleUser, resultParts(m.Results, calls))
			add(genai.RoleUser, userParts(m))
			continue
		}
		native := gjson.ParseBytes(m.Native)
		if calls = native.Get("#.functionCall").Array(); native.IsArray() && len(calls) == len(m.Calls) {
			all = append(all, object{"role": genai.RoleModel, "parts": m.Native})
		} else {
			calls = nil
			add(genai.RoleModel, modelParts(name, m))
		}
	}
	return all
}

func resultParts(results []model.Result, calls []gjson.Result) []any {
	var parts []any
	for i, result := range results {
		response := &genai.FunctionResponse{Name: result.Name, Response: object{"output": result.Text}}
		if result.IsError {
			response.Response = object{"error": result.Text}
		}
		if len(calls) == len(results) {
			response.ID, response.Name = calls[i].Get("id").Str, calls[i].Get("name").Str
		}
		parts = append(parts, &genai.Part{FunctionResponse: response})
	}
	return parts
}

func userParts(m model.Message) []any {
	var parts []any
	for _, image := range m.Images {
		parts = append(parts, genai.NewPartFromBytes(image.Data, image.MediaType))
	}
	if m.Text != "" {
		parts = append(parts, genai.NewPartFromText(m.Text))
	}
	return parts
}

func modelParts(name string, m model.Message) []any {
	var parts []any
	if m.Text != "" {
		parts = append(parts, genai.NewPartFromText(m.Text))
	}
	for i, call := range m.Calls {
		part := object{"functionCall": object{"name": call.Name, "args": json.RawMessage(call.Arguments)}}
		if i == 0 && !strings.HasPrefix(name, "gemini-2") {
			part["thoughtSignature"] = unsigned
		}
		parts = append(parts, part)
	}
	return parts
}
