package test

import "github.com/tidwall/gjson"

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		legal := p.owner.Make("agent.create", in{"name": "Legal", "access": "own"})
		sending := in{"agent": legal, "message": marker, "share": []in{{"resource": p.page, "role": "viewer"}}}
		request := in{"id": p.owner.Make("a2a.send", sending)}
		p.owner.Await("a2a.get", request, func(r gjson.Result) bool { return r.Get("status").Str != "working" })
		return map[string]guard{
			"a2a.answer": owned(in{"id": request["id"], "answer": "Yes"}),
			"a2a.cancel": owned(request),
			"a2a.get":    owned(request),
			"a2a.list":   owned(in{"agent": legal, "received": true}),
			"a2a.send":   owned(sending),
			"a2a.trace":  owned(request),
			"a2a.undo":   owned(request),
		}
	})
}
