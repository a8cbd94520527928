package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		draft := in{"scope": p.owner.Space, "name": "private", "description": marker, "instructions": marker}
		key := p.owner.Make("skill.save", draft)
		change := in{"scope": p.owner.Space, "name": "private", "instructions": marker + " More.", "reason": marker}
		proposal := p.owner.Make("skill.propose", change)
		p.owner.Must("rules.save", in{"scope": p.owner.Space, "text": marker})
		p.owner.Must("skill.save", in{"scope": "user", "name": "personal", "description": marker, "instructions": marker})
		return map[string]guard{
			"rules.get":               owned(in{"scope": p.owner.Space}),
			"rules.propose":           owned(in{"scope": p.owner.Space, "text": "Be brief.", "reason": "Shorter."}),
			"rules.save":              admins(in{"text": "Be brief."}),
			"skill.assign":            owned(in{"agent": p.owner.Assistant, "space": p.owner.Space}),
			"skill.diff":              owned(in{"id": key, "revision": 1}),
			"skill.export":            owned(in{"ids": []string{key}}),
			"skill.history":           owned(in{"id": key}),
			"skill.import":            owned(in{"scope": p.owner.Space, "upload": p.owner.SendFile("SKILL.md", skillText("imported", "Do it."))}),
			"skill.library":           open(nil),
			"skill.proposal.decide":   owned(in{"id": proposal, "approve": false}),
			"skill.proposal.disclose": owned(in{"id": proposal}),
			"skill.proposal.get":      owned(in{"id": proposal}),
			"skill.proposal.list":     open(in{"status": "all"}),
			"skill.propose":           owned(change),
			"skill.read":              owned(in{"id": key, "path": "SKILL.md"}),
			"skill.remove":            owned(in{"id": key, "baseRevision": 9}),
			"skill.rollback":          owned(in{"id": key, "revision": 1}),
			"skill.save":              owned(draft),
		}
	})
}

func skillText(name, instructions string) string {
	return "---\nname: " + name + "\ndescription: Use it to " + name + ".\n---\n\n" + instructions + "\n"
}
