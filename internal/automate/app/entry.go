package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/ids"
	"atrium/internal/kernel/store"
)

const (
	reviewAction = "app.review"
	entryChanged = "app.entry.changed"
	// declined is the one status of an entry that no call has.
	declined action.Status = "declined"
)

// entry is one submission of a form.
type entry struct {
	ID, AppID, Scope, ExecutionID     string
	SubmitterID, ApproverID, KeeperID string
	Answers                           store.JSON[json.RawMessage]
	// Status is running until the call has settled it. Its execution tells more.
	Status                  action.Status
	Message, TableID, RowID string
	Sources                 access.SetID
	At                      store.Time
}

type review struct {
	App       string          `json:"app" maxLength:"200"`
	Name      string          `json:"name" maxLength:"200" doc:"The app's."`
	Entry     string          `json:"entry" maxLength:"200"`
	Submitter string          `json:"submitter" maxLength:"200"`
	Values    json.RawMessage `json:"values"`
}

type verdict struct {
	Approved bool `json:"approved"`
}

// submit takes an entry from its check, through its approval, to its table.
func (r *run) submit(ctx context.Context, values json.RawMessage) (json.RawMessage, error) {
	if err := r.enter(ctx, values); err != nil {
		return nil, err
	}
	if err := r.awaitApproval(ctx, values); err != nil {
		return nil, err
	}
	output, row, err := r.app.accept(ctx, r, r.call.Asker.ID, values)
	if r.entry.RowID = row; output == nil {
		output = encode(action.Created{ID: r.entry.ID})
	}
	return output, err
}

// enter stores the entry, unless the call did that before it had to wait.
func (r *run) enter(ctx context.Context, values json.RawMessage) error {
	a, c := r.app, r.call
	scope, _, err := c.Beginning(ctx)
	if err != nil {
		return err
	}
	e, found, err := store.Find[entry](ctx, r.DB, "SELECT * FROM app_entries WHERE scope = ? AND execution_id = ?", scope, c.ExecutionID())
	if found {
		r.entry = &e
	}
	if err != nil || found {
		return err
	}
	if err := a.screen(ctx, r, values); err != nil {
		return err
	}
	var keeper string
	if a.plugin == "" {
		if keeper, err = r.notary.Signer(ctx, a.Manifest); err != nil {
			return err
		}
	}
	// A second try with the same idempotency key takes over the entry of the first.
	err = c.Commit(ctx, func(ctx context.Context) error {
		e, err = store.Get[entry](ctx, r.DB, `INSERT INTO app_entries (id, app_id, scope, execution_id, submitter_id, approver_id, keeper_id,
				answers, status, message, table_id, row_id, sources, at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, '', '', ?)
			ON CONFLICT (scope) DO UPDATE SET execution_id = excluded.execution_id, status = excluded.status, message = '' RETURNING *`,
			ids.New("ent"), a.id, scope, c.ExecutionID(), c.Asker.ID, a.Form.Approver, keeper, store.AsJSON(values), action.Running, a.Form.Table, store.Now())
		if err != nil {
			return err
		}
		return r.announce(ctx, e)
	})
	if err == nil {
		r.entry = &e
	}
	return err
}

func (r *run) awaitApproval(ctx context.Context, values json.RawMessage) error {
	e := r.entry
	if e.ApproverID == "" {
		return nil
	}
	step := action.Step{Key: reviewAction, Action: reviewAction, From: &access.Sources{}, Terms: action.Terms{Implied: []string{reviewAction}}}
	step.Input = encode(review{App: e.AppID, Entry: e.ID, Submitter: e.SubmitterID, Values: values})
	switch result := r.call.Invoke(ctx, step); {
	case !result.Status.Final():
		return r.call.Suspend(time.Time{})
	case result.Error == nil:
		return nil
	default:
		if result.TaskID != "" && result.Error.Code == fault.Forbidden {
			e.Status = declined
		}
		return ours{result.Error}
	}
}

// nameForm completes a review's input. The step leaves the name out, so that it is
// the same step after the app has been renamed.
func (s *Apps) nameForm(ctx context.Context, c *action.Call, in review) (review, error) {
	e, err := s.reviewed(ctx, c, in)
	if err != nil {
		return in, err
	}
	a, err := s.live(ctx, e.AppID)
	if err != nil {
		return in, err
	}
	return review{e.AppID, a.title, e.ID, e.SubmitterID, e.Answers.V}, nil
}

func (s *Apps) reviewed(ctx context.Context, c *action.Call, in review) (entry, error) {
	e, found, err := store.Find[entry](ctx, s.DB, "SELECT * FROM app_entries WHERE id = ? AND scope = ? AND approver_id <> ''", in.Entry, c.Origin.Nesting.Parent)
	if err == nil && !found {
		err = invalid("only a form calls this: submit one with app.call")
	}
	return e, err
}

func (s *Apps) whoApproves(ctx context.Context, c *action.Call, in review) ([]action.Ask, error) {
	e, err := s.reviewed(ctx, c, in)
	if err != nil {
		return nil, err
	}
	approvers, err := s.Access.Members(ctx, e.ApproverID)
	if err == nil && len(approvers) == 0 {
		err = fault.New(fault.Conflict, "nobody could approve it, because the form's approvers have all left: tell the app's owner")
	}
	others := slices.ContainsFunc(approvers, func(p access.Ref) bool { return p.ID != e.SubmitterID })
	text := fmt.Sprintf("%s has submitted “%s”, which takes effect only with this approval.", c.Asker.Name, in.Name)
	return []action.Ask{{Decider: e.ApproverID, Text: text, ByAnother: others}}, err
}

// settle stores how the call's entry ended, if it has one.
func (r *run) settle(ctx context.Context, failure *fault.Error) (err error) {
	e := r.entry
	switch {
	case e == nil:
		return nil
	case failure == nil:
		e.Status = action.Completed
	case failure.Code == fault.OutcomeUnknown:
		e.Status = action.Unknown
	case e.Status != declined:
		e.Status = action.Failed
	}
	if failure != nil {
		e.Message = store.Text(failure.Message)
	}
	// How it ended may tell of what the code read with the submitter's rights.
	if e.Sources, err = r.Access.Intern(ctx, r.call.Sources().Restricted().Without(r.brought...)); err != nil {
		return err
	}
	err = r.DB.Exec(ctx, "UPDATE app_entries SET status = ?, message = ?, row_id = ?, sources = ? WHERE id = ?",
		e.Status, e.Message, e.RowID, e.Sources, e.ID)
	if err != nil {
		return err
	}
	return r.announce(ctx, *e)
}

func (s *Apps) announce(ctx context.Context, e entry) (err error) {
	for _, reader := range slices.Compact([]string{e.SubmitterID, e.KeeperID, e.ApproverID}) {
		if reader != "" && (reader == e.SubmitterID || e.Sources == "") {
			err = errors.Join(err, s.Events.Publish(ctx, event.For(reader, entryChanged, e.AppID)))
		}
	}
	return err
}
