package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		file := p.owner.File(p.owner.Space, marker+".txt", marker)
		return map[string]guard{
			"download.get":  owned(in{"id": p.owner.SendFile(marker, marker)}),
			"file.create":   owned(in{"parent": p.owner.Space, "name": "mine.txt", "text": "Mine"}),
			"file.get":      owned(in{"id": file}),
			"file.read":     owned(in{"id": file}),
			"file.replace":  owned(in{"id": file, "baseVersion": 1, "text": "Mine"}),
			"file.restore":  owned(in{"id": file, "version": 1}),
			"file.versions": owned(in{"id": file}),
			"upload.start":  open(in{"name": "mine.txt"}),
		}
	})
}
