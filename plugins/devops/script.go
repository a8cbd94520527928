package devops

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"slices"
	"strings"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

//go:embed host
var scripts embed.FS

// factMark starts the lines that a script's `say` writes. A login banner has none.
const factMark = "@atrium "

// report is what one of the scripts said, and what else it printed.
type report struct {
	facts map[string][]string
	log   string
}

func (r report) fact(name string) string { return strings.Join(r.facts[name], " ") }

// failure is a fault that carries the end of the log.
func (r report) failure(code fault.Code, format string, args ...any) *fault.Error {
	failure := fault.New(code, format, args...)
	if r.log == "" {
		return failure
	}
	return failure.With(map[string]string{"log": r.log})
}

// refusals are the codes with which a script may refuse.
var refusals = []fault.Code{fault.InvalidInput, fault.NotFound, fault.Forbidden, fault.Conflict, fault.Unavailable}

// script runs one of the scripts in the folder host. One that began and named
// no outcome was cut short, which is not a fault: it may have changed something.
func (s servers) script(ctx context.Context, c *action.Call, server onServer, name string, args ...string) (report, error) {
	common, _ := scripts.ReadFile("host/common.sh") // It is embedded.
	own, err := scripts.ReadFile("host/" + name)
	if err != nil {
		return report{}, fault.From(err)
	}
	end, err := s.run(ctx, c, server, program{
		script: string(common) + "say begun\n" + string(own), args: args,
		// The server goes on whether or not anyone is told.
		watch: &stages{tell: func(stage string) { _ = c.Logf(ctx, "%s.", stage) }},
	})
	if err != nil {
		return report{}, err
	}
	r := report{facts: map[string][]string{}, log: lastLines(end.stderr)}
	for line := range strings.Lines(end.stdout) {
		if fact, isFact := strings.CutPrefix(strings.TrimSpace(line), factMark); isFact {
			name, value, _ := strings.Cut(fact, " ")
			r.facts[name] = append(r.facts[name], value)
		}
	}
	switch code, why, _ := strings.Cut(r.fact("refused"), " "); {
	case r.facts["begun"] == nil:
		r.log = lastLines(end.stdout + end.stderr)
		return r, r.failure(fault.Unavailable, "the account of %q cannot run sh", server.Connection)
	case slices.Contains(refusals, fault.Code(code)):
		return r, r.failure(fault.Code(code), "%s", why)
	case r.fact("outcome") == "":
		return r, errors.New(name + " was cut short on the server")
	}
	return r, nil
}

// stages passes on each stage that a script announces.
type stages struct {
	tell    func(stage string)
	pending []byte
}

func (s *stages) Write(p []byte) (int, error) {
	const longestLine = 200
	lines := bytes.Split(append(s.pending, p...), []byte("\n"))
	for _, line := range lines[:len(lines)-1] {
		if stage, found := bytes.CutPrefix(line, []byte(factMark+"stage ")); found && len(line) < longestLine {
			s.tell(readable(string(stage)))
		}
	}
	last := lines[len(lines)-1]
	s.pending = last[:min(len(last), longestLine)]
	return len(p), nil
}
