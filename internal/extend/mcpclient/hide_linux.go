package mcpclient

import "golang.org/x/sys/unix"

// hideOwnProcess keeps other programs of Atrium's user, unless that is root, from
// reading its environment and memory through /proc or a debugger.
func hideOwnProcess() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
