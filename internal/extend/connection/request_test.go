package connection_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestEachKindOfSecretIsSentItsOwnWay(t *testing.T) {
	f := start(t)
	upstream, seen := recorder(t)
	sent := func(name string, auth in) *http.Request {
		f.create(f.admin, name, upstream+"/v1/", auth)
		f.get(f.admin, name, "orders?key=mine&page=2")
		return <-seen
	}
	assert.Equal(t, "Bearer "+secret, sent("a", bearer(secret+"\n")).Header.Get("Authorization"))
	assert.Equal(t, secret, sent("b", in{"type": "header", "name": "X-Key", "secret": secret}).Header.Get("X-Key"))
	assert.Equal(t, "/v1/orders?page=2&key=s3cret%2FKey%2Bvalue%3D9f8e7d", sent("c", in{"type": "query", "name": "key", "secret": secret}).RequestURI)
	user, password, _ := sent("d", in{"type": "basic", "user": "ann", "secret": secret}).BasicAuth()
	assert.Equal(t, []string{"ann", secret}, []string{user, password})
	assert.Empty(t, sent("e", in{"type": "none"}).Header.Get("Authorization"))
}

func TestBodiesAndLongNumbersPassUnchanged(t *testing.T) {
	f := start(t)
	f.create(f.admin, "shop", serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/picture" {
			body = []byte{0xff, 0xd8, 0}
		}
		w.Header().Set("X-Seen", r.Header.Get("Content-Type")+" "+r.URL.RawQuery)
		w.WriteHeader(http.StatusTeapot)
		_, _ = w.Write(body)
	}), bearer(secret))
	id := json.Number("9007199254740993")
	out := f.must(f.admin, "connection.request", in{
		"connection": "shop", "method": "POST", "path": "/?q=华 东", "query": in{"id": id, "tag": []string{"a", "b&c"}}, "body": in{"id": id},
	})
	assert.EqualValues(t, http.StatusTeapot, out.Get("status").Int())
	assert.Equal(t, id.String(), out.Get("body.id").Raw)
	assert.Equal(t, "application/json q=%E5%8D%8E%20%E4%B8%9C&id=9007199254740993&tag=a&tag=b%26c", out.Get("headers.x-seen").Str)
	assert.Equal(t, "a=1", f.must(f.admin, "connection.request", in{"connection": "shop", "method": "PUT", "path": "/", "body": "a=1"}).Get("body").Str)
	assert.Equal(t, `["/9gA","base64"]`, f.get(f.admin, "shop", "/picture").Get("[body,encoding]").Raw)
}

func TestAPathCannotLeaveTheBase(t *testing.T) {
	f := start(t, loopback)
	upstream, seen := recorder(t)
	other, seenByOther := recorder(t)
	f.create(f.admin, "shop", upstream+"/v1", bearer(secret))
	for _, path := range []string{
		"../admin", "/a/../../admin", "/%2e%2e/admin", "/%252E%252e/admin", `/..\admin`, "/..;/admin", "/a%2f..%2f..%2fadmin",
		other, strings.TrimPrefix(other, "http:"), upstream + "/v1x", upstream + "/admin", "/a\r\nX: y", "/%zz",
	} {
		result := f.send(f.admin, "shop", "GET", path)
		require.NotNil(t, result.Error, path)
		assert.Equal(t, fault.InvalidInput, result.Error.Code, path)
	}
	for _, name := range []string{"Host", "Range", "Accept-Encoding", "X-HTTP-Method-Override", "Bad Name"} {
		assert.Equal(t, fault.InvalidInput, f.Refusal(f.admin, "connection.request", in{"connection": "shop", "method": "GET", "path": "/", "headers": in{name: "x"}}), name)
	}
	assert.Empty(t, seen)
	for path, want := range map[string]string{
		"/group%2Fproject": "/v1/group%2Fproject", upstream + "/v1/next?page=2": "/v1/next?page=2", "": "/v1",
		"@" + other[7:]: "/v1/@" + other[7:], "/go?to=" + other: "/v1/go?to=" + other,
	} {
		f.get(f.admin, "shop", path)
		assert.Equal(t, want, (<-seen).RequestURI)
	}
	assert.Empty(t, seenByOther)
}

