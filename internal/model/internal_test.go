package model

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/fault"
)

func TestJoinerMendsCharactersAcrossPieces(t *testing.T) {
	t.Parallel()
	for want, pieces := range map[string][]string{
		"a📦b":      {`"a\ud83d"`, `"\udce6b"`},
		"华":        {"\"\xe5\"", "\"\x8d\"", "\"\x8e\""},
		"\"\n":     {`"\""`, `null`, ``, `"\n"`},
		"a\uFFFDb": {"\"a\xff\"", `"b"`},
	} {
		var joiner Joiner
		var streamed strings.Builder
		for _, piece := range pieces {
			streamed.WriteString(joiner.Add(piece))
		}
		assert.Equal(t, want, streamed.String())
		assert.Equal(t, want, joiner.String())
	}
}

func TestOtherServersErrorsAreUnderstood(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status   int
		body     string
		sentinel error
		retry    bool
		says     string
	}{
		{404, `{"error":"model 'qwen' not found"}`, nil, false, "model 'qwen' not found"},
		{400, `{"error":{"code":400,"message":"the request exceeds the available context size","type":"exceed_context_size_error"}}`, ErrContextFull, false, "too long"},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens.","code":400}`, ErrContextFull, false, "4096"},
		{502, "<html>\n<h1>Bad Gateway</h1>", nil, true, "<html> <h1>Bad Gateway"},
		{429, `{"error":{"code":"credit_balance_exhausted","message":"Top up."}}`, ErrNoCredit, false, "Top up."},
		{429, `[{"error":{"message":"Quota.","details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]}]}}]`, ErrNoCredit, false, "Quota."},
		{0, `{"error":{"code":429,"message":"Provider returned error","metadata":{"raw":"slow down"}}}`, nil, true, "limiting requests (it said: Provider returned error slow down"},
		{0, `{"type":"error","code":"invalid_prompt","message":"No."}`, nil, false, "turned the request down"},
	} {
		failure := target{}.explain(readVendorError(c.status, nil, []byte(c.body)))
		assert.Equal(t, c.sentinel, failure.sentinel, c.body)
		assert.Equal(t, c.retry, failure.retry, c.body)
		assert.Contains(t, failure.message, c.says)
		assert.NotEqual(t, fault.Internal, failure.code)
	}
}

func TestRetryAfterMayBeADate(t *testing.T) {
	t.Parallel()
	header := http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}
	assert.InDelta(t, 60, retryAfter(header).Minutes(), 5)
	assert.Zero(t, retryAfter(http.Header{"Retry-After": {"-3"}}))
}

func TestOllamaHostTakesOllamasOwnForms(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]string{
		"gpu": "http://gpu:11434/v1", "gpu:9000": "http://gpu:9000/v1", "[::1]": "http://[::1]:11434/v1",
		"https://gpu/": "https://gpu/v1", "http://gpu:1/v1": "http://gpu:1/v1",
	} {
		assert.Equal(t, want, provider{Kind: Ollama, BaseURL: ollamaURL(host)}.address())
	}
}
