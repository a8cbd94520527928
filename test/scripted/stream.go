package scripted

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

type object = map[string]any

// stream writes server-sent events.
type stream struct {
	w     http.ResponseWriter
	done  <-chan struct{}
	split bool
}

// send writes an event. An empty name leaves out the event line.
func (s *stream) send(name string, data any) {
	var event []byte
	if name != "" {
		event = fmt.Appendf(event, "event: %s\n", name)
	}
	event = fmt.Appendf(event, "data: %s\n\n", encode(data))
	if s.split {
		if i := bytes.IndexFunc(event, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
			s.write(event[:i+1])
			event = event[i+1:]
		}
	}
	s.write(event)
}

// write ignores errors: a client that has left is often the point of the test.
func (s *stream) write(data []byte) {
	_, _ = s.w.Write(data)
	_ = http.NewResponseController(s.w).Flush()
}

// broken plays the fault that follows the text, and reports whether there was one.
func (s *stream) broken(reply Reply, overload func()) bool {
	switch {
	case reply.Overload:
		overload()
	case reply.Hang:
		<-s.done
	}
	return reply.Overload || reply.Hang || reply.Drop
}

// pieces cuts text into the JSON strings that carry it, one for each event.
func (s *stream) pieces(text string) []json.RawMessage {
	var pieces []json.RawMessage
	if !s.split {
		for runes := range slices.Chunk([]rune(text), max(8, len(text)/50)) {
			pieces = append(pieces, encode(string(runes)))
		}
		return pieces
	}
	for _, b := range []byte(text) {
		if b < utf8.RuneSelf {
			pieces = append(pieces, encode(string(rune(b))))
		} else {
			pieces = append(pieces, json.RawMessage{'"', b, '"'})
		}
	}
	return pieces
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("scripted: %v", err))
	}
	return data
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

// setRetryAfter writes the standard header, in whole seconds, and the finer one
// that the OpenAI and Anthropic SDKs prefer.
func setRetryAfter(w http.ResponseWriter, wait time.Duration) {
	if wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
	if wait%time.Second != 0 {
		w.Header().Set("Retry-After-Ms", strconv.FormatInt(wait.Milliseconds(), 10))
	}
}
