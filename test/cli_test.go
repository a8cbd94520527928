package test

import (
	"bufio"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestAskStreamsStepsAndPrintsTheReport(t *testing.T) {
	t.Parallel()
	website := newSite(t, nil)
	org, _ := withModel(t, audits(website.URL))
	ann := org.Admin

	out := rig.Run(t, ann.Through(ann.Assistant).Env(), "", "ask", "--agent", "seo", "检查 "+website.URL+" 的 SEO")
	require.Zero(t, out.Exit, out.Stderr)
	assert.Regexp(t, `(?s)^SEO is on it.*seo\.website\.audit.*tokens · cost unknown.*✓ seo\.website\.scan.*✓ page\.create.*Total: 3 iterations`, out.Stderr)
	assert.Regexp(t, `^报告：http://\S+/pages/pag_\w+\n$`, out.Stdout)
	assert.Len(t, ann.Must("goal.list", nil).Get("items").Array(), 1)
}

func TestAskTakesAnAnswerAndKeepsTheTerminalSafe(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, turns(
		calls(scripted.Call("ask", in{"question": "Which colour?"})),
		func(r request) reply { return reply{Text: "\x1b[2J" + r.Last().Results[0].Text} },
	))
	out := rig.Run(t, org.Admin.Env(), "green\n", "ask", "Paint it")
	assert.Contains(t, out.Stderr, "? Which colour?")
	assert.Equal(t, "[2JThe asker answered: green\n", out.Stdout)
}

func TestCommandsExitNonZeroOnFailure(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	for _, c := range []struct {
		env  rig.Env
		args []string
		want string
	}{
		{ann.Env(), []string{"ask", "Anything"}, "ATRIUM_MODEL"},
		{ann.Env(), []string{"call", "space.create", `{"nam": 1}`}, "missing property 'name'"},
		{ann.Env(), []string{"call", "seo.website.scan", `{"url": "http://127.0.0.2:9"}`}, "--allow-net"},
		{nil, []string{"search", "seo"}, "atrium login"},
		{rig.Env{"ATRIUM_ALLOW_NET": "everything"}, []string{"serve"}, "is not a range"},
	} {
		out := rig.Run(t, c.env, "", c.args...)
		assert.Equal(t, 1, out.Exit, c.args)
		assert.Contains(t, out.Stderr, c.want)
	}
}

func TestCallAndSearchPrintData(t *testing.T) {
	t.Parallel()
	env := rig.Start(t).Admin.Env()
	scan := rig.Run(t, env, `{"url": "`+newSite(t, nil).URL+`"}`, "call", "--json", "seo.website.scan", "-")
	assert.EqualValues(t, 3, gjson.Get(scan.Stdout, "pages").Int(), scan.Stderr)
	assert.Equal(t, "seo.website.audit", gjson.Get(rig.Run(t, env, "", "search", "--json", "SEO audit").Stdout, "items.0.id").Str)
}

func TestLoginSavesAnAssistantTokenUnlessToldOtherwise(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	join(t, org, inviteAnn(org))
	home := rig.Env{"HOME": t.TempDir(), "XDG_CONFIG_HOME": t.TempDir()}
	mint := func() rig.Output { return rig.Run(t, home, "", "call", "token.create", `{"name": "More"}`) }

	out := rig.Run(t, home, "ann@example.com\n"+password+"\n", "login", "--url", org.URL)
	require.Zero(t, out.Exit, out.Stderr)
	assert.Contains(t, mint().Stderr, "for people only")

	rig.Run(t, home, password+"\n", "login", "--url", org.URL, "--email", "ann@example.com", "--personal")
	assert.Zero(t, mint().Exit)
	assert.Contains(t, rig.Run(t, home, "", "call", "user.me", "--url", "http://127.0.0.1:9").Stderr, "not signed in")
}

func TestFirstStart(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	serve := rig.Command(t, rig.Env{"ATRIUM_DATA": data, "ATRIUM_LISTEN": "127.0.0.1:0"}, "serve")
	stdout, err := serve.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, serve.Start())
	var link []string
	for lines := bufio.NewScanner(stdout); link == nil && lines.Scan(); {
		link = regexp.MustCompile(`(http://\S+)/setup#(\S+)`).FindStringSubmatch(lines.Text())
	}
	require.NotNil(t, link)

	token := rig.Run(t, nil, "", "admin", "token", "--data", data, "--email", "ann@example.com")
	require.Regexp(t, `^atr_\w+\n$`, token.Stdout, token.Stderr)
	me := rig.Run(t, rig.Env{"ATRIUM_URL": link[1], "ATRIUM_TOKEN": strings.TrimSpace(token.Stdout)}, "", "call", "user.me")
	assert.Equal(t, "admin", gjson.Get(me.Stdout, "role").Str, me.Stderr)
	assert.Contains(t, rig.Run(t, nil, "", "admin", "token", "--data", data, "--email", "bob@example.com").Stderr, "invite them first")

	form := `{"token": "` + link[2] + `", "name": "Ann", "email": "ann@example.com", "password": "` + password + `"}`
	joined, err := http.Post(link[1]+"/api/auth/join", "application/json", strings.NewReader(form))
	require.NoError(t, err)
	require.NoError(t, joined.Body.Close())
	assert.Equal(t, http.StatusOK, joined.StatusCode)

	require.NoError(t, serve.Process.Signal(os.Interrupt))
	require.NoError(t, serve.Wait(), "it stops cleanly")
	require.FileExists(t, filepath.Join(data, "atrium.db"))
	require.NoError(t, filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, secret := range []string{password, link[2], strings.TrimSpace(token.Stdout)} {
			assert.NotContains(t, string(content), secret, path)
		}
		return err
	}))
}

func TestASecondAskRaisesNoCard(t *testing.T) {
	t.Parallel()
	website := newSite(t, nil)
	org, _ := withModel(t, audits(website.URL))
	assistant := org.Admin.Through(org.Admin.Assistant)
	require.Zero(t, rig.Run(t, assistant.Env(), "", "ask", "Check the SEO of "+website.URL).Exit)

	again := assistant.Ask("Check the SEO of " + website.URL)
	settled := org.Admin.Await("goal.get", in{"id": again.ID}, func(goal gjson.Result) bool {
		return goal.Get("completedAt").Exists() || goal.Get("waitingFor").Exists()
	})
	assert.Equal(t, "completed", settled.Get("status").Str)
}
