// Package job keeps the many calls of one composite task on a board: it starts
// them side by side, tries them again where that is safe, and stores how each
// stands, so that the task holds no memory while it waits. A batch's jobs and a
// workflow's steps are both jobs.
package job

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// Skipped is the status of a job that was not to be done.
const Skipped action.Status = "skipped"

// Job is how one job stands. Until it starts, it is pending and has no row.
type Job struct {
	Name string
	// TaskID is the task that last worked on it.
	TaskID      string
	Status      action.Status
	Tries       int
	ExecutionID string
	Error       store.JSON[*fault.Error]
	// Repeatable marks a failure that is known to have changed nothing.
	Repeatable bool
	// Value is the output of a job that makes no call.
	Value   store.JSON[json.RawMessage]
	Sources access.SetID
	// DueAt is when its next try starts or, if it makes no call, when it ends.
	DueAt, StartedAt, EndedAt store.Time
}

// Open reports whether it has started and not ended.
func (j Job) Open() bool { return j.Status == action.Running || j.Status == action.Waiting }

// Failed reports whether it has ended in an error.
func (j Job) Failed() bool { return j.Status.Final() && j.Error.V != nil }

func (j Job) step() action.Step { return action.Step{Key: j.Name, Try: j.Tries - 1} }

// Retry says how often a job is tried. Only a passing failure that changed nothing is tried again.
type Retry struct {
	Attempts int    `json:"attempts" minimum:"1" maximum:"10" doc:"Tries in all."`
	Delay    string `json:"delay,omitempty" maxLength:"40" doc:"Before the second try, such as 30s or 5m. It doubles each time. The default is 10s."`
}

// passing are the failures that may be gone by the next try.
var passing = []fault.Code{fault.Unavailable, fault.RateLimited, fault.Conflict, fault.Internal}

// Check finds what is wrong with the delay.
func (r Retry) Check() error {
	_, err := r.delay()
	return err
}

func (r Retry) delay() (time.Duration, error) { return Duration(cmp.Or(r.Delay, "10s")) }

// after is how long a failed job waits for its next try, if it gets one.
func (r Retry) after(j Job) (wait time.Duration, again bool) {
	if !j.Repeatable || j.Tries >= r.Attempts || !slices.Contains(passing, j.Error.V.Code) {
		return 0, false
	}
	delay, err := r.delay()
	for range j.Tries - 1 {
		delay = min(2*delay, longest)
	}
	return delay, err == nil
}

const (
	day     = 24 * time.Hour
	longest = 366 * day
)

// Duration reads a length of time such as 90s, 1h30m or 7d.
func Duration(text string) (time.Duration, error) {
	length, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * day
	}
	if err != nil || length < 0 || length > longest {
		return 0, fault.New(fault.InvalidInput, "%.60q is not a length of time such as 30s, 10m, 2h or 7d, of at most a year", text)
	}
	return length, nil
}
