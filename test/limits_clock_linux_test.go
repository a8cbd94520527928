package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

// The clock can be moved only in this process, so its only cap on memory is that of `make limits`.
func TestEveryLimitHoldsAsTheClockMoves(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	for name, try := range map[string]func(edges, func(time.Duration)){"sign-in": edges.signIn, "notices": edges.notices, "pauses": edges.pauses} {
		t.Run(name, func(t *testing.T) { try(edges{User: org.Admin.For(t), t: t}, org.Advance) })
	}
}

// answering is a server that always gives one answer, and counts its requests.
func (e edges) answering(status int, retryAfter, body string) (address string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	e.t.Cleanup(server.Close)
	return server.URL, requests
}

func (e edges) signIn(advance func(time.Duration)) {
	provider, _ := e.answering(http.StatusOK, "", `{"access_token": "granted-token", "token_type": "bearer"}`)
	id := e.Make("connection.create", in{"name": "Late", "baseUrl": provider, "auth": in{"type": "oauth2", "clientId": "atrium", "authUrl": provider, "tokenUrl": provider}})
	after := func(away time.Duration) rig.Reply {
		started, _ := url.Parse(e.Must("connection.signin", in{"id": id}).Get("url").Str)
		advance(away)
		return e.Call("connection.signin.finish", in{"state": started.Query().Get("state"), "code": "a code"})
	}
	assert.Contains(e.t, after(15*time.Minute+time.Second).Message(), "has expired")
	assert.Equal(e.t, http.StatusOK, after(15*time.Minute-leeway).Status)
}

func (e edges) notices(advance func(time.Duration)) {
	hook, requests := e.answering(http.StatusTooManyRequests, "1", "")
	relay := in{"id": e.Make("relay.create", in{"service": "slack", "url": hook, "kinds": []string{"review"}})}
	e.Must("relay.test", relay)
	for try := 1; try <= 8; try++ {
		want := fmt.Sprintf(`[%d,"queued"]`, try)
		if try == 8 {
			want = `[8,"failed"]`
		}
		e.Await("relay.history", relay, func(list gjson.Result) bool { return list.Get("items.0.[tries,status]").Raw == want })
		advance(30 * time.Second << (try - 1))
	}
	assert.Equal(e.t, int64(8), requests.Load())
	assert.Contains(e.t, e.Inbox().Raw, "may be missing")
}

// mirror is a sync of an upstream that lists items with an id.
func (e edges) mirror(name, upstream string) in {
	table := e.Make("table.create", in{"parent": e.Space, "name": name, "key": []string{"Id"}, "columns": []in{{"name": "Id", "type": "text"}}})
	connection := e.Make("connection.create", in{"name": name, "baseUrl": upstream})
	return in{"id": e.Make("sync.create", in{"table": table, "connection": connection, "path": "/items", "items": "items", "columns": in{"Id": "id"}})}
}

func (e edges) pauses(advance func(time.Duration)) {
	upstream, requests := e.answering(http.StatusTooManyRequests, "25200", "") // Seven hours.
	mirror := e.mirror("Limited", upstream)
	task := in{"id": e.Do(http.MethodPost, "/api/actions/sync.run", mirror).Get("taskId").Str}
	var until time.Time
	for pause := range 30 {
		e.Await("sync.get", mirror, func(s gjson.Result) bool {
			next := s.Get("runs.#(until).until").Time()
			later := next.After(until)
			if later {
				until = next
			}
			return later
		})
		assert.Equal(e.t, int64(pause+1), requests.Load())
		advance(6 * time.Hour)
	}
	ended := e.Await("task.get", task, func(task gjson.Result) bool { return task.Get("error").Exists() })
	assert.Equal(e.t, "rate_limited", ended.Get("error.code").Str)
}
