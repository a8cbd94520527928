package test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
)

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	for name, c := range map[string]struct {
		body, cause string
		status      int
	}{
		"cut short":       {`{"name": "A`, "not valid JSON", 400},
		"not JSON":        {`name=A`, "not valid JSON", 400},
		"two values":      {`{"name": "A"} {}`, "more after its end", 400},
		"not an object":   {`["A"]`, "got array, want object", 400},
		"null":            {`null`, "got null, want object", 400},
		"repeated field":  {`{"name": "A", "name": "B"}`, "duplicate", 400},
		"unknown field":   {`{"name": "A", "colour": 1}`, "'colour' not allowed", 400},
		"other case":      {`{"Name": "A"}`, "'Name' not allowed", 400},
		"wrong type":      {`{"name": 1}`, "name: got number, want string", 400},
		"blank":           {`{"name": " "}`, "name:", 400},
		"too long":        {`{"name": "` + strings.Repeat("a", 201) + `"}`, "maxLength", 400},
		"broken UTF-8":    {"{\"name\": \"\xff\"}", "invalid UTF-8", 400},
		"NUL":             {`{"name": "A\u0000"}`, "NUL", 400},
		"enormous number": {`{"name": 1e999999999}`, "out of range", 400},
		"deeply nested":   {`{"name": ` + strings.Repeat("[", 1_000_000), "nested more than 64 levels", 400},
		"oversized":       {`{"name": "` + strings.Repeat("a", 4<<20) + `"}`, "larger than the limit", 413},
	} {
		reply := ann.Call("space.create", c.body)
		assert.Equal(t, c.status, reply.Status, name)
		assert.Contains(t, reply.Message(), c.cause, name)
		assert.Less(t, len(reply.Body), 1000, name)
	}
	assert.ElementsMatch(t, []string{"Personal", "Company"}, ann.Titles(""))
	assert.Contains(t, ann.Do(http.MethodPost, "/api/actions/user.me?wait=soon", nil).Message(), "such as 30s")
	assert.Contains(t, ann.Do(http.MethodGet, "/api/agents/goals?limit=many", nil).Message(), "limit")
	assert.Equal(t, "not_found", ann.Call("no.such", nil).Code())
}

func TestIdempotencyKey(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	first := ann.Call("space.create", in{"name": "Once"}, "Idempotency-Key", "k")
	assert.JSONEq(t, first.Body, ann.Call("space.create", `{ "name" : "Once" }`, "Idempotency-Key", "k").Body)
	assert.Equal(t, http.StatusConflict, ann.Call("space.create", in{"name": "Other"}, "Idempotency-Key", "k").Status)
	assert.ElementsMatch(t, []string{"Personal", "Company", "Once"}, ann.Titles(""))
}

func TestALongActionAnswersWithItsTask(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	started := ann.Do(http.MethodPost, "/api/actions/seo.website.scan", in{"url": newSite(t, nil).URL})
	assert.Equal(t, http.StatusAccepted, started.Status)
	task := ann.Await("task.get", in{"id": started.Get("taskId").Str}, func(task gjson.Result) bool { return task.Get("result").Exists() })
	assert.EqualValues(t, 3, task.Get("result.pages").Int())
}

const password = "correct horse battery"

// join follows a one-time link, and returns the session's cookie.
func join(t *testing.T, org *rig.Org, link string) *http.Cookie {
	t.Helper()
	_, token, _ := strings.Cut(link, "#")
	form := in{"token": token, "name": "Ann", "email": "ann@example.com", "password": password}
	joined := org.Stranger().Do(http.MethodPost, "/api/auth/join", form)
	require.Equal(t, http.StatusOK, joined.Status, joined.Body)
	assert.Equal(t, http.StatusUnauthorized, org.Stranger().Do(http.MethodPost, "/api/auth/join", form).Status, "a link works once")
	cookie, err := http.ParseSetCookie(joined.Header.Get("Set-Cookie"))
	require.NoError(t, err)
	return cookie
}

func inviteAnn(org *rig.Org) string {
	return org.Admin.Must("user.invite", in{"email": "ann@example.com", "name": "Ann"}).Get("url").Str
}

