package model

import (
	"context"
	"encoding/json"
	"net/http"

	"atrium/internal/model/dialect"
)

// Driver speaks one wire format. It makes one attempt and holds no state:
// retries, budgets, tool names and error messages are the [Service]'s work.
type Driver interface {
	// Dialect is the JSON Schema that the named model accepts.
	Dialect(model string) dialect.Vendor
	// Generate streams a reply, passing each new piece of its text to onText.
	// With an error, it returns as much as it had received.
	Generate(ctx context.Context, at Endpoint, model string, req Request, onText func(string)) (Reply, error)
	// Embed returns a vector for each text, and the tokens billed if it is told them.
	Embed(ctx context.Context, at Endpoint, model string, texts []string) ([][]float32, int64, error)
	// Models asks the server which models it has.
	Models(ctx context.Context, at Endpoint) ([]string, error)
}

// Drivers are passed in, so that this package need not compile the vendors' SDKs.
type Drivers struct {
	Chat      Driver // OpenAI Chat Completions, and the servers that copy it
	Responses Driver // OpenAI Responses
	Anthropic Driver
	Google    Driver
}

// Endpoint is all that a driver may use to reach a provider. It takes nothing
// from the environment.
type Endpoint struct {
	Kind    Kind
	BaseURL string
	Key     string // empty for a server that needs none
	// Client turns every error status into an error, which a driver passes on.
	Client *http.Client
}

// Reply is what came over the wire. Its calls carry the vendor's ids and names.
type Reply struct {
	Text  string
	Calls []Call
	// Native is set only when the turn holds more than Text and Calls can.
	Native json.RawMessage
	Usage  Usage
	End    End
}

// End is why a reply stopped.
type End int

// The ways in which a reply stops.
const (
	Broken   End = iota // the stream ended without saying why
	Finished            // with or without calls
	Limited             // at the output limit, or in a call that could not be parsed
	Refused             // by the model or a content filter
)

// Members splits a JSON object for the SDKs, which want a map. The values stay
// raw, so their order and their numbers are untouched.
func Members(object json.RawMessage) (map[string]any, error) {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(object, &raw); err != nil {
		return nil, err
	}
	members := make(map[string]any, len(raw))
	for name, value := range raw {
		members[name] = value
	}
	return members, nil
}
