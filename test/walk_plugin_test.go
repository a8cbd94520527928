package test

import "atrium/test/rig"

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		for _, name := range []string{"kept", "doomed"} {
			p.owner.Org().Admin.InstallPlugin(rig.Folder(map[string]string{"plugin.yaml": `{name: ` + name + `, version: "1", description: A plugin,
  resources: [{id: ` + name + `.note, uri: "` + name + `://note", name: Note, description: A note, text: Hello}]}`}))
		}
		return map[string]guard{
			"plugin.disable":       admins(in{"name": "kept"}),
			"plugin.enable":        admins(in{"name": "kept"}),
			"plugin.get":           open(in{"name": "kept"}),
			"plugin.install":       admins(in{"name": "seo"}),
			"plugin.list":          open(nil),
			"plugin.preview":       admins(in{"name": "seo"}),
			"plugin.remove":        admins(in{"name": "doomed"}),
			"plugin.resource.list": open(nil),
			"plugin.resource.read": open(in{"uri": "kept://note"}),
		}
	})
}
