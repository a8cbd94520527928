package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
)

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		blank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>") })).URL
		const ours = "https://shop.example.com"
		p.owner.Must("connection.create", in{"name": "directory", "baseUrl": blank})
		host := p.owner.AddHost("prod")
		// No engine is ever reached: this client fails every build, which is a conflict.
		host.Write("bin/docker", "#!/bin/sh\nexit 1\n")
		host.AddApp("shop").Commit("state", "ok")
		return map[string]guard{
			"application.deploy":  owned(in{"connection": "prod", "application": "shop"}),
			"docker.build":        owned(in{"connection": "prod", "application": "shop", "tag": "shop"}),
			"server.health_check": owned(in{"connection": "prod"}),
			"ssh.execute":         owned(in{"connection": "prod", "command": "echo " + marker}),

			"model.generate":        open(in{"prompt": orders()}),
			"seo.backlink.analyze":  open(in{"url": ours, "sources": []string{blank}}),
			"seo.backlink.prospect": owned(in{"url": ours, "candidates": []string{blank}, "parent": p.owner.Space}),
			"seo.backlink.submit":   owned(in{"connection": "directory", "url": ours, "anchor": "Shop"}),
			"seo.backlink.verify":   open(in{"source": blank, "target": ours}),
			"seo.content.generate":  open(in{"topic": "Tea"}),
			"seo.content.publish":   owned(in{"parent": p.owner.Space, "title": "Tea", "markdown": "Text."}),
			"seo.keyword.research":  open(in{"url": blank}),
			"seo.report.generate":   owned(in{"parent": p.owner.Space, "title": "Report", "articles": []string{ours}}),
		}
	})
}
