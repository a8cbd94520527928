package action_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/approval"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

// office is a kernel with one action of each effect. Ada owns a space, and has
// an agent that works for her.
type office struct {
	*kerneltest.Kernel
	t       *testing.T
	options store.Options

	ada, agent access.Authority
	space      string
	sent       *atomic.Int32 // How often mail.send has run.
}

type note struct {
	Space string `json:"space"`
	Text  string `json:"text,omitempty"`
	From  string `json:"from,omitempty" doc:"A space to copy from."`
}

type address struct {
	URL string `json:"url"`
}

// newOffice runs no tasks until Start is called.
func newOffice(t *testing.T) *office {
	t.Helper()
	o := (&office{t: t, options: storetest.Options(t), sent: new(atomic.Int32)}).anotherNode()
	require.NoError(t, o.DB.Exec(t.Context(), "CREATE TABLE notes (text TEXT NOT NULL)"))
	o.ada = o.Person("Ada", access.Member)
	o.agent = o.agentWith(access.Limits{})
	o.space = o.Space("Salaries", o.ada)
	return o
}

// anotherNode opens the same data again, as a second node or a restart does.
func (o office) anotherNode() *office {
	o.Kernel = kerneltest.Open(o.t, o.options)
	action.OnRevert(o.Actions, "note.added", o.removeNote)
	inSpace := func(role access.Role) func(note) []action.Need {
		return func(in note) []action.Need {
			return append(action.Needs(in.Space, role), action.NeedsIfSet(in.From, access.Viewer)...)
		}
	}
	declare(&o, action.Spec[note, note]{ID: "note.add", Effect: action.Write, Needs: inSpace(access.Editor), Run: o.addNote})
	declare(&o, action.Spec[note, note]{ID: "note.read", Effect: action.Read, Needs: inSpace(access.Viewer), Run: echo[note]})
	declare(&o, action.Spec[address, address]{
		ID: "web.fetch", Effect: action.Read, SendsTo: func(in address) string { return in.URL }, Run: echo[address],
	})
	declare(&o, action.Spec[note, note]{
		ID: "mail.send", Effect: action.External, Needs: inSpace(access.Viewer),
		Run: func(_ context.Context, _ *action.Call, in note) (note, error) {
			o.sent.Add(1)
			return in, endingOf(in)
		},
	})
	return &o
}

// declare fills in the parts of a spec that these tests do not care about.
func declare[In, Out any](o *office, spec action.Spec[In, Out]) {
	spec.Name, spec.Description, spec.Level = spec.ID, spec.ID, action.System
	if spec.Who == "" {
		spec.Who = action.Anyone
	}
	o.Actions.Register(action.Define(spec))
}

func echo[T any](_ context.Context, _ *action.Call, in T) (T, error) { return in, nil }

// endingOf lets a note's text choose how its action ends.
func endingOf(in note) error {
	switch in.Text {
	case "refuse":
		return fault.New(fault.Conflict, "refused on purpose")
	case "break":
		return errors.New("a private cause, made on purpose")
	case "panic":
		panic("a private cause, made on purpose")
	}
	return nil
}

func (o *office) addNote(ctx context.Context, c *action.Call, in note) (note, error) {
	return in, errors.Join(
		o.DB.Insert(ctx, "notes", store.Row{"text": in.Text}),
		o.Events.Publish(ctx, event.On(in.Space, "note.added")),
		c.Journal(ctx, "note.added", in.Space, in.Text),
		endingOf(in),
	)
}

// removeNote refuses only after it has made its change, which must be taken back.
func (o *office) removeNote(ctx context.Context, _ *action.Call, space, text string) error {
	err := errors.Join(o.DB.Exec(ctx, "DELETE FROM notes WHERE text = ?", text), o.Events.Publish(ctx, event.On(space, "note.removed")))
	if err == nil && text == "edited" {
		return fault.New(fault.Conflict, "someone has edited it")
	}
	return err
}

func (o *office) agentWith(limits access.Limits) access.Authority {
	return o.ada.Through(o.Agent("Scout", limits))
}

// An option adds to a request.
type option func(*action.Request)

func key(k string) option       { return func(r *action.Request) { r.Key = k } }
func inRun(id string) option    { return func(r *action.Request) { r.RunID = id } }
func onBudget(id string) option { return func(r *action.Request) { r.BudgetID = id } }
func havingRead(ids ...string) option {
	return func(r *action.Request) { r.Sources = r.Sources.With(ids...) }
}
func askedWith(words string) option {
	return func(r *action.Request) { r.Hosts = action.HostsIn(words) }
}

// invoke does not wait for a task.
func (o *office) invoke(who access.Authority, id string, input any, options ...option) action.Result {
	request := o.Request(who, id, input)
	for _, apply := range options {
		apply(&request)
	}
	return o.Actions.Invoke(o.t.Context(), request)
}

// ended waits for a task, and returns its record.
func (o *office) ended(result action.Result) *action.Execution {
	o.t.Helper()
	ctx, stop := context.WithTimeout(o.t.Context(), kerneltest.Patience)
	defer stop()
	require.NoError(o.t, o.Events.Until(ctx, func() (bool, error) { return o.record(result).Status.Final(), nil }))
	return o.record(result)
}

func (o *office) record(result action.Result) *action.Execution {
	o.t.Helper()
	e, err := o.Actions.Execution(o.t.Context(), result.ExecutionID)
	require.NoError(o.t, err, result.Error)
	return e
}

// inbox is the open cards that are a person's to decide.
func (o *office) inbox(who access.Authority) []approval.Card {
	o.t.Helper()
	cards, err := o.Approvals.List(o.t.Context(), o.Caller(who), approval.Filter{Status: approval.Pending, Limit: 100})
	require.NoError(o.t, err)
	return cards
}

func (o *office) column(query string) []string {
	o.t.Helper()
	values, err := store.All[string](o.t.Context(), o.DB, query)
	require.NoError(o.t, err)
	return values
}

func (o *office) notes() []string { return o.column("SELECT text FROM notes ORDER BY text") }

func requireFault(t *testing.T, want fault.Code, got *fault.Error) {
	t.Helper()
	require.NotNil(t, got, "wanted %s", want)
	require.Equal(t, want, got.Code, got.Message)
}
