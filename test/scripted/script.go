package scripted

import (
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"
)

// Script plays the model. Requests that overlap call it concurrently.
type Script func(Request) Reply

// Sequence gives the replies in order, and then the last one for ever.
func Sequence(replies ...Reply) Script {
	var next atomic.Int64
	return func(Request) Reply {
		return replies[min(int(next.Add(1)), len(replies))-1]
	}
}

// Request is a call to the model. It reads the same on every vendor's format.
type Request struct {
	// Context ends when the client goes away or the test ends.
	Context   context.Context
	Model     string
	System    string
	Messages  []Message
	Tools     []Tool
	Schema    json.RawMessage // what the reply was asked to match, if anything
	MaxOutput int64
	Header    http.Header
	Body      []byte
}

// Last is the newest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Turn counts the replies that the model has given in this conversation. A
// script that switches on it stays right across retries and restarts.
func (r Request) Turn() int {
	turns := 0
	for _, m := range r.Messages {
		if m.Role == Assistant {
			turns++
		}
	}
	return turns
}

// The roles of a Message. Tool results belong to the user.
const (
	User      = "user"
	Assistant = "assistant"
)

// Message is one turn. Wire messages that follow each other with the same role
// are joined, so roles alternate.
type Message struct {
	Role     string
	Text     string
	Images   []Image
	Calls    []ToolCall
	Results  []Result
	Thinking string // the Reply.Thinking that came back with this turn
}

// Image is a picture in a message.
type Image struct {
	MediaType string
	Data      []byte
}

// Tool is a function as it was declared on the wire.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// ToolCall is a call to a tool. In a Reply, the server fills in an empty ID.
type ToolCall struct {
	ID        string
	Name      string
	Arguments string
}

// Call makes a ToolCall. A string is sent as it stands, valid or not; any other
// value is sent as JSON.
func Call(name string, args any) ToolCall {
	text, ok := args.(string)
	if !ok {
		text = string(encode(args))
	}
	return ToolCall{Name: name, Arguments: text}
}

// Result answers a ToolCall.
type Result struct {
	CallID  string
	Name    string
	Text    string
	IsError bool // the OpenAI formats have no such flag
}

// Usage is what the server reports. The three input counts do not overlap here;
// each format adds them up in its vendor's way.
type Usage struct {
	Input, CacheRead, CacheWrite, Output int64
}

func (u Usage) prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Reply is what the model says, or how the server fails.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Thinking is sent in the vendor's form, signed where the vendor signs it.
	// The signature holds only for this model.
	Thinking string
	// Usage, when zero, is one token for every four bytes. Set Input far too low
	// to play a server that truncates the prompt.
	Usage Usage

	// Status fails the request with this HTTP status and the message in Error.
	Status     int
	Error      string
	RetryAfter time.Duration
	// NoCredit and ContextFull fail it in the vendor's own words.
	NoCredit    bool
	ContextFull bool

	// Each of these answers 200, streams Text and then goes wrong.
	Overload bool // an overload event
	Drop     bool // the stream just ends
	Hang     bool // silence, until the client leaves

	CutOff      bool // the last call's arguments stop half-way, yet calls are reported
	OutputLimit bool // the reply ends for reaching the output limit
	Refuse      bool // the reply ends on the vendor's content filter
	NoUsage     bool // no token counts are reported
	SameID      bool // every call has the id "call_0"
	SharedIndex bool // Chat only: every call is streamed at index 0
	// SplitCharacters streams one byte an event, which cuts through characters.
	// Gemini sends whole parts, so there it cuts only the network writes.
	SplitCharacters bool
}
