package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var toolData = flag.String("tools", "", "the folder of tool retrieval sets, as docs/discovery.md describes it")

// toolSets are the sets, each with the recall@5 of plain BM25 on its development queries.
var toolSets = []struct {
	name     string
	baseline float64
}{{"seal-tools", 0.865}, {"bfcl-live", 0.807}, {"metatool", 0.472}, {"livemcpbench", 0.256}}

type outsideTool struct {
	ID, Name, Description, Server string
	InputSchema                   json.RawMessage
}

type labelledQuery struct {
	Query    string
	Relevant []string
}

func readLines[T any](set, file string) (all []T) {
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(*toolData, set, file))))) {
		var value T
		check(json.Unmarshal([]byte(line), &value))
		all = append(all, value)
	}
	return all
}

var notInName = regexp.MustCompile(`[^a-z0-9_-]+`)

// connect offers tools from real MCP servers on loopback, and has s connect to
// them. Tools that name no server go on one called host. It returns each tool's
// id in its set, by its id in the catalogue.
func (s *server) connect(host string, tools []outsideTool) (labels map[string]string, stop func()) {
	byServer := map[string][]outsideTool{}
	for _, t := range tools {
		name := notInName.ReplaceAllString(strings.ToLower(cmp.Or(t.Server, host)), "-")
		if name[0] < 'a' {
			name = "s-" + name
		}
		name = name[:min(len(name), 40)]
		byServer[name] = append(byServer[name], t)
	}
	mux := http.NewServeMux()
	peers := httptest.NewServer(mux)
	labels = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(byServer)) {
		mux.Handle("/"+name, serving(byServer[name]))
		id := s.call("mcp.connect", object{"name": name, "url": peers.URL + "/" + name}).Get("id").Str
		inCatalogue := map[string]string{}
		for _, t := range s.call("mcp.get", object{"id": id}).Get("tools").Array() {
			inCatalogue[t.Get("name").Str] = t.Get("id").Str
		}
		for _, t := range byServer[name] {
			labels[inCatalogue[t.Name]] = t.ID
		}
	}
	delete(labels, "")
	expect(int64(len(labels)), len(tools))
	return labels, func() {
		peers.CloseClientConnections()
		peers.Close()
	}
}

func serving(tools []outsideTool) http.Handler {
	peer := mcp.NewServer(&mcp.Implementation{Name: "tools"}, nil)
	for _, t := range tools {
		if t.InputSchema == nil {
			t.InputSchema = json.RawMessage(`{"type":"object"}`)
		}
		peer.AddTool(&mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				panic("tools are only searched for")
			})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return peer }, &mcp.StreamableHTTPOptions{Stateless: true})
}
