package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		room := p.owner.Room(marker, "agt_seo")
		kept, doomed := p.owner.Post(room, marker).ID, p.owner.Post(room, marker).ID
		return map[string]guard{
			"inbox.count":  open(nil),
			"inbox.list":   open(nil),
			"inbox.read":   open(nil),
			"room.create":  open(in{"name": "Mine"}),
			"room.delete":  owned(in{"room": room, "id": doomed}),
			"room.edit":    owned(in{"room": room, "id": kept, "text": "Changed"}),
			"room.get":     owned(in{"id": room}),
			"room.history": owned(in{"room": room}),
			"room.invite":  owned(in{"room": room, "members": []string{"agt_general"}}),
			"room.list":    open(nil),
			"room.members": owned(in{"id": room}),
			"room.message": owned(in{"room": room, "id": kept}),
			"room.open":    owned(in{"with": []string{p.owner.Assistant}}),
			"room.post":    owned(in{"room": room, "text": "Mine"}),
			"room.read":    owned(in{"room": room}),
			"room.remove":  owned(in{"room": room, "member": "agt_seo"}),
			"room.update":  owned(in{"id": room, "topic": "Changed"}),
		}
	})
}
