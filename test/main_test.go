// Package test drives Atrium from outside, as its users do.
package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestMain(m *testing.M) { rig.Main(m) }

type (
	in      = rig.In
	request = scripted.Request
	reply   = scripted.Reply
)

// withModel starts an organisation whose model follows a script.
func withModel(t *testing.T, script scripted.Script) (*rig.Org, *scripted.Server) {
	t.Helper()
	model := scripted.Start(t, scripted.Chat, script)
	return rig.Start(t, model.Env("scripted")), model
}

// turns plays one script for each turn of the conversation, and then reports.
func turns(scripts ...scripted.Script) scripted.Script {
	return func(r request) reply {
		if r.Turn() < len(scripts) {
			return scripts[r.Turn()](r)
		}
		return reply{Text: "Done."}
	}
}

func calls(all ...scripted.ToolCall) scripted.Script {
	return func(request) reply { return reply{Calls: all} }
}

func act(capability string, input any) scripted.ToolCall {
	return scripted.Call("call", in{"capability": capability, "input": input})
}

var personalSpace = regexp.MustCompile(`personal space has the id (\w+)`)

// savePage reads the asker's space from the prompt, as a model must.
func savePage(r request, title, markdown string) scripted.ToolCall {
	return act("page.create", in{"parent": personalSpace.FindStringSubmatch(r.Messages[0].Text)[1], "title": title, "markdown": markdown})
}

func savesPage(title string) scripted.Script {
	return func(r request) reply { return reply{Calls: []scripted.ToolCall{savePage(r, title, "Text.")}} }
}

var wrapped = regexp.MustCompile(`(?s)<data>\n(.*?)\n</data>`)

// lastData is the JSON of the newest result that the model was given.
func lastData(r request) gjson.Result {
	return gjson.Parse(wrapped.FindStringSubmatch(r.Last().Results[0].Text)[1])
}

func lastRequest(model *scripted.Server) request {
	all := model.Requests()
	return all[len(all)-1]
}

// site is a small website with known faults, which counts its requests.
type site struct {
	URL string
	// before, if set, runs ahead of each answer.
	before func(*http.Request)

	mu   sync.Mutex
	hits map[string]int
}

func newSite(t *testing.T, before func(*http.Request)) *site {
	s := &site{hits: map[string]int{}, before: before}
	pages := map[string]string{
		"/":      `<title>Home</title><h1>Home</h1><a href="/about">About</a> <a href="/gone">Gone</a>`,
		"/about": `<h1>About</h1><a href="/team">Team</a>`,
		"/team":  `<title>Team</title><h1>Team</h1>`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.mu.Unlock()
		if s.before != nil {
			s.before(r)
		}
		if page, found := pages[r.URL.Path]; found {
			fmt.Fprint(w, "<!doctype html>", page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *site) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

// audits follows the SEO skill: scan, save a report made from the scan, and link to it.
func audits(url string) scripted.Script {
	return turns(
		calls(act("seo.website.scan", in{"url": url})),
		func(r request) reply {
			report := fmt.Sprintf("%d pages: %s", lastData(r).Get("pages").Int(), lastData(r).Get("summary.#.rule").Raw)
			return reply{Text: "Saving the report.", Thinking: "The scan is in.", Calls: []scripted.ToolCall{savePage(r, "SEO 报告", report)}}
		},
		func(r request) reply { return reply{Text: "报告：" + lastData(r).Get("url").Str} },
	)
}
