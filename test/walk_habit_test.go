package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		// The walk's model drafts no scripts, so the goal to draft from is one with nothing to repeat.
		idle := completes(p.owner, orders())
		return map[string]guard{
			"habit.dismiss": owned(in{"goal": p.finished}),
			"habit.draft":   owned(in{"goal": idle, "parent": p.owner.Space}),
			"habit.get":     owned(in{"id": p.finished}),
			"habit.list":    open(nil),
			"habit.replay":  owned(in{"goal": p.finished, "code": runBody("")}),
		}
	})
}
