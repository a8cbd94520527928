package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		publish := func() string {
			id := p.owner.Make("app.create", in{
				"parent": p.owner.Space, "name": marker, "description": marker, "code": `export const say = () => "` + marker + `"`,
				"tests": "export function passes() {}",
			})
			p.owner.Must("app.publish", in{"id": id})
			return id
		}
		app, spare := publish(), publish()
		say := in{"id": app, "function": "say"}
		return map[string]guard{
			"app.call":      owned(say),
			"app.create":    owned(in{"parent": p.page, "name": "Mine"}),
			"app.entries":   owned(in{"id": app}),
			"app.get":       owned(in{"id": app}),
			"app.list":      open(nil),
			"app.logs":      owned(in{"id": app}),
			"app.open":      owned(in{"id": app}),
			"app.preview":   owned(say),
			"app.publish":   owned(in{"id": app}),
			"app.review":    open(in{"app": app, "name": "Mine", "entry": "ent_1", "submitter": "", "values": in{}}),
			"app.rollback":  owned(in{"id": app, "version": 1}),
			"app.test":      owned(in{"id": app}),
			"app.unpublish": owned(in{"id": spare}),
			"app.update":    owned(in{"id": app, "description": "Changed"}),
			"app.versions":  owned(in{"id": app}),
		}
	})
}
