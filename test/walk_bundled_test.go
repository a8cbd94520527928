package test

func init() {
	featureGuards = append(featureGuards, func(private) map[string]guard {
		return map[string]guard{
			"model.generate":       open(in{"prompt": orders()}),
			"seo.content.generate": open(in{"topic": "Tea"}),
		}
	})
}
