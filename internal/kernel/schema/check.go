package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"atrium/internal/kernel/fault"
)

// MaxDepth is how deeply input may nest.
const MaxDepth = 64

// Check returns an invalid_input fault that names what is wrong with input.
func (s *Schema) Check(input json.RawMessage) error {
	if err := WellFormed(input); err != nil {
		return err
	}
	return s.validate(input)
}

func (s *Schema) validate(input json.RawMessage) error {
	compiled, err := s.compiled()
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(input))
	if err != nil {
		return err
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](compiled.Validate(value))
	if !ok {
		return nil
	}
	const mostShown = 5
	problems := leaves(invalid, nil)
	slices.SortStableFunc(problems, func(a, b *jsonschema.ValidationError) int {
		return slices.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	var shown []string
	for _, problem := range problems[:min(len(problems), mostShown)] {
		shown = append(shown, describe(problem))
	}
	if more := len(problems) - mostShown; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return fault.New(fault.InvalidInput, "%s", strings.Join(shown, "; "))
}

func leaves(e *jsonschema.ValidationError, found []*jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(e.Causes) == 0 {
		return append(found, e)
	}
	for _, cause := range e.Causes {
		found = leaves(cause, found)
	}
	return found
}

var english = message.NewPrinter(language.English)

func describe(e *jsonschema.ValidationError) string {
	place := cmp.Or(strings.Join(e.InstanceLocation, "."), "input")
	// The library's wording would quote the text, which may be a secret.
	if mismatch, ok := e.ErrorKind.(*kind.Pattern); ok {
		return fmt.Sprintf("%.100s: does not match the pattern %.300s", place, mismatch.Want)
	}
	// Both parts can quote the names of fields, which may be huge.
	return fmt.Sprintf("%.100s: %.300s", place, e.ErrorKind.LocalizedString(english))
}

// WellFormed refuses JSON that is broken, that two readers could read
// differently, or that would cost far more to check than it did to send.
func WellFormed(input json.RawMessage) error { return scan(input, &recordsFinder{}) }

func scan(input json.RawMessage, records *recordsFinder) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return malformed(err)
		}
		if err := checkToken(decoder, token); err != nil {
			return err
		}
		records.see(decoder, token)
		if decoder.StackDepth() == 0 {
			break
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return fault.New(fault.InvalidInput, "the input is not valid JSON: there is more after its end")
	}
	return nil
}

func checkToken(decoder *jsontext.Decoder, token jsontext.Token) error {
	switch {
	case decoder.StackDepth() > MaxDepth:
		return fault.New(fault.InvalidInput, "the input is nested more than %d levels deep", MaxDepth)
	case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
		return fault.New(fault.InvalidInput, "the text at %.100q holds a NUL character", decoder.StackPointer())
	case token.Kind() == '0' && !inRange(token.String()):
		return fault.New(fault.InvalidInput, "the number at %.100q is out of range", decoder.StackPointer())
	}
	return nil
}

// inRange bounds a number, because the validator writes out all its digits.
func inRange(number string) bool {
	const longest, largestExponent = 100, 400
	if !strings.ContainsAny(number, "eE") {
		return len(number) <= longest
	}
	_, written, _ := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.Atoi(cmp.Or(written, "0"))
	return err == nil && len(number) <= longest && -largestExponent <= exponent && exponent <= largestExponent
}

func malformed(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.New(fault.InvalidInput, "the input is not valid JSON: %.200s at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return fault.New(fault.InvalidInput, "the input is not valid JSON: it ends too soon")
}

// Decode checks input and reads it into a value. In a field of type any, a
// number is a [json.Number], since a float64 would round a long id.
func Decode[T any](s *Schema, input json.RawMessage) (T, error) {
	var value T
	finder := &recordsFinder{name: s.records}
	if err := scan(input, finder); err != nil {
		return value, err
	}
	input, records := finder.lift(input)
	if err := s.validate(input); err != nil {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, fault.New(fault.InvalidInput, "%s: %s does not fit this field", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return value, fault.New(fault.InvalidInput, "%.300s", err)
	}
	if s.records != "" {
		reflect.ValueOf(&value).Elem().FieldByIndex(s.recordsIndex).Set(reflect.ValueOf(records))
	}
	return value, nil
}
