package app

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/script"
)

const mostTests = 50

//go:embed harness.js
var harness string

type previewed struct {
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *fault.Error    `json:"error,omitempty"`
	Logs    []string        `json:"logs"`
	Skipped []skipped       `json:"skipped" doc:"The calls that reach beyond tables and pages, which were not made."`
}

type testRun struct {
	action.ByID
	Only string `json:"only,omitempty" maxLength:"200" doc:"The name of the one test to run."`
}

// Report is the output of app.test.
type Report struct {
	Passed int      `json:"passed"`
	Failed int      `json:"failed"`
	Tests  []tested `json:"tests"`
}

type tested struct {
	Name    string    `json:"name"`
	Passed  bool      `json:"passed"`
	Error   string    `json:"error,omitempty"`
	Logs    []string  `json:"logs"`
	Skipped []skipped `json:"skipped"`
}

func (s *Apps) tryingActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[testRun, Report]{
			ID: "app.test", Name: "Test an app's draft", Keywords: "check run tests 测试 应用 草稿",
			Description: "Run the tests of an app's draft, each against its own copy of the tables and pages. Nothing live changes, and nothing is sent.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone,
			Needs: func(in testRun) []action.Need { return action.Needs(in.ID, access.Viewer) }, Run: s.test,
		}),
		action.Define(action.Spec[calling, previewed]{
			ID: "app.preview", Name: "Try an app's draft", Keywords: "dry run 预览 试运行 应用 草稿",
			Description: "Call a function of an app's draft against a copy of the tables and pages. Calls with one session share a copy.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone,
			Needs: func(in calling) []action.Need { return action.Needs(in.ID, access.Viewer) }, Run: s.preview,
		}),
	}
}

// ownDraft is the draft, for an editor. That is no need of its action's, since a need would count as writing there.
func (s *Apps) ownDraft(ctx context.Context, c *action.Call, id string) (*app, error) {
	if err := s.Access.Require(ctx, c.Caller, id, access.Editor); err != nil {
		return nil, err
	}
	return s.draft(ctx, id, 0)
}

func (s *Apps) preview(ctx context.Context, c *action.Call, in calling) (out previewed, err error) {
	a, err := s.ownDraft(ctx, c, in.ID)
	if err != nil {
		return out, err
	}
	leave, err := s.copies.admit(ctx)
	if err != nil {
		return out, err
	}
	defer leave()
	var key string
	if in.Session != "" {
		key = strings.Join(append([]string{in.ID, in.Session}, c.Authority.Chain...), " ")
	}
	err = s.try(ctx, c, a, key, func(t *trial) error {
		result, err := t.invoke(ctx, t.tester(), in.Function, in.argument())
		if err != nil && !fault.IsAny(err) {
			return err
		}
		out = previewed{result, fault.From(err), t.lines, t.skipped}
		return nil
	})
	return out, err
}

func (s *Apps) test(ctx context.Context, c *action.Call, in testRun) (out Report, err error) {
	a, err := s.ownDraft(ctx, c, in.ID)
	if err != nil {
		return out, err
	}
	names, err := s.exportsOf(ctx, "tests", testsFile, a.Tests)
	switch {
	case err != nil:
		return out, err
	case len(names) == 0:
		return out, invalid("the draft has no tests: give app.update a module that exports some")
	case in.Only != "":
		names = []string{in.Only}
	case len(names) > mostTests:
		return out, fault.New(fault.TooLarge, "the draft has %d tests, and the limit is %d", len(names), mostTests)
	}
	leave, err := s.copies.admit(ctx)
	if err != nil {
		return out, err
	}
	defer leave()
	for _, name := range names {
		err := s.try(ctx, c, a, "", func(t *trial) error {
			err := t.runTest(ctx, name)
			if err != nil && !fault.IsAny(err) {
				return err
			}
			out.add(tested{Name: name, Logs: t.lines, Skipped: t.skipped}, err)
			return nil
		})
		if err != nil {
			return out, err
		}
	}
	return out, nil
}

func (r *Report) add(test tested, failure error) {
	if test.Passed = failure == nil; test.Passed {
		r.Passed++
	} else {
		r.Failed, test.Error = r.Failed+1, failure.Error()
	}
	r.Tests = append(r.Tests, test)
}

func (t *trial) runTest(ctx context.Context, name string) error {
	// The harness is named as the engine's own frames are, so that an error's place is in the test.
	const main = "<harness>"
	_, err := t.scripts.Run(ctx, script.Job{
		Code:     script.Code{Main: main, Modules: map[string]string{main: harness, testsFile: t.app.Tests}},
		Function: "run", Input: encode(map[string]any{"name": name, "functions": t.app.callable()}),
		Context: map[string]any{"caller": t.tester()}, Seed: name, Log: t.note, Call: t.serveTest,
	})
	return err
}

// serveTest answers the harness's own requests, and makes a test's other calls in the copy, unconfined.
func (t *trial) serveTest(ctx context.Context, r script.Request) (json.RawMessage, error) {
	var asked struct {
		Name   string
		Value  json.RawMessage
		Caller script.Caller
	}
	if strings.HasPrefix(r.Action, ":") && (json.Unmarshal(r.Input, &asked) != nil || (r.Action != ":sent" && asked.Value == nil)) {
		return nil, invalid("an input or a mock must be JSON, and a caller an object with an id, a name and a role")
	}
	switch r.Action {
	case ":app":
		return t.invoke(ctx, asked.Caller, asked.Name, asked.Value)
	case ":sent":
		return encode(t.sent()), nil
	case ":mock":
		t.mu.Lock()
		defer t.mu.Unlock()
		t.mocks[asked.Name] = asked.Value
		return nil, nil
	}
	return t.dispatch(ctx, access.Limits{}, r.Action, r.Input)
}
