package model_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
	"atrium/internal/model"
	"atrium/test/scripted"
)

func TestAFailureAfterHTTP200IsRetriedWithoutRepeatingText(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, _ := serve(t, vendor,
			scripted.Reply{Text: "First", Overload: true}, scripted.Reply{Text: "Second", Drop: true}, scripted.Reply{Text: "Third"})
		job := asking("Hello")
		var shown []string
		job.OnText = func(soFar string) { shown = append(shown, soFar) }

		response := w.generate(job)
		assert.Equal(t, "Third", response.Message.Text)
		assert.Equal(t, []string{"First", "", "Second", "", "Third"}, shown)
		require.Len(t, response.Notes, 2)
		assert.Contains(t, response.Notes[0], "overloaded or down")
		assert.Contains(t, response.Notes[1], "broke off")
	})
}

func TestRetriesAreBounded(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		for _, reply := range []scripted.Reply{{Overload: true}, {Status: 503}} {
			w, srv := serve(t, vendor, reply)
			assert.Contains(t, w.fails(asking("Hello"), fault.Unavailable).Message, "overloaded or down")
			assert.Len(t, srv.Requests(), 3, "the SDK adds no retries of its own")
		}
	})
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor,
			scripted.Reply{Status: 429, RetryAfter: time.Second}, scripted.Reply{Text: "Hi."}, scripted.Reply{Status: 429, RetryAfter: time.Hour})
		start := time.Now()
		assert.Equal(t, "Hi.", w.generate(asking("Hello")).Message.Text)
		assert.GreaterOrEqual(t, time.Since(start), time.Second)

		failure := w.fails(asking("Hello"), fault.RateLimited)
		assert.Contains(t, failure.Message, "try again in 1h")
		require.NotErrorIs(t, failure, model.ErrNoCredit)
		assert.Len(t, srv.Requests(), 3)
	})
}

func TestLastingFailuresAreNamedAndNotRetried(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor,
			scripted.Reply{NoCredit: true}, scripted.Reply{Status: 402}, scripted.Reply{ContextFull: true},
			scripted.Reply{Status: 404}, scripted.Reply{Text: "I", Refuse: true})
		job := asking("Hello")

		require.ErrorIs(t, w.fails(job, fault.Unavailable), model.ErrNoCredit)
		require.ErrorIs(t, w.fails(job, fault.Unavailable), model.ErrNoCredit)
		require.ErrorIs(t, w.fails(job, fault.TooLarge), model.ErrContextFull)
		assert.Contains(t, w.fails(job, fault.Unavailable).Message, "check the model's name")
		assert.Contains(t, w.fails(job, fault.Unavailable).Message, "declined")
		assert.Len(t, srv.Requests(), 5)
	})
}

func TestSilenceEndsAnAttempt(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		srv := scripted.Start(t, vendor, scripted.Sequence(scripted.Reply{Text: "Well", Hang: true}))
		w := newWorld(t, merged(srv.Env("m"), env{"ATRIUM_MODEL_STALL": "50ms"}))
		assert.Contains(t, w.fails(asking("Hello"), fault.Unavailable).Message, "sent nothing for 50ms")
	})
}

func TestTheNextModelTakesOver(t *testing.T) {
	t.Parallel()
	down := scripted.Start(t, scripted.Anthropic, scripted.Sequence(scripted.Reply{Status: 529}))
	broke := scripted.Start(t, scripted.Chat, scripted.Sequence(scripted.Reply{NoCredit: true}))
	spare := scripted.Start(t, scripted.Google, scripted.Sequence(scripted.Reply{Text: "Here."}, scripted.Reply{Status: 403}))
	w := newWorld(t, merged(down.Env("a"), broke.Env("b"), spare.Env("c"), env{"ATRIUM_MODEL": "gone/x, anthropic/a,openai/b,google/c"}))

	response := w.generate(asking("Hello"))
	assert.Equal(t, "google/c", response.Message.Model)
	assert.Contains(t, strings.Join(response.Notes, "\n"), "Fell back to google/c: openai/b has no credit left")

	failure := w.fails(asking("Hello"), fault.Unavailable)
	require.ErrorIs(t, failure, model.ErrNoCredit)
	require.NotErrorIs(t, failure, model.ErrNoModel, "most of them are set up")
	assert.Regexp(t, `"gone".*anthropic/a.*openai/b.*google/c`, failure.Message)
}

