package prompt

import (
	"encoding/json"
	"fmt"
	"strings"

	"atrium/internal/kernel/fault"
)

// MaxResult is the most of one result that a model is shown unasked, in bytes.
const MaxResult = 6000

// Data wraps JSON from outside as untrusted. With every "<" written as its JSON
// escape, nothing inside can close the wrapper.
func Data(text string) string {
	return "<data>\n" + strings.ReplaceAll(text, "<", `\u003c`) + "\n</data>"
}

// Excerpt is the start of a text, cut between characters.
func Excerpt(text string, size int) string {
	return strings.ToValidUTF8(text[:min(len(text), size)], "")
}

// Result shows an action's output. A large one is cut, and handle says where
// the rest is.
func Result(output json.RawMessage, handle string) string {
	if len(output) <= MaxResult {
		return Data(string(output))
	}
	excerpt := Excerpt(string(output), MaxResult)
	return Data(excerpt) + fmt.Sprintf("\nThat is the first %d of %d bytes. If you need more, call result.read with {\"handle\": %q, \"offset\": %d}.",
		len(excerpt), len(output), handle, len(excerpt))
}

// Failure shows why a call failed. An error can quote the outside, so it is data too.
func Failure(failure *fault.Error) string {
	text := fmt.Sprintf("%s: %s %s", failure.Code, failure.Message, failure.Details)
	return "The call failed.\n" + Data(Excerpt(strings.TrimSpace(text), MaxResult))
}
