package scripted

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// add appends a wire message, joining it to the last one if they share a role.
func (r *Request) add(m Message) error {
	if len(r.Messages) == 0 || r.Last().Role != m.Role {
		r.Messages = append(r.Messages, m)
		return nil
	}
	last := &r.Messages[len(r.Messages)-1]
	if len(m.Results) > 0 && last.Text != "" {
		return errors.New("tool results must come immediately after the calls that they answer")
	}
	if last.Text != "" && m.Text != "" {
		last.Text += "\n\n"
	}
	last.Text += m.Text
	last.Thinking += m.Thinking
	last.Images = append(last.Images, m.Images...)
	last.Calls = append(last.Calls, m.Calls...)
	last.Results = append(last.Results, m.Results...)
	return nil
}

// checkTurns holds every vendor's rule that each call has exactly one result,
// in the next message. It also names each result after its call.
func checkTurns(messages []Message) error {
	if len(messages) == 0 {
		return errors.New("at least one message is required")
	}
	var open []ToolCall
	for _, m := range messages {
		for i, result := range m.Results {
			at := slices.IndexFunc(open, func(c ToolCall) bool { return c.ID == result.CallID })
			if at < 0 || result.Name != "" && result.Name != open[at].Name {
				return fmt.Errorf("the tool result %q answers no open call in the previous message", result.CallID)
			}
			m.Results[i].Name = open[at].Name
			open = slices.Delete(open, at, at+1)
		}
		if len(open) > 0 {
			break
		}
		open = slices.Clone(m.Calls)
	}
	if len(open) > 0 {
		return fmt.Errorf("the tool call %q to %s has no result in the next message", open[0].ID, open[0].Name)
	}
	return nil
}

// checkUniqueIDs is the rule of the formats in which an id names one call in the
// whole conversation.
func checkUniqueIDs(messages []Message) error {
	seen := map[string]bool{}
	for _, m := range messages {
		for _, call := range m.Calls {
			if call.ID == "" || seen[call.ID] {
				return fmt.Errorf("tool call ids must be unique, and %q is not", call.ID)
			}
			seen[call.ID] = true
		}
	}
	return nil
}

// declare adds a tool, under the rules that all vendors share.
func (r *Request) declare(name *regexp.Regexp, tool Tool) error {
	if !name.MatchString(tool.Name) {
		return fmt.Errorf("the tool name %q does not match %s", tool.Name, name)
	}
	if slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == tool.Name }) {
		return fmt.Errorf("tool names must be unique, and %q is not", tool.Name)
	}
	schema := gjson.ParseBytes(tool.Schema)
	if schema.Exists() && schema.Get("type").Str != "object" {
		return fmt.Errorf("the schema of %s must have type 'object'", tool.Name)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		if schema.Get(keyword).Exists() {
			return fmt.Errorf("the schema of %s must not have %s at the top level", tool.Name, keyword)
		}
	}
	r.Tools = append(r.Tools, tool)
	return nil
}

// walkSchema checks a schema and every schema inside it.
func walkSchema(schema gjson.Result, check func(keywords map[string]gjson.Result) error) error {
	if !schema.IsObject() {
		return nil
	}
	keywords := schema.Map()
	if err := check(keywords); err != nil {
		return err
	}
	inner := []gjson.Result{keywords["items"], keywords["additionalProperties"]}
	for _, keyword := range []string{"properties", "$defs", "anyOf", "oneOf", "allOf"} {
		keywords[keyword].ForEach(func(_, value gjson.Result) bool {
			inner = append(inner, value)
			return true
		})
	}
	for _, schema := range inner {
		if err := walkSchema(schema, check); err != nil {
			return err
		}
	}
	return nil
}

func onlyKeywords(keywords map[string]gjson.Result, allowed string) error {
	for keyword := range keywords {
		if !slices.Contains(strings.Fields(allowed), keyword) {
			return fmt.Errorf("the schema keyword %q is not supported", keyword)
		}
	}
	return nil
}

// sign seals a thought for one model. It keeps no state, so a signature still
// holds after either side restarts.
func sign(model, thought string) string {
	sum := sha256.Sum256([]byte(model + "\x00" + thought))
	return base64.StdEncoding.EncodeToString(append(sum[:], thought...))
}

// unsign opens what sign sealed.
func unsign(model, signature string) (thought string, ok bool) {
	data, err := base64.StdEncoding.DecodeString(signature)
	if err != nil || len(data) < sha256.Size {
		return "", false
	}
	thought = string(data[sha256.Size:])
	return thought, sign(model, thought) == signature
}

func raw(value gjson.Result) json.RawMessage {
	if !value.Exists() {
		return nil
	}
	return json.RawMessage(value.Raw)
}

func decodeImage(mediaType, encoded string) (Image, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !strings.HasPrefix(mediaType, "image/") {
		return Image{}, errors.New("the image is not valid")
	}
	return Image{mediaType, data}, nil
}

// Embedding is the vector that every server gives a text.
func Embedding(text string) []float32 {
	vector := make([]float32, 8)
	for i, b := range []byte(text) {
		vector[(i+int(b))%len(vector)] += 0.25
	}
	return vector
}
