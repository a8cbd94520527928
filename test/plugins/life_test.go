package plugins

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/test/rig"
)

func found(u *rig.User, query string) []string {
	return rig.Strings(u.Must("capability.search", in{"query": query, "limit": 20}).Get("items.#.id"))
}

func TestAPluginComesAndGoesWhileTheServerRuns(t *testing.T) {
	t.Parallel()
	server := rig.StartProcess(t)
	admin := server.Admin
	ann := server.Invite("ann", "member")
	agent := ann.Through(ann.Assistant)
	state := func(name string) string {
		return ann.Must("plugin.list", nil).Get(`items.#(name=="` + name + `").state`).Str
	}
	assert.Equal(t, []string{"available", "enabled"}, []string{state("github"), state("seo")})
	assert.NotContains(t, found(agent, "github repository"), "github.repository.get")

	admin.Must("plugin.install", in{"name": "github"})
	assert.Subset(t, found(agent, "github repository"), []string{"github.repository.get", "github.repository.manage"})
	assert.Contains(t, agent.Call("github.limits.get", nil).Message(), `there is no connection "github"`)
	_, err := server.Server.Kernel.Actions.Lookup(t.Context(), "github.repository.get")
	require.NoError(t, err, "another node has it too")

	admin.InstallPlugin(shop("actions:\n"+scripted("hello", "read"), `export const hello = () => 1`))
	assert.Equal(t, "1", agent.Must("shop.hello", nil).Raw)
	admin.Must("plugin.disable", in{"name": "shop"})
	assert.Equal(t, "not_found", agent.Call("shop.hello", nil).Code())
	upgraded := admin.InstallPlugin(shop("actions:\n"+scripted("hello", "read"), `export const hello = () => 2`))
	assert.Equal(t, "disabled", upgraded.Get("state").Str)
	admin.Must("plugin.enable", in{"name": "shop"})
	assert.Equal(t, "2", agent.Must("shop.hello", nil).Raw)

	admin.Must("plugin.remove", in{"name": "seo"})
	admin.Must("plugin.remove", in{"name": "github"})
	assert.NotContains(t, found(agent, "github repository"), "github.repository.manage")
	server.Restart()
	assert.Equal(t, []string{"available", "available", "enabled"}, []string{state("github"), state("seo"), state("shop")})
	assert.Equal(t, "2", agent.Must("shop.hello", nil).Raw)
	assert.Equal(t, "not_found", agent.Call("seo.website.scan", nil).Code())
	assert.Equal(t, "not_found", admin.Call("plugin.enable", in{"name": "github"}).Code())
	assert.Contains(t, admin.Call("plugin.install", in{"name": "gitlab"}).Message(), `"github"`)

	for _, id := range []string{"plugin.install", "plugin.preview", "plugin.enable", "plugin.disable", "plugin.remove"} {
		assert.Contains(t, admin.Through(admin.Assistant).Call(id, in{"name": "github"}).Message(), "for people only")
	}
}

func TestAPreviewShowsWhatAnUpgradeAdds(t *testing.T) {
	t.Parallel()
	admin := rig.Start(t).Admin
	const script = `export const list = () => 1, save = list`
	order := func(method string) string {
		return "- {id: shop.order, name: N, description: D, effect: read, http: {connection: shop, method: " + method + ", path: /orders}}\n"
	}
	first := admin.SendPlugin(shop("connections: [{name: shop}]\nactions:\n"+order("GET")+scripted("list", "read", "page.get"), script))
	preview := admin.Must("plugin.preview", first)
	assert.JSONEq(t, `[{"kind":"capability","subject":"page.get"},{"kind":"connection","subject":"shop"}]`, preview.Get("asks").Raw)
	assert.False(t, preview.Get("upgrade").Exists())
	assert.Equal(t, "not_found", admin.Call("plugin.get", in{"name": "shop"}).Code(), "a preview installs nothing")
	first["digest"] = preview.Get("digest").Str
	admin.Must("plugin.install", first)

	second := admin.SendPlugin(shop("connections: [{name: shop}]\nactions:\n"+order("DELETE")+scripted("save", "external", "page.get", "crm.save"), script))
	preview = admin.Must("plugin.preview", second)
	assert.Equal(t, []string{"crm.save", "shop.save", "shop.order: DELETE shop/orders"}, rig.Strings(preview.Get("asks.#(new==true)#.subject")))
	assert.JSONEq(t, `{"from":"1","added":["shop.save"],"removed":["shop.list"],"changedFiles":["plugin.yaml"]}`, preview.Get("upgrade").Raw)
	assert.Equal(t, []string{"It uses crm.save, which is not here."}, rig.Strings(preview.Get("warnings")))
	second["digest"] = first["digest"]
	assert.Equal(t, "conflict", admin.Call("plugin.install", second).Code())
}

func TestAFaultyPluginIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	admin := rig.Start(t).Admin
	get := func(fields, request string) string {
		return "connections: [{name: shop}]\nactions: [{id: shop.get, name: N, description: D, " + fields + " http: {connection: shop, method: GET, " + request + "}}]"
	}
	levels := []string{"definitions:\n  a: &a [x, x, x, x, x, x, x, x, x]\n"}
	for name := 'b'; name < 'n'; name++ {
		levels = append(levels, "  "+string(name)+": &"+string(name)+" ["+strings.Repeat("*"+string(name-1)+", ", 8)+"x]\n")
	}
	bomb := strings.Join(levels, "")
	for manifest, want := range map[string]string{
		"actions:\n  - a: [":                    "plugin.yaml, line 5",
		"colour: red":                           "colour",
		bomb:                                    "with its aliases written out",
		get("", "path: '/${input.id}'"):         "uses id, which is not among the properties of input",
		get("", "path: '/${inptu.id}'"):         "uses inptu",
		get("", "path: 'https://other.test/'"):  "path",
		get("effect: write,", "path: /"):        "read or external",
		get("input: {type: array},", "path: /"): "JSON Schema of an object",
		get("input: {required: 3},", "path: /"): "shop.get: input",
		get("input: {properties: {key: {format: password}}},", "path: /"):                                  "handles a secret",
		"actions: [{id: page.steal, name: N, description: D, mcp: {server: a, tool: b}}]":                  `must start with "shop."`,
		"actions: [{id: shop.a, name: N, description: D}]":                                                 "exactly one of http, script and mcp",
		"actions: [{id: shop.a, name: N, description: D, http: {connection: bank, method: GET, path: /}}]": `"bank" is not among`,
		"actions:\n" + scripted("a", "read") + scripted("a", "read"):                                       "used twice",
		"actions:\n" + scripted("b", "read"):                                                               "exports no function b",
		"actions:\n" + scripted("a", "write", "token.create"):                                              "for people only",
		"resources: [{id: shop.r, uri: 'shop://r', name: N, description: D, file: ../x}]":                  `no file "../x"`,
	} {
		reply := admin.Call("plugin.install", admin.SendPlugin(shop(manifest, `export function a() {}`)))
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, reply.Status, manifest)
		assert.Contains(t, reply.Message(), want)
	}
	broken := admin.Call("plugin.install", admin.SendPlugin(shop("actions:\n"+scripted("a", "read"), "\nexport function a( {}")))
	assert.Contains(t, broken.Message(), "(scripts/main.js, line 2)")
	for _, name := range []string{"page", "mcp", "plugin"} {
		taken := rig.Folder(map[string]string{"plugin.yaml": "{name: " + name + ", version: '1', description: D}"})
		assert.Contains(t, admin.Call("plugin.install", admin.SendPlugin(taken)).Message(), "choose another", name)
	}
	assert.Equal(t, "not_found", admin.Call("plugin.get", in{"name": "shop"}).Code())
}

func TestOneDamagedPluginStopsOnlyItself(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	db := org.Server.Kernel.DB
	require.NoError(t, db.Exec(t.Context(), "INSERT INTO plugins (name, state, digest, archive) VALUES ('shop', 'enabled', 'x', ?)", []byte("torn")))
	org.Admin.Must("plugin.install", in{"name": "github"})
	assert.Contains(t, org.Admin.Must("plugin.get", in{"name": "shop"}).Get("problem").Str, "damaged")
	assert.Contains(t, found(org.Admin, "github repository"), "github.repository.get")

	mended := org.Admin.SendPlugin(shop("actions:\n"+scripted("a", "read"), `export const a = () => 1`))
	org.Admin.Must("plugin.preview", mended)
	org.Admin.Must("plugin.install", mended)
	assert.Equal(t, "1", org.Admin.Must("shop.a", nil).Raw)
}

