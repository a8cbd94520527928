package app

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"atrium/internal/automate/mandate"
	"atrium/internal/kernel/fault"
	"atrium/internal/script"
)

// A refusal may quote what only the owner can read, as a conflict does a cell.
// So a setuid app's code learns a refusal's code and no more, and its caller
// learns only what that code returns, or throws as a plain Error.

const (
	veiledStep = "a call was refused, and the app's log says why"
	veiledRun  = "the app could not do that; its owner can see why in its log"
)

// transcript is the lines of one call's log.
type transcript struct {
	mu    sync.Mutex
	lines []string
}

func (t *transcript) log(line string) {
	const most = 400
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lines) < most {
		t.lines = append(t.lines, line)
	}
}

// refused logs a step's refusal, and gives what the app's code may know of it.
func (t *transcript) refused(a *app, capability string, refusal *fault.Error) *fault.Error {
	t.log(fmt.Sprintf("%.200s was refused (%s): %.2000s", capability, refusal.Code, refusal.Message))
	if a.Mode != mandate.Setuid {
		return refusal
	}
	return fault.New(refusal.Code, veiledStep)
}

// ours marks a refusal that quotes nothing but the caller's own input, or words meant for them.
type ours struct{ error }

func (o ours) Unwrap() error { return o.error }

// forCaller is what whoever called an app may know of its failure.
func (a *app) forCaller(err error) *fault.Error {
	failure := fault.From(err)
	if _, is := errors.AsType[ours](err); is {
		return failure
	}
	thrown, threw := errors.AsType[script.Failure](err)
	switch {
	case threw && thrown.Plain && !strings.Contains(thrown.Message, veiledStep):
		return fault.New(failure.Code, "%s", thrown.Message) // Its place in the code is for the log.
	case a.Mode != mandate.Setuid:
		return failure
	case failure.Code == fault.OutcomeUnknown:
		return fault.New(fault.OutcomeUnknown, "the app sent something outside and no answer came; ask its owner before you try again")
	}
	return fault.New(fault.Unavailable, veiledRun)
}
