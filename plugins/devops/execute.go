package devops

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const (
	defaultCommandSeconds = 60
	longestCommand        = time.Hour
	// commandGrace is for signing in, and for a command to end once it is told to.
	commandGrace = 45 * time.Second
)

// stopped is the script that ends a command on the server itself, where that
// has the means. Closing the connection would leave the command running.
const stopped = `if command -v timeout >/dev/null; then exec timeout -k 5 "$1" sh -c "$2"; fi
exec sh -c "$2"`

type command struct {
	onServer
	Command        string `json:"command" maxLength:"30000" pattern:"\\S" doc:"Run by sh in the account's home, with no input and no terminal."`
	TimeoutSeconds int    `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"3600" doc:"The default is 60."`
}

type commandResult struct {
	ExitCode  int    `json:"exitCode"`
	TimedOut  bool   `json:"timedOut,omitempty" doc:"Whether it was stopped part of the way through."`
	Truncated bool   `json:"truncated,omitempty" doc:"Whether the middle of the output is left out."`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
}

// vetCommand spares people the approval of a command that cannot be sent.
func (s servers) vetCommand(ctx context.Context, c *action.Call, in command) ([]action.Ask, error) {
	conn, err := s.connections.Resolve(ctx, c, in.Connection)
	switch {
	case err != nil:
		return nil, err
	case conn.Auth.V.Type != connection.SSH:
		return nil, fault.New(fault.InvalidInput, "%q is not an ssh connection", conn.Name)
	case strings.ContainsRune(in.Command, 0):
		return nil, errNul()
	}
	return nil, nil
}

func (s servers) execute(ctx context.Context, c *action.Call, in command) (commandResult, error) {
	const terminated, killed = 124, 137
	seconds := cmp.Or(in.TimeoutSeconds, defaultCommandSeconds)
	limit, began := time.Duration(seconds)*time.Second, time.Now()
	ctx, stop := context.WithTimeout(ctx, limit+commandGrace)
	defer stop()
	end, err := s.run(ctx, c, in.onServer, program{script: stopped, args: []string{strconv.Itoa(seconds), in.Command}})
	return commandResult{
		ExitCode: end.code, Stdout: end.stdout, Stderr: end.stderr, Truncated: end.truncated,
		TimedOut: (end.code == terminated || end.code == killed) && time.Since(began) >= limit,
	}, err
}