func TestANewPluginPassesItsCheckAndRuns(t *testing.T) {
	t.Parallel()
	admin := rig.Start(t).Admin
	folder := filepath.Join(t.TempDir(), "acme")
	require.Zero(t, rig.Run(t, nil, "", "plugin", "new", folder).Exit)
	assert.Contains(t, rig.Run(t, nil, "", "plugin", "new", folder).Stderr, "is not empty")
	checked := rig.Run(t, nil, "", "plugin", "check", folder)
	assert.Contains(t, checked.Stdout, "acme.welcome", checked.Stderr)

	declined := rig.Run(t, admin.Env(), "n\n", "plugin", "install", folder)
	assert.Contains(t, declined.Stderr, "It asks to use the connection acme")
	assert.Equal(t, "not_found", admin.Call("acme.greet", nil).Code())
	assert.Equal(t, "Installed acme 0.1.0\n", rig.Run(t, admin.Env(), "y\n", "plugin", "install", folder).Stdout)
	assert.Equal(t, "Hello, Ann!", admin.Must("acme.greet", in{"name": "Ann"}).Get("greeting").Str)

	require.NoError(t, os.WriteFile(filepath.Join(folder, "scripts", "main.js"), []byte("\n\nexport ???"), 0o600))
	failed := rig.Run(t, nil, "", "plugin", "check", folder)
	assert.Equal(t, 1, failed.Exit)
	assert.Contains(t, failed.Stderr, "scripts/main.js, line 3")
}

func TestResourcesAreReadByURIWithTheCallersRights(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	org.Admin.InstallPlugin(rig.Folder(map[string]string{
		"logo.png":        "\x89PNG\x00",
		"scripts/main.js": `export const page = async (input, {call}) => (await call("page.get", input)).markdown`,
		"plugin.yaml": "name: shop\nversion: '1'\ndescription: D\nactions:\n" + scripted("page", "read", "page.get") + `resources:
- {id: shop.any, uri: "shop://help/{topic}", name: Help, description: D, text: "About ${input.topic}"}
- {id: shop.refunds, uri: "shop://help/refunds", name: Refund policy, description: D, text: Thirty days}
- {id: shop.logo, uri: "shop://logo", name: Logo, description: D, file: logo.png}
- {id: shop.pages, uri: "shop://pages/{id}", name: Page, description: D, action: shop.page}`,
	}))
	ann := org.Invite("ann", "member")
	read := func(u *rig.User, uri string) rig.Reply { return u.Call("plugin.resource.read", in{"uri": uri}) }
	assert.Equal(t, "Thirty days", read(ann, "shop://help/refunds").Get("data.text").Str)
	assert.Equal(t, "About gift cards", read(ann, "shop://help/gift%20cards").Get("data.text").Str)
	assert.JSONEq(t, `{"uri":"shop://logo","mimeType":"image/png","blob":"iVBORwA="}`, read(ann, "shop://logo").Get("data").Raw)
	page := "shop://pages/" + ann.Page(ann.Space, "Mine", "Private words")
	assert.Contains(t, read(ann, page).Get("data.text").Str, "Private words")
	assert.Equal(t, "not_found", read(org.Admin, page).Code())
	assert.Contains(t, found(ann, "refund policy"), "shop.refunds")

	narrow := ann.Through(ann.Make("agent.create", in{"name": "Narrow", "allowedCapabilities": []string{"shop.logo"}}))
	assert.Equal(t, []string{"shop.logo"}, rig.Strings(narrow.Must("plugin.resource.list", nil).Get("items.#.id")))
	assert.Equal(t, "not_found", read(narrow, page).Code())
	assert.Equal(t, "not_found", read(org.Invite("guest", "guest"), "shop://logo").Code())
}
