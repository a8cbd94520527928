package plan

import (
	"encoding/json"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"atrium/internal/kernel/schema"
)

// Input is a capability's input as a model writes it: an object or, from a
// provider that cannot take a free-form object, a string that holds one.
type Input json.RawMessage

// JSON is the input, or an empty object if there is none.
func (in Input) JSON() json.RawMessage {
	if len(in) == 0 {
		return json.RawMessage("{}")
	}
	return json.RawMessage(in)
}

// MarshalJSON implements [json.Marshaler].
func (in Input) MarshalJSON() ([]byte, error) { return in.JSON(), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (in *Input) UnmarshalJSON(raw []byte) error {
	// Every layer of quoting goes, or a stored plan would not read back the same.
	text := string(raw)
	for inner := ""; json.Unmarshal([]byte(text), &inner) == nil; inner = "" {
		text = inner
	}
	if *in = Input(strings.TrimSpace(text)); len(*in) == 0 {
		return nil
	}
	return schema.WellFormed(in.JSON())
}

// Schema lets any value through, so that the capability's own schema judges it.
func (Input) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }
