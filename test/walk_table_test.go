package test

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		columns := []in{{"name": "Name", "type": "text"}, {"name": "Note", "type": "text"}, {"name": "Spare", "type": "text"}}
		table := p.owner.Make("table.create", in{"parent": p.owner.Space, "name": marker, "columns": columns})
		p.owner.Must("table.upsert", in{"table": table, "rows": []in{{"Name": marker}, {"Name": marker}}})
		view := p.owner.Make("table.view.save", in{"table": table, "name": marker})
		edit := in{"row": "row_1", "values": in{"Note": "Changed"}, "versions": in{"Note": 1}}
		return map[string]guard{
			"table.aggregate":      owned(in{"table": table}),
			"table.column.add":     owned(in{"table": table, "column": in{"name": "New", "type": "text"}}),
			"table.column.convert": owned(in{"table": table, "column": "Note", "type": "select"}),
			"table.column.preview": owned(in{"table": table, "column": "Name", "type": "integer"}),
			"table.column.remove":  owned(in{"table": table, "column": "Spare"}),
			"table.column.update":  owned(in{"table": table, "column": "Note", "description": "Changed"}),
			"table.configure":      owned(in{"table": table, "description": "Changed"}),
			"table.create":         owned(in{"parent": p.owner.Space, "name": "Mine", "columns": columns}),
			"table.delete":         owned(in{"table": table, "rows": []string{"row_2"}}),
			"table.get":            owned(in{"id": table}),
			"table.history":        owned(in{"table": table, "row": "row_1"}),
			"table.query":          owned(in{"table": table}),
			"table.update":         owned(in{"table": table, "row": "row_1", "values": edit["values"], "versions": edit["versions"]}),
			"table.update_many":    owned(in{"table": table, "edits": []in{edit}}),
			"table.upsert":         owned(in{"table": table, "rows": []in{{"Name": "Mine"}}}),
			"table.view.delete":    owned(in{"table": table, "id": view}),
			"table.view.list":      owned(in{"table": table}),
			"table.view.save":      owned(in{"table": table, "name": "Mine"}),
		}
	})
}
