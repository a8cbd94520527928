package leak

import "github.com/stretchr/testify/require"

func init() { surfaces = append(surfaces, (*world).showMCP) }

// showMCP connects as the person's assistant, which has their rights. Each time
// has a new token, so that what an earlier one read is no part of its run.
func (w *world) showMCP(p *person) {
	if !w.oneIn(3) {
		return
	}
	client := p.Through(p.Assistant)
	ask := func(method string, params in) string {
		reply := client.MCP(method, params)
		require.True(w.t, reply.Get("result").Exists() || reply.Get("error.code").Int() == -32602, "%s: %s", method, reply.Body)
		w.shown(p, "MCP's "+method, reply.Body)
		return reply.Body
	}
	ask("resources/list", nil)
	ask("completion/complete", in{"ref": in{"type": "ref/resource", "uri": "atrium://pages/{id}"}, "argument": in{"name": "id", "value": ""}})
	for _, r := range some(w, 2, w.content()) {
		asked := w.probeFor(r)
		w.settled(p.name+"'s MCP client", asked, w.holds(p, viewer, r), ask("tools/call", in{"name": "call", "arguments": in{"capability": asked.action, "input": asked.input}}))
		if r.is("page", "table") {
			first := probe{call{action: "resources/read"}, r.markers[0]}
			w.settled(p.name+"'s MCP client", first, w.holds(p, viewer, r), ask(first.action, in{"uri": "atrium://" + r.kind + "s/" + r.id}))
		}
	}
	for _, t := range some(w, 1, w.turns) {
		for _, id := range t.executions {
			ask("tools/call", in{"name": "read_result", "arguments": in{"handle": id}})
		}
	}
}