func TestSessionsResistOtherSites(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	cookie := join(t, org, inviteAnn(org))
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	browser := func(headers ...string) rig.Reply {
		return org.Stranger().Call("user.me", nil, append(headers, "Cookie", cookie.Name+"="+cookie.Value)...)
	}

	own := browser("Sec-Fetch-Site", "same-origin", "Origin", org.URL)
	assert.Equal(t, "ann@example.com", own.Get("data.email").Str)
	assert.Contains(t, own.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	assert.Empty(t, own.Header.Get("Access-Control-Allow-Origin"))

	assert.Equal(t, http.StatusForbidden, browser("Sec-Fetch-Site", "cross-site", "Origin", "https://other.example").Status)
	assert.Equal(t, http.StatusForbidden, browser("Sec-Fetch-Site", "same-site", "Origin", "http://127.0.0.1:1").Status)
	assert.Equal(t, http.StatusForbidden, browser("Origin", "https://other.example").Status)
	assert.Contains(t, browser("Host", "rebound.example").Message(), "--public-url")
	assert.Equal(t, http.StatusUnauthorized, org.Stranger().Call("user.me", nil, "Authorization", "Bearer "+cookie.Value).Status)

	org.Stranger().Do(http.MethodPost, "/api/auth/logout", nil, "Cookie", cookie.Name+"="+cookie.Value)
	assert.Equal(t, http.StatusUnauthorized, browser().Status)
}

func TestBehindHTTPSTheCookieIsSecure(t *testing.T) {
	t.Parallel()
	org := rig.Start(t, rig.Env{"ATRIUM_PUBLIC_URL": "https://atrium.example"})
	link := inviteAnn(org)
	assert.True(t, strings.HasPrefix(link, "https://atrium.example/join#"), link)
	cookie := join(t, org, link)
	assert.True(t, cookie.Secure)
	assert.Equal(t, "__Host-atrium_session", cookie.Name)
	assert.Equal(t, http.StatusOK, org.Admin.Call("user.me", nil, "Host", "atrium.example").Status)
}

func TestGuessingPasswordsIsThrottled(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	join(t, org, inviteAnn(org))
	login := func(email, password string) rig.Reply {
		return org.Stranger().Do(http.MethodPost, "/api/auth/login", in{"email": email, "password": password})
	}
	assert.Equal(t, http.StatusOK, login(" Ann@Example.com", password).Status)
	for range 5 {
		assert.Equal(t, login("nobody@example.com", "wrong").Body, login("ann@example.com", "wrong").Body)
	}
	throttled := login("ann@example.com", password)
	assert.Equal(t, http.StatusTooManyRequests, throttled.Status)
	assert.NotEmpty(t, throttled.Header.Get("Retry-After"))
}

func TestTheLiveStreamShowsOnlyWhatItsReaderMaySee(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	ann, bob := org.Admin, org.Invite("bob", "member")
	secret := ann.Page(ann.Space, "Secret", "")
	shared := ann.Page(ann.Space, "Shared", "")
	ann.Share(shared, bob.ID, "viewer")

	stream := bob.Open(http.MethodGet, "/api/events", nil, "Last-Event-ID", "0")
	defer stream.Body.Close()
	assert.Equal(t, "no", stream.Header.Get("X-Accel-Buffering"))
	lines := bufio.NewReader(stream.Body)
	until := func(id string) (seen string) {
		for !strings.Contains(seen, id) {
			line, err := lines.ReadString('\n')
			require.NoError(t, err)
			seen += line
		}
		return seen
	}
	seen := until(ann.Page(shared, "Live", ""))
	assert.Contains(t, seen, shared, "it resumes from where the client was")
	assert.NotContains(t, seen, secret)

	lent := ann.Page(ann.Space, "Lent", "")
	ann.Share(lent, bob.ID, "viewer")
	until(ann.Page(lent, "Heard", ""))
	ann.Must("access.revoke", in{"resource": lent, "principal": bob.ID})
	unheard := ann.Page(lent, "Unheard", "")
	assert.NotContains(t, until(ann.Page(shared, "Later", "")), unheard)

	ann.Must("user.update", in{"id": bob.ID, "active": false})
	late := ann.Page(shared, "Late", "")
	rest, err := io.ReadAll(lines)
	require.NoError(t, err, "deactivation ends the stream")
	assert.NotContains(t, string(rest), late)
}

func TestAClientAheadOfTheLogGoesOnFromItsEnd(t *testing.T) {
	t.Parallel()
	stream := rig.Start(t).Admin.Open(http.MethodGet, "/api/events?after=999999", nil)
	defer stream.Body.Close()
	var place int
	_, err := fmt.Fscanf(stream.Body, "retry: 1000\nid: %d", &place)
	require.NoError(t, err)
	assert.Less(t, place, 999999)
}
