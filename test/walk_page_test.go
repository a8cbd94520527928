package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		page := p.owner.Page(p.owner.Space, marker, marker)
		comment := func() string {
			return p.owner.Make("comment.create", in{"resource": page, "text": marker, "quote": marker})
		}
		kept, doomed := comment(), comment()
		return map[string]guard{
			"comment.create":  owned(in{"resource": page, "text": "Mine"}),
			"comment.delete":  owned(in{"resource": page, "id": doomed}),
			"comment.list":    owned(in{"resource": page}),
			"comment.resolve": owned(in{"resource": page, "id": kept}),
			"comment.update":  owned(in{"resource": page, "id": kept, "text": "Changed"}),
			"page.append":     owned(in{"id": page, "markdown": "More"}),
			"page.edit":       owned(in{"id": page, "find": marker, "replace": "Changed"}),
			"page.history":    owned(in{"id": page}),
			"page.restore":    owned(in{"id": page, "version": 1}),
			"page.save":       owned(in{"id": page, "baseVersion": 1, "markdown": "Changed"}),
		}
	})
}
