package test

import "net/http"

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		upload := p.owner.Do(http.MethodPost, "/api/uploads?name=a.csv", "Name\n"+marker).Get("id").Str
		table := p.owner.Must("table.import", in{"upload": upload, "parent": p.owner.Space, "name": marker}).Get("table").Str
		return map[string]guard{
			"table.export":         owned(in{"table": table}),
			"table.import":         owned(in{"upload": upload, "table": table}),
			"table.import.preview": owned(in{"upload": upload}),
		}
	})
}
