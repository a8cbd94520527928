package sshdtest

import (
	"os"
	"os/exec"
	"strings"

	"github.com/stretchr/testify/require"
)

// App is an application on a host, with a repository of its own.
type App struct {
	host *Host
	name string
}

// AddApp sets an application up. Its restart hook copies the release's file
// "state" to "running" in the home, and it is healthy while that starts with "ok".
func (h *Host) AddApp(name string) App {
	h.t.Helper()
	a := App{h, name}
	h.Write("apps/"+name+"/repository", h.Path("source/"+name)+"\n")
	a.Hook("restart", `cp state "$HOME/running"`)
	a.Hook("health", `cat "$HOME/running"; grep -q ^ok "$HOME/running"`)
	require.NoError(h.t, os.MkdirAll(h.Path("source/"+name), 0o700))
	a.Git("init", "-q", "-b", "main")
	return a
}

// Hook sets one of its hooks to a shell script.
func (a App) Hook(name, script string) {
	a.host.Write("apps/"+a.name+"/"+name, "#!/bin/sh\n"+script+"\n")
}

// Commit changes one file of its repository, and returns the commit's id.
func (a App) Commit(file, content string) string {
	a.host.Write("source/"+a.name+"/"+file, content)
	a.Git("add", ".")
	a.Git("commit", "-q", "-m", "Change "+file)
	return a.Git("rev-parse", "HEAD")
}

// Git runs a command in its repository.
func (a App) Git(args ...string) string {
	a.host.t.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=Ada", "-c", "user.email=ada@example.com"}, args...)...)
	git.Dir, git.Env = a.host.Path("source/"+a.name), []string{"HOME=" + a.host.Home, "PATH=" + os.Getenv("PATH")}
	output, err := git.CombinedOutput()
	require.NoError(a.host.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}
