package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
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
	problems := describe(invalid)
	slices.Sort(problems)
	if len(problems) > mostShown {
		problems = append(problems[:mostShown], fmt.Sprintf("and %d more", len(problems)-mostShown))
	}
	return fault.New(fault.InvalidInput, "%s", strings.Join(problems, "; "))
}

var english = message.NewPrinter(language.English)

func describe(e *jsonschema.ValidationError) []string {
	if len(e.Causes) == 0 {
		place := strings.Join(e.InstanceLocation, ".")
		if place == "" {
			place = "input"
		}
		// Both parts can quote the input, which may be huge.
		return []string{fmt.Sprintf("%.100s: %.300s", place, e.ErrorKind.LocalizedString(english))}
	}
	var problems []string
	for _, cause := range e.Causes {
		problems = append(problems, describe(cause)...)
	}
	return problems
}

// WellFormed refuses JSON that is broken, that two readers could read
// differently, or that would cost far more to check than it did to send.
func WellFormed(input json.RawMessage) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return malformed(err)
		}
		if err := checkToken(decoder, token); err != nil {
			return err
		}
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
	const longestNumber, longestExponent = 100, 4
	switch {
	case decoder.StackDepth() > MaxDepth:
		return fault.New(fault.InvalidInput, "the input is nested more than %d levels deep", MaxDepth)
	case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
		return fault.New(fault.InvalidInput, "the text at %.100q holds a NUL character", decoder.StackPointer())
	case token.Kind() == '0':
		number := strings.ToLower(token.String())
		if _, exponent, _ := strings.Cut(number, "e"); len(number) > longestNumber || len(exponent) > longestExponent {
			return fault.New(fault.InvalidInput, "the number at %.100q is out of range", decoder.StackPointer())
		}
	}
	return nil
}

func malformed(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.New(fault.InvalidInput, "the input is not valid JSON: %.200s at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return fault.New(fault.InvalidInput, "the input is not valid JSON: it ends too soon")
}

// Decode checks input and reads it into a value.
func Decode[T any](s *Schema, input json.RawMessage) (T, error) {
	var value T
	if err := s.Check(input); err != nil {
		return value, err
	}
	err := json.Unmarshal(input, &value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, fault.New(fault.InvalidInput, "%s: %s does not fit this field", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return value, fault.New(fault.InvalidInput, "%.300s", err)
	}
	return value, nil
}
