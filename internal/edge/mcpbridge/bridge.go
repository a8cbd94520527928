// Package mcpbridge joins an MCP client on stdio to a server on streamable HTTP.
// Messages pass as they are, so it serves every revision and rounds no number.
package mcpbridge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	parseError    = -32700
	internalError = -32603
	// retryPause is the wait before a dropped notification stream is opened again.
	retryPause = 2 * time.Second
)

type bridge struct {
	url, token string

	writing sync.Mutex
	out     io.Writer

	// renewing lets one of the calls that meet an ended session start another.
	renewing sync.Mutex

	mu      sync.Mutex
	session session
	// hello is the client's initialize request.
	hello []byte
	// calls are the requests in flight, by id.
	calls map[string]context.CancelFunc
}

// session is empty for the revisions that have none.
type session struct{ id, revision string }

// Run passes messages on until in ends, and its last requests have been answered.
func Run(ctx context.Context, url, token string, in io.Reader, out io.Writer) error {
	b := &bridge{url: url, token: token, out: out, calls: map[string]context.CancelFunc{}}
	done := make(chan error, 1)
	// A read from a terminal or a pipe cannot be interrupted.
	go func() { done <- b.pump(ctx, in) }()
	defer b.endSession(ctx)
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (b *bridge) pump(ctx context.Context, in io.Reader) error {
	var requests sync.WaitGroup
	defer requests.Wait()
	listening, stop := context.WithCancel(ctx)
	defer stop()
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadBytes('\n')
		message := bytes.TrimSpace(line)
		switch method := gjson.GetBytes(message, "method").Str; {
		case len(message) == 0:
		case !json.Valid(message):
			b.fail("null", parseError, "a message must be one line of JSON")
		case method == "initialize":
			b.initialize(ctx, message)
		case method == "subscriptions/listen":
			requests.Go(b.start(listening, message))
		case method != "" && gjson.GetBytes(message, "id").Exists():
			requests.Go(b.start(ctx, message))
		default:
			b.notify(listening, method, message)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (b *bridge) current() session {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.session
}

func (b *bridge) initialize(ctx context.Context, hello []byte) {
	if err := b.greet(ctx, hello, b.write); err != nil {
		b.fail(gjson.GetBytes(hello, "id").Raw, internalError, err.Error())
	}
}

// greet starts a session.
func (b *bridge) greet(ctx context.Context, hello []byte, deliver func([]byte)) error {
	response, err := b.send(ctx, http.MethodPost, session{}, hello)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return receive(response, func(answer []byte) {
		b.mu.Lock()
		b.hello, b.session = hello, session{response.Header.Get(sessionHeader), gjson.GetBytes(answer, "result.protocolVersion").Str}
		b.mu.Unlock()
		deliver(answer)
	})
}

// start notes a request at once, so that the next line can cancel it, and returns its work.
func (b *bridge) start(ctx context.Context, request []byte) func() {
	id := gjson.GetBytes(request, "id").Raw
	ctx, cancel := context.WithCancel(ctx)
	b.mu.Lock()
	b.calls[id] = cancel
	b.mu.Unlock()
	return func() {
		defer cancel()
		answered := false
		err := b.post(ctx, request, func(message []byte) {
			answered = answered || !gjson.GetBytes(message, "method").Exists()
			b.write(message)
		})
		b.mu.Lock()
		delete(b.calls, id)
		b.mu.Unlock()
		if !answered && ctx.Err() == nil {
			b.fail(id, internalError, cmp.Or(err, errCut).Error())
		}
	}
}

// notify passes on what gets no answer: a notification, or the client's own answer.
func (b *bridge) notify(ctx context.Context, method string, message []byte) {
	if method == "notifications/cancelled" {
		b.mu.Lock()
		cancel, s := b.calls[gjson.GetBytes(message, "params.requestId").Raw], b.session
		b.mu.Unlock()
		if cancel != nil {
			cancel()
		}
		if s.id == "" {
			return // Hanging up has said it.
		}
	}
	if b.post(ctx, message, b.write) == nil && method == "notifications/initialized" {
		go b.listen(ctx)
	}
}

// post sends a message again only if the server has turned it away unread, for
// want of its session, as after a restart.
func (b *bridge) post(ctx context.Context, message []byte, deliver func([]byte)) error {
	s := b.current()
	err := b.exchange(ctx, http.MethodPost, s, message, deliver)
	if !errors.Is(err, errSessionEnded) {
		return err
	}
	if err := b.renew(ctx, s); err != nil {
		return err
	}
	return b.exchange(ctx, http.MethodPost, b.current(), message, deliver)
}

func (b *bridge) renew(ctx context.Context, ended session) error {
	b.renewing.Lock()
	defer b.renewing.Unlock()
	b.mu.Lock()
	hello, renewed := b.hello, b.session != ended
	b.mu.Unlock()
	if renewed {
		return nil
	}
	if err := b.greet(ctx, hello, func([]byte) {}); err != nil {
		return err
	}
	return b.exchange(ctx, http.MethodPost, b.current(), []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`), b.write)
}

// listen passes on a session's own notifications. The next request reports any fault.
func (b *bridge) listen(ctx context.Context) {
	for {
		_ = b.exchange(ctx, http.MethodGet, b.current(), nil, b.write)
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryPause):
		}
	}
}

func (b *bridge) endSession(ctx context.Context) {
	if s := b.current(); s.id != "" {
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer stop()
		_ = b.exchange(ctx, http.MethodDelete, s, nil, func([]byte) {}) // Else it ends when it has been idle.
	}
}

func (b *bridge) write(message []byte) {
	var line bytes.Buffer
	if json.Compact(&line, message) != nil {
		return
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	_, _ = b.out.Write(append(line.Bytes(), '\n')) // Fails only when the client has gone.
}

func (b *bridge) fail(id string, code int, why string) {
	message, _ := json.Marshal(map[string]any{ // The id is JSON, and the rest always encodes.
		"jsonrpc": "2.0", "id": json.RawMessage(cmp.Or(id, "null")), "error": map[string]any{"code": code, "message": why},
	})
	b.write(message)
}
