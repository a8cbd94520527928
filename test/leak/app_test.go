package leak

import (
	"fmt"

	"github.com/stretchr/testify/require"
)

func init() { surfaces = append(surfaces, (*world).showApps) }

// mishandles reads what it is asked to, logs it, and fails in a way that quotes it.
const mishandles = `export async function fumble({capability, input, quietly}, {call, log}) {
	const text = JSON.stringify(await call(capability, input));
	log(text);
	if (!quietly) throw new TypeError(text);
}`

// showApps has someone use a careless app of the admin's, in each mode. As its caller
// it may show them their own reading, and the admin nothing of that. As the admin it
// may show them nothing.
func (w *world) showApps(p *person) {
	r := pick(w, those(w.content(), func(r *resource) bool { return r.is("page", "table") }))
	if p == w.admin || !w.oneIn(3) {
		return
	}
	if w.apps == nil {
		w.apps = []string{w.lendApp("caller"), w.lendApp("setuid")}
	}
	asked := w.probeFor(r)
	for i, app := range w.apps {
		use := in{"id": app, "function": "fumble", "input": in{"capability": asked.action, "input": asked.input, "quietly": i > 0 && w.oneIn(2)}}
		reply := p.Call("app.call", use)
		w.settled(fmt.Sprint(p.name, "'s app ", i), asked, i == 0 && w.holds(p, viewer, r), reply.Body)
		w.read(p, call{"execution.get", in{"id": reply.Get("executionId").Str}})
		w.read(p, call{"app.logs", in{"id": app}})
		w.read(w.admin, call{"app.logs", in{"id": app}})
	}
}

func (w *world) lendApp(mode string) string {
	var uses []in
	for _, capability := range []string{"page.get", "table.query", "resource.get", "search.query", "comment.list"} {
		uses = append(uses, in{"capability": capability})
	}
	app := w.admin.Make("app.create", in{"parent": w.admin.Space, "name": mode, "mode": mode, "uses": uses, "code": mishandles})
	require.EqualValues(w.t, 1, w.admin.Must("app.publish", in{"id": app}).Get("version").Int())
	for _, p := range w.people[1:] {
		w.admin.Share(app, p.ID, "editor")
	}
	return app
}
