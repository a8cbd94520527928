package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		definition := "description: " + marker + "\nsteps: [{id: a, value: " + marker + "}]"
		flow := p.owner.Make("workflow.create", in{"parent": p.owner.Space, "name": marker, "definition": definition})
		run := p.owner.Make("workflow.run", in{"id": flow})
		reads := in{"capability": "page.get", "inputs": []in{{"id": p.page}}}
		batch := p.owner.Make("batch.run", reads)
		return map[string]guard{
			"batch.get":         owned(in{"id": batch}),
			"batch.list":        open(nil),
			"batch.retry":       owned(in{"id": batch}),
			"batch.run":         owned(reads),
			"workflow.approval": open(in{"workflow": "Mine", "message": "May I?"}),
			"workflow.check":    open(in{"definition": "steps: [{id: a, action: " + flow + "}]"}),
			"workflow.create":   owned(in{"parent": p.page, "name": "Mine", "definition": "steps: [{id: a, value: 1}]"}),
			"workflow.get":      owned(in{"id": flow}),
			"workflow.history":  owned(in{"id": flow}),
			"workflow.list":     open(nil),
			"workflow.run":      owned(in{"id": flow}),
			"workflow.run.get":  owned(in{"id": run}),
			"workflow.run.list": owned(in{"id": flow}),
			"workflow.update":   owned(in{"id": flow, "baseVersion": 1, "definition": "steps: [{id: a, value: 2}]"}),
		}
	})
}
