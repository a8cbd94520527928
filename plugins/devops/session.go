package devops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// program is a shell script and its arguments.
type program struct {
	script string
	args   []string
	// watch, if set, is also given standard output, as it comes and unscrubbed.
	watch io.Writer
}

// text is what the server's sh reads. The account's login shell, whose quoting
// may differ, never sees an argument. The braces keep sh from starting on a
// script that has only half arrived.
func (p program) text() string {
	var quoted strings.Builder
	for _, arg := range p.args {
		quoted.WriteString(" '" + strings.ReplaceAll(arg, "'", `'\''`) + "'")
	}
	return "set --" + quoted.String() + "\n{\n" + p.script + "\n} </dev/null\n"
}

// ending is how a program ended. Its output is bounded and scrubbed.
type ending struct {
	code           int
	stdout, stderr string
	truncated      bool
}

// run returns a fault only if the program cannot have started.
func (s servers) run(ctx context.Context, c *action.Call, server onServer, p program) (ending, error) {
	if strings.ContainsRune(strings.Join(p.args, ""), 0) {
		return ending{}, errNul()
	}
	conn, err := s.connections.Resolve(ctx, c, server.Connection)
	if err != nil {
		return ending{}, fault.From(err)
	}
	scrubber, err := s.connections.Scrubber(ctx, conn)
	if err != nil {
		return ending{}, fault.From(err)
	}
	client, err := s.connections.DialSSH(ctx, conn)
	if err != nil {
		return ending{}, err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	session, err := client.NewSession()
	if err != nil {
		return ending{}, fault.New(fault.Unavailable, "%q opened no session, so nothing was run", conn.Name)
	}

	var stdout, stderr capture
	session.Stdin, session.Stdout, session.Stderr = strings.NewReader(p.text()), &stdout, &stderr
	if p.watch != nil {
		session.Stdout = io.MultiWriter(&stdout, p.watch)
	}
	var end ending
	err = session.Run("sh -s")
	if exit, exited := errors.AsType[*ssh.ExitError](err); exited {
		end.code = exit.ExitStatus()
	} else if err != nil {
		return ending{}, fmt.Errorf("the connection %q ended before its command did: %w", conn.Name, err)
	}
	end.stdout, end.stderr = stdout.text(scrubber), stderr.text(scrubber)
	end.truncated = stdout.truncated() || stderr.truncated()
	return end, nil
}

func errNul() error { return fault.New(fault.InvalidInput, "no command can carry a NUL character") }

// unchanged is for a program that only reads, whose outcome is never in doubt.
func unchanged(err error) error {
	if err == nil || fault.IsAny(err) {
		return err
	}
	return fault.New(fault.Unavailable, "the server stopped answering, or took too long")
}
