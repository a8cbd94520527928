package app

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"atrium/internal/automate/mandate"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
	"atrium/internal/kernel/store"
	"atrium/internal/script"
	"atrium/internal/workspace/tree"
)

// Definition is all that a signature covers.
type Definition struct {
	Description string `json:"description,omitempty"`
	mandate.Manifest
	Code  string `json:"code,omitempty"`
	Page  string `json:"page,omitempty"`
	Tests string `json:"tests,omitempty"`
	Form  *Form  `json:"form,omitempty"`
}

// whole is its manifest, with what its form does by itself.
func (d Definition) whole() mandate.Manifest {
	m := d.Manifest
	m.Uses = slices.Concat(d.Uses, d.Form.uses())
	return m
}

func (d Definition) digest() (string, error) {
	return d.whole().Hash([]any{d.Description, d.Code, d.Page, d.Tests, d.Form})
}

// app is one revision of one app.
type app struct {
	Definition
	id, title, hash string
	// plugin is empty for one of the workspace.
	plugin string
	// version is zero for a draft.
	revision, version int64
	// signer and signedAt are those of its version.
	signer   string
	signedAt time.Time
	// functions are those that its code exports.
	functions []string
	// answers is its form's schema, if it has a form.
	answers *schema.Schema
}

func newApp(id, title string, d Definition, functions []string) *app {
	a := &app{Definition: d, id: id, title: title, functions: functions}
	if d.Form != nil {
		a.answers = schema.Parse(d.Form.Schema)
	}
	return a
}

func (a *app) ref() *access.Ref { return &access.Ref{ID: a.id, Name: a.title} }

func (a *app) exports(function string) bool { return slices.Contains(a.functions, function) }

// submits reports whether calling a function is to submit the form.
func (a *app) submits(function string) bool { return a.Form != nil && function == submitFunction }

// callable are its functions, and the one that a form brings.
func (a *app) callable() []string {
	if a.Form != nil && !a.exports(submitFunction) {
		return append(slices.Clone(a.functions), submitFunction)
	}
	return a.functions
}

func (a *app) require(function string) error {
	if slices.Contains(a.callable(), function) {
		return nil
	}
	return fault.New(fault.NotFound, "the app has no function %q; it has: %s", function, a.signature())
}

func (a *app) signature() string {
	names := slices.Clone(a.callable())
	for i, name := range names {
		if a.submits(name) {
			names[i] += " " + a.answers.Signature()
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// revision is a stored draft.
type revision struct {
	Revision   int64
	Definition store.JSON[Definition]
	Functions  store.JSON[[]string]
	Hash       string
}

// version is a stored signature.
type version struct {
	AppID             string
	Version, Revision int64
	SignerID          string
	At                store.Time
}

// draft reads one revision, or the newest for zero, whoever asks.
func (s *Apps) draft(ctx context.Context, id string, number int64) (*app, error) {
	node, err := s.Access.ResourceOf(ctx, id, tree.App)
	if err != nil {
		return nil, err
	}
	r, found, err := store.Find[revision](ctx, s.DB, `SELECT revision, definition, functions, hash FROM app_revisions
		WHERE app_id = ? AND ? ORDER BY revision DESC LIMIT 1`, id, store.When(number != 0, "revision = ?", number))
	if err == nil && !found {
		err = fault.New(fault.NotFound, "this app has no revision %d", number)
	}
	if err != nil {
		return nil, err
	}
	a := newApp(id, node.Title, r.Definition.V, r.Functions.V)
	a.revision, a.hash = r.Revision, r.Hash
	return a, nil
}

// version reads the newest version that meets a condition. It is zero if there is none.
func (s *Apps) version(ctx context.Context, id string, which store.SQL) (version, error) {
	v, _, err := store.Find[version](ctx, s.DB, "SELECT * FROM app_versions WHERE app_id = ? AND ? ORDER BY version DESC LIMIT 1", id, which)
	return v, err
}

var newest = store.Expr("TRUE")

func (s *Apps) signed(ctx context.Context, v version) (*app, error) {
	a, err := s.draft(ctx, v.AppID, v.Revision)
	if err == nil {
		a.version, a.signer, a.signedAt = v.Version, v.SignerID, v.At.Time
	}
	return a, err
}

// exportsOf loads a module, which finds its syntax errors. The part is the field that holds it.
func (s *Apps) exportsOf(ctx context.Context, part, file, source string) ([]string, error) {
	if strings.TrimSpace(source) == "" {
		return nil, nil
	}
	names, err := s.scripts.Exports(ctx, script.Code{Main: file, Modules: map[string]string{file: source}})
	if fault.Is(err, fault.InvalidInput) {
		err = invalid("%s: %w", part, err)
	}
	return names, err
}

// encode is for values of our own making, whose parts are well-formed.
func encode(value any) json.RawMessage {
	raw, _ := schema.Marshal(value)
	return raw
}
