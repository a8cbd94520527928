package schema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// Records is a top-level input field that holds a long list of objects. It is
// only checked to be a well-formed list, and the action reads the JSON itself:
// validating a million values one by one would take longer than storing them.
type Records struct {
	JSON  json.RawMessage
	Count int
}

// Schema describes the field.
func (Records) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}}
}

// UnmarshalJSON takes the empty list that stands in for the records.
func (*Records) UnmarshalJSON([]byte) error { return nil }

// recordsField finds where a type has its [Records], if it does.
func recordsField(t reflect.Type) (name string, index []int) {
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if field.Type == reflect.TypeFor[Records]() {
				name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
				return name, field.Index
			}
		}
	}
	return "", nil
}

// recordsFinder notes where the records lie while the input is being read.
type recordsFinder struct {
	name       string
	start, end int64
	count      int
}

func (f *recordsFinder) see(decoder *jsontext.Decoder, token jsontext.Token) {
	switch inside, depth := f.start > f.end, decoder.StackDepth(); {
	case inside && depth == 1:
		f.end = decoder.InputOffset()
	case inside && depth == 2:
		f.count++
	case !inside && depth == 2 && token.Kind() == '[' && f.name != "" && string(decoder.StackPointer()) == "/"+f.name:
		f.start = decoder.InputOffset() - 1
	}
}

// lift takes the records out of the input, and leaves an empty list.
func (f *recordsFinder) lift(input json.RawMessage) (json.RawMessage, Records) {
	if f.end == 0 {
		return input, Records{}
	}
	return slices.Concat(input[:f.start], []byte("[]"), input[f.end:]), Records{input[f.start:f.end], f.count}
}
