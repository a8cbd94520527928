package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		return map[string]guard{
			"goal.redo":  owned(in{"destination": p.page}),
			"turn.list":  owned(in{"place": p.page}),
			"turn.retry": owned(in{"id": p.finished, "how": "anyway"}),
		}
	})
}