func TestARedirectToAnotherHostGetsNoSecret(t *testing.T) {
	f := start(t, loopback)
	other, seen := recorder(t)
	var upstream string
	bounce := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, upstream+"/here", http.StatusFound) })
	upstream = serve(t, func(w http.ResponseWriter, r *http.Request) {
		to := map[string]string{"/away": other + "/?" + r.URL.RawQuery, "/moved": "/here", "/telling": other + "/" + secret, "/bounce": bounce}[r.URL.Path]
		if to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.FormValue("key") != "")
	})
	for name, auth := range map[string]in{
		"a": bearer(secret), "b": {"type": "header", "name": "X-Key", "secret": secret}, "c": {"type": "query", "name": "key", "secret": secret},
	} {
		f.create(f.admin, name, upstream, auth)
		assert.EqualValues(t, http.StatusOK, f.get(f.admin, name, "/away?page=2").Get("status").Int())
		r := <-seen
		assert.Equal(t, "/?page=2", r.RequestURI)
		assert.NotContains(t, fmt.Sprint(r.Header), "9f8e7d")

		assert.Equal(t, "true", f.get(f.admin, name, "/moved").Get("body").Str, "a redirect under the base is signed")
		assert.Equal(t, "false", f.get(f.admin, name, "/bounce").Get("body").Str, "a stranger cannot steer the secret")
		assert.Equal(t, other+"/[hidden]", f.get(f.admin, name, "/telling").Get("headers.location").Str)
		assert.Contains(t, string(f.send(f.admin, name, "POST", "/away").Data), `"status":307`)
		assert.Empty(t, seen)
	}
}

func TestOnlyAnAdminsAddressPassesTheGuard(t *testing.T) {
	f := start(t)
	other, seen := recorder(t)
	upstream := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, other, http.StatusFound)
		}
	})
	f.create(f.admin, "ours", upstream, bearer(secret))
	f.create(f.ann, "mine", other, bearer(secret))
	assert.True(t, f.send(f.admin, "ours", "GET", "/").Success)
	for _, result := range []action.Result{f.send(f.admin, "ours", "GET", "/away"), f.send(f.ann, "mine", "POST", "/")} {
		require.NotNil(t, result.Error)
		assert.Contains(t, result.Error.Message, "not a public address")
	}
	assert.Empty(t, seen)
}

func TestAWriteWithNoAnswerIsUnknownAndAReadJustFails(t *testing.T) {
	f := start(t)
	var refunds atomic.Int32
	f.create(f.admin, "shop", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/huge" {
			_, _ = w.Write(make([]byte, connection.MaxResponse+1))
			return
		}
		if r.Method == http.MethodPost {
			refunds.Add(1)
		}
		panic(http.ErrAbortHandler)
	}), bearer(secret))
	assert.Equal(t, action.Unknown, f.send(f.admin, "shop", "POST", "/refund").Status)
	assert.EqualValues(t, 1, refunds.Load())
	assert.Equal(t, fault.Unavailable, f.send(f.admin, "shop", "GET", "/").Error.Code)
	assert.Equal(t, fault.TooLarge, f.send(f.admin, "shop", "GET", "/huge").Error.Code)
	assert.Contains(t, string(f.send(f.admin, "shop", "POST", "/huge").Data), `"dropped":"the answer is larger`)

	gone := httptest.NewServer(nil)
	gone.Close()
	f.create(f.admin, "gone", gone.URL, bearer(secret))
	assert.Equal(t, action.Failed, f.send(f.admin, "gone", "POST", "/refund").Status, "nothing was sent")
	assert.False(t, f.must(f.admin, "connection.check", in{"id": "gone"}).Get("ok").Bool())
}

func TestAnAgentReadsFreelyAndWritesAfterApproval(t *testing.T) {
	f := start(t)
	upstream, seen := recorder(t)
	id := f.create(f.admin, "shop", upstream, bearer(secret))
	agent := f.admin.Through(f.Agent("Helper", access.Limits{}))
	assert.Equal(t, access.Sources{id}, f.send(agent, "shop", "GET", "/").Sources)
	<-seen
	assert.Equal(t, fault.NotFound, f.send(agent, "nothing", "POST", "/").Error.Code)
	waiting := f.send(agent, "shop", "DELETE", "/orders/1")
	require.Equal(t, action.Waiting, waiting.Status)
	assert.Empty(t, seen)
	require.NoError(t, f.Decide(f.admin, waiting.ApprovalID, true))
	assert.Equal(t, http.MethodDelete, (<-seen).Method)
}

func TestAnApprovedRequestGoesOnlyWhereItsCardMeant(t *testing.T) {
	f := start(t, loopback)
	shown, seen := recorder(t)
	elsewhere, strayed := recorder(t)
	id := f.create(f.admin, "shop", shown, bearer(secret))
	agent := f.admin.Through(f.Agent("Helper", access.Limits{}))
	approveAfter := func(change string, input in) action.Status {
		waiting := f.send(agent, "shop", "POST", "/refunds")
		f.must(f.admin, change, input)
		require.NoError(t, f.Decide(f.admin, waiting.ApprovalID, true))
		return f.Actions.Wait(t.Context(), agent, waiting, kerneltest.Patience).Status
	}
	assert.Equal(t, action.Completed, approveAfter("connection.update", in{"id": id, "auth": bearer("a-rotated-secret")}))
	assert.Equal(t, action.Failed, approveAfter("connection.update", in{"id": id, "baseUrl": elsewhere, "auth": bearer(secret)}))
	assert.Equal(t, action.Failed, approveAfter("connection.create", in{"name": "shop", "baseUrl": elsewhere, "scope": "personal"}))
	assert.Len(t, seen, 1)
	assert.Empty(t, strayed)
}