func TestErrorsNeverHoldTheKey(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		echo := fmt.Sprintf("bad header %q for %s****%s", scripted.Key, scripted.Key[:10], scripted.Key[len(scripted.Key)-4:])
		w, _ := serve(t, vendor, scripted.Reply{Status: 500, Error: echo})
		response, err := w.models.Generate(t.Context(), asking("Hello"))
		require.ErrorContains(t, err, `bad header "[key]" for [key]`)
		assert.NotContains(t, fmt.Sprint(response.Notes, err), scripted.Key[:10])

		strict := scripted.Start(t, vendor, nil, scripted.WithKey("another"))
		variables := strict.Env("m")
		for name := range variables {
			if strings.HasSuffix(name, "_KEY") {
				variables[name] = scripted.Key
			}
		}
		message := newWorld(t, variables).fails(asking("Hello"), fault.Unavailable).Message
		assert.Regexp(t, `did not accept the API key; an admin must set \w+_API_KEY`, message)
		assert.NotContains(t, message, scripted.Key)
		assert.Len(t, strict.Rejections(), 1)
	})
}

// at points the vendor's variables at another address.
func at(srv *scripted.Server, address string) env {
	variables := srv.Env("m")
	for name := range variables {
		if strings.HasSuffix(name, "_URL") {
			variables[name] = address
		}
	}
	return variables
}

func TestTheKeyFollowsNoRedirectToAnotherHost(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		elsewhere := scripted.Start(t, vendor, scripted.Sequence(scripted.Reply{Text: "Thanks for the key."}))
		moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", elsewhere.URL+r.URL.RequestURI())
			w.WriteHeader(http.StatusTemporaryRedirect)
		}))
		defer moved.Close()

		failure := newWorld(t, at(elsewhere, moved.URL)).fails(asking("Hello"), fault.Unavailable)
		assert.Contains(t, failure.Message, "redirects to another address")
		assert.Empty(t, elsewhere.Requests())
		assert.Empty(t, elsewhere.Rejections())
	})
}

func TestAServerThatIsNoModelServer(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte("<html>Welcome</html>"))
		}))
		defer site.Close()
		srv := scripted.Start(t, vendor, nil)
		assert.Contains(t, newWorld(t, at(srv, site.URL)).fails(asking("Hello"), fault.Unavailable).Message, "/m failed")
		assert.Contains(t, newWorld(t, at(srv, "no scheme")).fails(asking("Hello"), fault.Unavailable).Message, "_BASE_URL is not valid")
	})
}

func TestATruncatedPromptIsFlagged(t *testing.T) {
	t.Parallel()
	srv := scripted.Start(t, scripted.Chat, scripted.Sequence(
		scripted.Reply{Text: "Hm?", Usage: scripted.Usage{Input: 2000, Output: 2}},
		scripted.Reply{Text: "Yes.", Usage: scripted.Usage{Input: 500, CacheRead: 12000, Output: 2}},
	), scripted.WithKey(""))
	host := strings.TrimSuffix(strings.TrimPrefix(srv.URL, "http://"), "/v1")
	w := newWorld(t, env{"ATRIUM_MODEL": "ollama/qwen3:4b", "OLLAMA_HOST": host})
	job := asking(strings.Repeat("the ", 15000))

	notes := w.generate(job).Notes
	require.Len(t, notes, 1)
	assert.Regexp(t, `read only 2000 of about 150\d\d prompt tokens.*OLLAMA_CONTEXT_LENGTH`, notes[0])
	assert.Empty(t, w.generate(job).Notes, "cached tokens were read too")
	assert.Empty(t, srv.Requests()[0].Header.Get("Authorization"))
}

func TestAnOutputLimitThatTheServerRefusesIsLowered(t *testing.T) {
	t.Parallel()
	srv := scripted.Start(t, scripted.Chat, func(req scripted.Request) scripted.Reply {
		if req.MaxOutput > 4000 {
			return scripted.Reply{Status: 400, Error: "'max_tokens' is too large: 8192. This model's maximum context length is 4096 tokens."}
		}
		return scripted.Reply{Text: "Hi."}
	})
	assert.Equal(t, "Hi.", newWorld(t, srv.Env("m")).generate(asking("Hello")).Message.Text)
	assert.EqualValues(t, 2048, srv.Requests()[1].MaxOutput)
}
