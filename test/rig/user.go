package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// In is an action's input.
type In = map[string]any

// User is a person, or an agent token of theirs.
type User struct {
	ID, Assistant, Space, Token string

	org *Org
}

// Reply is an HTTP answer. Its JSON is read by path: reply.Get("error.code").
type Reply struct {
	gjson.Result
	Status int
	Header http.Header
	Body   string
}

// Code is the error's code, or empty.
func (r Reply) Code() string { return r.Get("error.code").Str }

// Message is the error's message, or empty.
func (r Reply) Message() string { return r.Get("error.message").Str }

// Do sends a request. A string body goes as it is, and any other as JSON.
// Headers come as name, value, name, value.
func (u *User) Do(method, path string, body any, headers ...string) Reply {
	u.org.t.Helper()
	response := u.Open(method, path, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(u.org.t, err)
	return Reply{gjson.ParseBytes(text), response.StatusCode, response.Header, string(text)}
}

// Open is [User.Do] for an answer that streams. The caller closes its body.
func (u *User) Open(method, path string, body any, headers ...string) *http.Response {
	t := u.org.t
	t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		raw, err := json.Marshal(body)
		require.NoError(t, err)
		text = string(raw)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, u.org.URL+path, strings.NewReader(text))
	require.NoError(t, err)
	if u.Token != "" {
		request.Header.Set("Authorization", "Bearer "+u.Token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	return response
}

// Call runs an action, and waits for its task if it starts one.
func (u *User) Call(action string, input any, headers ...string) Reply {
	u.org.t.Helper()
	return u.Do(http.MethodPost, "/api/actions/"+action+"?wait=2m", input, headers...)
}

// Must runs an action that should succeed, and returns its data.
func (u *User) Must(action string, input any) gjson.Result {
	u.org.t.Helper()
	reply := u.Call(action, input)
	require.Equal(u.org.t, http.StatusOK, reply.Status, "%s: %s", action, reply.Body)
	return reply.Get("data")
}

// Make runs an action that creates something, and returns its id.
func (u *User) Make(action string, input any) string {
	u.org.t.Helper()
	return u.Must(action, input).Get("id").Str
}

// Page makes a page.
func (u *User) Page(parent, title, markdown string) string {
	u.org.t.Helper()
	return u.Make("page.create", In{"parent": parent, "title": title, "markdown": markdown})
}

// Share gives a principal a role on a resource.
func (u *User) Share(resource, principal, role string) {
	u.org.t.Helper()
	u.Must("access.grant", In{"resource": resource, "principal": principal, "role": role})
}

// Titles lists what lies under a parent.
func (u *User) Titles(parent string) []string {
	u.org.t.Helper()
	return Strings(u.Must("resource.list", In{"parent": parent}).Get("items.#.title"))
}

// Through is the same person with a token for one of their agents.
func (u *User) Through(agent string) *User {
	u.org.t.Helper()
	narrowed := *u
	narrowed.Token = u.Must("token.create", In{"name": "test", "agent": agent}).Get("token").Str
	return &narrowed
}

// Await repeats a read until its data passes a check, and returns that data.
func (u *User) Await(action string, input any, check func(gjson.Result) bool) gjson.Result {
	u.org.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(25 * time.Millisecond) {
		data := u.Must(action, input)
		if check(data) {
			return data
		}
		require.True(u.org.t, time.Now().Before(deadline), "%s stayed at %s", action, data.Raw)
	}
}

// Cards waits until the person has that many approvals to decide.
func (u *User) Cards(count int) []gjson.Result {
	u.org.t.Helper()
	return u.Await("approval.list", nil, func(list gjson.Result) bool { return list.Get("items.#").Int() == int64(count) }).Get("items").Array()
}

// Decide answers an approval.
func (u *User) Decide(card gjson.Result, approve bool) {
	u.org.t.Helper()
	u.Must("approval.decide", In{"id": card.Get("id").Str, "approve": approve})
}

// Strings reads a JSON list of strings.
func Strings(list gjson.Result) []string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}
