package trigger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/automate/workflow"
	"atrium/internal/capability"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
	"atrium/internal/org/oversight"
	"atrium/internal/script"
	"atrium/internal/workspace/inbox"
	"atrium/internal/workspace/search"
	"atrium/internal/workspace/table"
	"atrium/internal/workspace/tree"
)

type in = map[string]any

// shop is one node, on a clock that stands still until it is set.
type shop struct {
	*kerneltest.Kernel
	*world
	automations *Automations
	stop        func()
}

// world is what nodes share.
type world struct {
	t        *testing.T
	options  store.Options
	now      atomic.Int64
	ann, bob access.Authority
	space    string
	// sent counts the calls to test.send, and down makes test.fetch fail.
	sent atomic.Int64
	down atomic.Bool
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	w := &world{t: t, options: storetest.Options(t)}
	w.options.Clock = func() time.Time { return time.UnixMilli(w.now.Load()) }
	w.setClock("2027-01-04T00:00:00Z")
	s := w.node()
	w.ann, w.bob = s.Person("Ann", access.Member), s.Person("Bob", access.Member)
	w.space = s.Space("Shop", w.ann)
	s.Grant(w.space, w.bob.Chain[0], access.Editor)
	return s
}

func (w *world) node() *shop {
	k := kerneltest.Open(w.t, w.options)
	workspace, scripts := tree.New(k.Kernel, search.New(k.Kernel)), script.NewPool()
	w.t.Cleanup(func() { scripts.Close() })
	tables := table.New(workspace)
	s := &shop{Kernel: k, world: w, automations: New(workspace, Options{Tables: tables, Scripts: scripts})}
	k.Actions.Register(slices.Concat(
		workspace.Actions(), tables.Actions(), oversight.Actions(k.Kernel), inbox.New(k.Kernel).Actions(),
		workflow.New(workspace, capability.New(k.Kernel)).Actions(), s.automations.Actions(), w.outside(),
	)...)
	stopTasks := k.Start()
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { s.automations.Run(ctx) })
	s.stop = func() {
		cancel()
		following.Wait()
		stopTasks()
	}
	w.t.Cleanup(s.stop)
	return s
}

// outside stands for a connection: test.send writes through the resource that it is given.
func (w *world) outside() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[action.ByID, action.None]{
			ID: "test.send", Name: "Send", Description: "D", Effect: action.External, Level: action.Raw, Who: action.Anyone, Needs: action.Holding(access.Viewer),
			Run: func(context.Context, *action.Call, action.ByID) (none action.None, _ error) {
				w.sent.Add(1)
				return none, nil
			},
		}),
		action.Define(action.Spec[action.None, action.None]{
			ID: "test.fetch", Name: "Fetch", Description: "D", Effect: action.Read, Level: action.Raw, Who: action.Anyone,
			Run: func(context.Context, *action.Call, action.None) (none action.None, err error) {
				if w.down.Load() {
					err = fault.New(fault.Unavailable, "the service is down")
				}
				return none, err
			},
		}),
	}
}

func (w *world) setClock(text string) {
	at, err := time.Parse(time.RFC3339, text)
	require.NoError(w.t, err)
	w.now.Store(at.UnixMilli())
}

func (w *world) pass(d time.Duration) { w.now.Add(d.Milliseconds()) }

func (s *shop) as(who access.Authority, id string, input any) gjson.Result {
	s.t.Helper()
	return gjson.ParseBytes(kerneltest.Must[json.RawMessage](s.Kernel, who, id, input))
}

func (s *shop) do(id string, input any) gjson.Result {
	s.t.Helper()
	return s.as(s.ann, id, input)
}

func code(body string) in {
	return in{"kind": "script", "code": "export async function run(input, {call, log}) {" + body + "}"}
}

func use(capability, resource string) in { return in{"capability": capability, "resource": resource} }

func manual() in { return in{"kind": "manual"} }

func every(cron, zone, missed string) in {
	return in{"kind": "schedule", "schedule": in{"cron": cron, "timeZone": zone, "missed": missed}}
}

func watching(table string, more in) in {
	watch := in{"table": table}
	maps.Copy(watch, more)
	return in{"kind": "table", "table": watch}
}

// signed makes an automation of Ann's, and signs it.
func (s *shop) signed(trigger, target in, more ...in) string {
	s.t.Helper()
	whole := in{"parent": s.space, "name": "Job", "trigger": trigger, "target": target}
	for _, settings := range more {
		maps.Copy(whole, settings)
	}
	id := s.do("automation.create", whole).Get("id").Str
	s.do("automation.publish", in{"id": id})
	return id
}

func (s *shop) orders() string {
	return s.do("table.create", in{"parent": s.space, "name": "Orders", "key": []string{"No"}, "columns": []in{
		{"name": "No", "type": "integer"}, {"name": "Status", "type": "text"}, {"name": "Amount", "type": "decimal"},
		{"name": "Note", "type": "text"}, {"name": "Updated", "type": "datetime"},
	}}).Get("id").Str
}

func (s *shop) upsert(table string, rows ...in) {
	s.t.Helper()
	s.do("table.upsert", in{"table": table, "rows": rows})
}

func (s *shop) until(what func() (done bool, state any)) {
	s.t.Helper()
	for deadline := time.Now().Add(kerneltest.Patience); ; time.Sleep(15 * time.Millisecond) {
		done, state := what()
		if done {
			return
		}
		require.True(s.t, time.Now().Before(deadline), "it stayed at %v", state)
	}
}

// history waits until the runs have these statuses, oldest first.
func (s *shop) history(id string, statuses ...string) (runs []gjson.Result) {
	s.t.Helper()
	s.until(func() (bool, any) {
		runs = s.do("automation.runs", in{"id": id, "limit": 500}).Get("items").Array()
		slices.Reverse(runs)
		return slices.EqualFunc(runs, statuses, func(r gjson.Result, status string) bool { return r.Get("status").Str == status }), runs
	})
	return runs
}

// outputs waits until exactly so many runs have completed, and gives what they returned.
func (s *shop) outputs(id string, count int) (all []string) {
	s.t.Helper()
	for _, r := range s.history(id, slices.Repeat([]string{"completed"}, count)...) {
		all = append(all, s.detail(id, r).Get("output").String())
	}
	return all
}

func (s *shop) detail(id string, run gjson.Result) gjson.Result {
	s.t.Helper()
	return s.do("automation.run.get", in{"id": id, "run": run.Get("id").Str})
}

// settled waits until an automation has seen the present time, and has no news.
func (s *shop) settled(id string) {
	s.t.Helper()
	s.until(func() (bool, any) {
		busy := s.count(fmt.Sprintf("actors WHERE id = '%s' AND (due OR node_id <> '' OR alarm <= %d)", id, s.now.Load()))
		return busy == 0, "busy"
	})
}

func (s *shop) count(from string) int {
	s.t.Helper()
	n, err := store.Get[int](s.t.Context(), s.DB, "SELECT COUNT(*) FROM "+from)
	require.NoError(s.t, err)
	return n
}

func (s *shop) failures() []gjson.Result {
	return s.do("inbox.list", in{}).Get(`items.#(kind=="failure")#.excerpt`).Array()
}

func (s *shop) cards() []gjson.Result { return s.do("approval.list", in{}).Get("items").Array() }
