package devops

import (
	"encoding/json"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/plugins/devops/sshdtest"
)

type in = map[string]any

// fixture is a real sshd, with the application "shop" and the connection "prod".
type fixture struct {
	*kerneltest.Kernel
	t    *testing.T
	host *sshdtest.Host
	shop sshdtest.App
	ada  access.Authority
}

func start(t *testing.T, env ...string) *fixture {
	t.Parallel()
	f := &fixture{Kernel: kerneltest.New(t), t: t, host: sshdtest.Start(t, env...)}
	connections := connection.New(f.Kernel.Kernel, egress.New(nil), "https://atrium.example.com")
	f.Actions.Register(append(connections.Actions(), Actions(connections)...)...)
	f.shop, f.ada = f.host.AddApp("shop"), f.Person("Ada", access.Admin)
	kerneltest.Must[json.RawMessage](f.Kernel, f.ada, "connection.create", f.host.Connection("prod"))
	return f
}

func onProd(more in) in {
	input := in{"connection": "prod"}
	maps.Copy(input, more)
	return input
}

func shopAt(ref string) in {
	return onProd(in{"application": "shop", "ref": ref, "healthSeconds": 1})
}

func (f *fixture) must(id string, input in) gjson.Result {
	f.t.Helper()
	return gjson.ParseBytes(kerneltest.Must[json.RawMessage](f.Kernel, f.ada, id, onProd(input)))
}

func (f *fixture) fails(id string, input in, code fault.Code) fault.Error {
	f.t.Helper()
	result := f.Call(f.ada, id, onProd(input))
	require.NotNil(f.t, result.Error, "%s", result.Data)
	require.Equal(f.t, code, result.Error.Code, "%s %s", result.Error.Message, result.Error.Details)
	return *result.Error
}

// begin starts a call without waiting for it.
func (f *fixture) begin(id string, input in) action.Result {
	return f.Actions.Invoke(f.t.Context(), f.Request(f.ada, id, onProd(input)))
}

func (f *fixture) end(result action.Result) action.Result {
	return f.Actions.Wait(f.t.Context(), f.ada, result, kerneltest.Patience)
}

func (f *fixture) awaitFile(name, content string) {
	f.t.Helper()
	require.Eventually(f.t, func() bool { return f.host.Read(name) == content }, kerneltest.Patience, 10*time.Millisecond, name)
}

func (f *fixture) releases() (names []string) {
	entries, err := os.ReadDir(f.host.Path("apps/shop/releases"))
	require.NoError(f.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// pause is shell that says it has been reached, and waits for the file "go".
const pause = `echo >>"$HOME/reached"; while [ -d "$HOME" ] && [ ! -e "$HOME/go" ]; do sleep 0.05; done`
