package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
	"atrium/internal/org/account"
)

// readTimeout is how long a client may take to send a body.
const readTimeout = time.Minute

// onAStrangersWord is the most bytes that are set aside for a body of which only the length has come.
const onAStrangersWord = 16 << 10

var statuses = map[fault.Code]int{
	fault.InvalidInput:    http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Cancelled:       http.StatusConflict,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.BudgetExceeded:  http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
	// Not a 5xx, which clients and proxies take as leave to send it again.
	fault.OutcomeUnknown: http.StatusConflict,
}

// bodyInTime bounds the wait for a body that no handler reads, which net/http
// would otherwise wait for without end before it answered.
func bodyInTime(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout)) // Only test doubles lack deadlines.
		}
		next.ServeHTTP(w, r)
	})
}

// ReadBody reads a request's body, within a limit in bytes and one in time.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := func() error {
		return fault.New(fault.TooLarge, "the request is larger than the limit of %d bytes", limit)
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout)) // Only test doubles lack deadlines.
	expected := r.ContentLength
	if originOf(r).CredentialID == "" {
		expected = min(expected, onAStrangersWord)
	}
	// The spare room lets it see the end without growing, and so copying, the buffer.
	body := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the request's body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	return body.Bytes(), nil
}

// Reply answers with JSON.
func Reply(w http.ResponseWriter, status int, body any) {
	beginReply(w, status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // Fails only when the client has gone.
}

func beginReply(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}

func replyResult(w http.ResponseWriter, result action.Result) {
	status := http.StatusOK
	switch {
	case result.Error != nil:
		status = cmp.Or(statuses[result.Error.Code], http.StatusInternalServerError)
		if result.Error.Code == fault.RateLimited {
			asked := struct{ RetryAfterSeconds int }{int(account.RetryAfter.Seconds())}
			_ = json.Unmarshal(result.Error.Details, &asked) // Not every limit says when it lifts.
			w.Header().Set("Retry-After", strconv.Itoa(asked.RetryAfterSeconds))
		}
	case !result.Status.Final():
		status = http.StatusAccepted
	}
	// [Reply] would take several times as long to copy the data, which is JSON already.
	body, err := schema.Marshal(result)
	if err != nil {
		refuse(w, err)
		return
	}
	beginReply(w, status)
	_, _ = w.Write(append(body, '\n')) // Fails only when the client has gone.
}

// Refuse answers with an error, in the form and with the status that an action's would have.
// If that is about the credential, it says how to authenticate, which the limits count as a wrong one.
func Refuse(w http.ResponseWriter, err error) {
	if fault.Is(err, fault.Unauthenticated) && w.Header().Get(challenge) == "" {
		w.Header().Set(challenge, "Bearer")
	}
	refuse(w, err)
}

// refuse is [Refuse] for an error that is no verdict on the request's credential.
func refuse(w http.ResponseWriter, err error) { replyResult(w, action.Failure(err)) }
