package connection_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/tidwall/gjson"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

type in = map[string]any

const secret = "s3cret/Key+value=9f8e7d"

type fixture struct {
	*kerneltest.Kernel
	connections     *connection.Connections
	options         store.Options
	admin, ann, bob access.Authority
}

var loopback = netip.MustParsePrefix("127.0.0.1/32")

func node(t *testing.T, options store.Options, allowed ...netip.Prefix) *fixture {
	k := kerneltest.Open(t, options)
	f := &fixture{Kernel: k, options: options, connections: connection.New(k.Kernel, egress.New(allowed), "https://atrium.example.com")}
	k.Actions.Register(f.connections.Actions()...)
	return f
}

func start(t *testing.T, allowed ...netip.Prefix) *fixture {
	t.Parallel()
	f := node(t, storetest.Options(t), allowed...)
	f.Start()
	f.admin, f.ann, f.bob = f.Person("Admin", access.Admin), f.Person("Ann", access.Member), f.Person("Bob", access.Member)
	return f
}

func (f *fixture) must(who access.Authority, id string, input any) gjson.Result {
	return gjson.ParseBytes(kerneltest.Must[json.RawMessage](f.Kernel, who, id, input))
}

func (f *fixture) create(who access.Authority, name, baseURL string, auth in) string {
	return f.must(who, "connection.create", in{"name": name, "baseUrl": baseURL, "auth": auth}).Get("id").Str
}

func (f *fixture) send(who access.Authority, name, method, path string) action.Result {
	return f.Call(who, "connection.request", in{"connection": name, "method": method, "path": path})
}

func (f *fixture) get(who access.Authority, name, path string) gjson.Result {
	return f.must(who, "connection.request", in{"connection": name, "method": "GET", "path": path})
}

func bearer(secret string) in { return in{"type": "bearer", "secret": secret} }

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// recorder is a server that keeps the requests that it gets.
func recorder(t *testing.T) (string, chan *http.Request) {
	seen := make(chan *http.Request, 100)
	return serve(t, func(_ http.ResponseWriter, r *http.Request) { seen <- r }), seen
}
