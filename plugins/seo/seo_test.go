package seo

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store/storetest"
)

var loopback = egress.New([]netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")})

// liveSite serves routes on a real socket, and counts the requests for each path.
type liveSite struct {
	*httptest.Server

	mu   sync.Mutex
	hits map[string]int
}

func serve(t *testing.T, handlers routes) *liveSite {
	t.Helper()
	s := &liveSite{hits: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Contains(t, r.UserAgent(), "AtriumBot")
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.mu.Unlock()
		if handler, ok := handlers[r.URL.Path]; ok {
			handler(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *liveSite) requestsFor(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

func TestScanRefusesBadInputAndPrivateAddresses(t *testing.T) {
	live := serve(t, wideSite(1))
	k := kerneltest.New(t)
	k.Actions.Register(Actions(egress.New(nil), nil)...)
	ada := k.Person("Ada", access.Member)

	for in, code := range map[ScanInput]fault.Code{
		{URL: live.URL}:                 fault.Forbidden,
		{URL: "no address"}:             fault.InvalidInput,
		{URL: live.URL, MaxPages: 1001}: fault.InvalidInput,
	} {
		result := k.Call(ada, "seo.website.scan", in)
		require.NotNil(t, result.Error, in)
		assert.Equal(t, code, result.Error.Code, in)
	}
	assert.Zero(t, live.requestsFor("/robots.txt"))
}

func TestScanGoesOnFromItsCheckpointAfterARestart(t *testing.T) {
	// The first batch outlasts the checkpoint interval, and the second hangs.
	hanging, restarted := make(chan struct{}), make(chan struct{})
	hang := sync.OnceFunc(func() {
		close(hanging)
		select {
		case <-restarted:
		case <-t.Context().Done():
		}
	})
	handlers := wideSite(2 * batchSize)
	handlers["/0"] = func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(checkpointInterval)
		linksTo("gone")(w, r)
	}
	handlers["/20"] = func(w http.ResponseWriter, r *http.Request) {
		hang()
		soundPage("")(w, r)
	}
	live := serve(t, handlers)

	options := storetest.Options(t)
	before := kerneltest.Open(t, options)
	before.Actions.Register(Actions(loopback, nil)...)
	stop := before.Start()
	ada := before.Person("Ada", access.Member)
	result := before.Actions.Invoke(t.Context(), before.Request(ada, "seo.website.scan", ScanInput{URL: live.URL}))
	require.NotEmpty(t, result.TaskID, result.Error)
	select {
	case <-hanging:
	case <-time.After(kerneltest.Patience):
		require.Fail(t, "the scan never reached its second batch")
	}
	stop()
	close(restarted)

	after := kerneltest.Open(t, options)
	after.Actions.Register(Actions(loopback, nil)...)
	after.Start()
	result = after.Actions.Wait(t.Context(), ada, result, kerneltest.Patience)
	require.Equal(t, action.Completed, result.Status, result.Error)

	for path, want := range map[string]int{"/": 1, "/sitemap.xml": 1, "/0": 1, "/15": 1, "/20": 2} {
		assert.Equal(t, want, live.requestsFor(path), path)
	}
	var resumed Report
	require.NoError(t, json.Unmarshal(result.Data, &resumed))
	assert.Equal(t, 33, resumed.Pages)
	assert.Equal(t, 1, resumed.Errors)
	assert.Equal(t, kerneltest.Must[Report](after, ada, "seo.website.scan", ScanInput{URL: live.URL}), resumed)
}
