package main

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The echo server is this same program, so that it has a process of its own.
const echoAddress = "BENCH_ECHO_ADDRESS"

func init() {
	if address := os.Getenv(echoAddress); address != "" {
		serveEcho(address)
	}
	register("mcp", throughMCP)
}

type echoing struct {
	Message string `json:"message"`
}

func serveEcho(address string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo", Description: "Say a message back."},
		func(_ context.Context, _ *mcp.CallToolRequest, in echoing) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Message}}}, nil, nil
		})
	check(http.ListenAndServe(address, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})))
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(token))
	return client.Transport.RoundTrip(r)
}

// throughMCP calls an echo server with the official client, directly and through Atrium.
func throughMCP(dir string) {
	ctx, address := context.Background(), freeAddress()
	echo := peerCommand(dir, must(os.Executable()))
	echo.Env = append(echo.Env, echoAddress+"="+address)
	startPeer(echo, address)
	defer func() { check(echo.Process.Kill()) }()
	c := startChat(dir, nil)
	defer c.stop()
	id := c.call("mcp.connect", object{"name": "peer", "url": "http://" + address}).Get("id").Str
	c.call("mcp.update", object{"id": id, "tools": []object{{"name": "echo", "effect": "read"}}})
	token := c.call("token.create", object{"name": "bench", "agent": c.call("user.me", object{}).Get("assistant").Str}).Get("token").Str

	var sessions []*mcp.ClientSession
	caller := func(endpoint, tool string, arguments object) func() time.Duration {
		transport := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(token)}}
		session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil))
		sessions = append(sessions, session)
		return func() (took time.Duration) {
			var result *mcp.CallToolResult
			took = timed(func() { result = must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})) })
			if result.IsError || !parcel.Match(encode(result)) {
				check(fmt.Errorf("no echo came from %s: %s", endpoint, encode(result)))
			}
			return took
		}
	}
	message := object{"message": askAfter(1)}
	times := medians(2001,
		caller(c.url+"/api/mcp", "call", object{"capability": "mcp.peer.echo", "input": message}),
		caller("http://"+address, "echo", message), c.durableWrite, bareCommit(dir))
	for _, session := range sessions {
		check(session.Close())
	}
	against := fmt.Sprintf("the echo server (%s) plus one durable write (%s)", brief(times[1]), brief(times[2]))
	report("A read-only tool call through Atrium's MCP server", times[0], against, times[1]+times[2], "at most 2×")
	against = fmt.Sprintf("the echo server plus a bare commit, with no server (%s)", brief(times[3]))
	report("The same", times[0], against, times[1]+times[3], "")
}

// bareCommit adds a row to a SQLite file of its own, and flushes it.
func bareCommit(dir string) func() time.Duration {
	db := must(sql.Open("sqlite", "file:"+dir+"/bare.db?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"))
	must(db.Exec("CREATE TABLE calls (message TEXT)"))
	insert := must(db.Prepare("INSERT INTO calls VALUES (?)"))
	return func() time.Duration { return timed(func() { must(insert.Exec(askAfter(1))) }) }
}
