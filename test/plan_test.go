package test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
	"atrium/test/scripted"
)

func plans(steps ...in) scripted.Script { return calls(scripted.Call("plan", in{"steps": steps})) }

func TestPlanRunsItsStepsInDependencyOrder(t *testing.T) {
	t.Parallel()
	website := newSite(t, nil)
	page := func(id, title string, after ...string) in {
		return in{
			"id": id, "capabilityId": "page.create", "dependsOn": after,
			"input": in{"parent": "${steps.me.space}", "title": title, "markdown": "Costs ${HOME} nothing."},
		}
	}
	org, model := withModel(t, turns(plans(
		in{"id": "me", "type": "action", "capabilityId": "user.me"},
		in{"id": "scan", "type": "task", "capabilityId": "seo.website.scan", "input": in{"url": website.URL}},
		in{"id": "broken", "type": "condition", "condition": "steps.scan.errors > 0"},
		in{"id": "clean", "type": "condition", "condition": "steps.scan.errors == 0"},
		in{"id": "ok", "type": "approval", "input": in{"message": "Report ${steps.scan.errors} broken?"}, "dependsOn": []string{"broken"}},
		page("bad", "${steps.scan.pages} pages", "ok"),
		page("good", "All is well", "clean"),
		in{"id": "flow", "type": "workflow", "capabilityId": "no.such"},
		page("after", "After a failure", "flow"),
	)))
	ann := org.Admin
	goal := ann.Ask("Plan it")
	card := ann.Cards(1)[0]
	assert.Equal(t, "Report 1 broken?", card.Get("input.message").Str)
	assert.Empty(t, ann.Titles(ann.Space))
	ann.Decide(card, true)
	goal.Reach("completed")

	assert.Equal(t, []string{"3 pages"}, ann.Titles(ann.Space))
	steps := goal.Steps()
	assert.Equal(t, "Costs ${HOME} nothing.", steps.Get(`#(key=="bad").input.markdown`).Str)
	assert.Equal(t, []string{"good", "after"}, rig.Strings(steps.Get(`#(status=="skipped")#.key`)))
	assert.Len(t, lastRequest(model).Last().Results, 1)
	assert.Contains(t, lastRequest(model).Last().Results[0].Text, `Step "good": Skipped`)
}

func TestIndependentStepsRunTogether(t *testing.T) {
	t.Parallel()
	// Neither page is served until both have been asked for.
	var both sync.WaitGroup
	both.Add(2)
	website := newSite(t, func(*http.Request) {
		both.Done()
		both.Wait()
	})
	org, _ := withModel(t, turns(plans(
		in{"id": "a", "capabilityId": "web.fetch", "input": in{"url": website.URL + "/about"}},
		in{"id": "b", "capabilityId": "web.fetch", "input": in{"url": website.URL + "/team"}},
	)))
	goal := org.Admin.Ask("Read both")
	goal.Reach("completed")
	assert.Equal(t, "completed", goal.Steps().Get(`#(type=="plan").status`).Str)
}

func TestABadPlanRunsNothingAndIsMadeAgain(t *testing.T) {
	t.Parallel()
	space := in{"id": "s", "capabilityId": "space.create", "input": in{"name": "Once"}}
	org, model := withModel(t, turns(
		plans(space, in{"id": "a", "capabilityId": "user.me", "dependsOn": []string{"b"}}, in{"id": "b", "capabilityId": "user.me", "dependsOn": []string{"a"}}),
		plans(space),
	))
	org.Admin.Ask("Plan it").Reach("completed")
	assert.Contains(t, model.Requests()[1].Last().Results[0].Text, "wait for each other")
	assert.ElementsMatch(t, []string{"Personal", "Company", "Once"}, org.Admin.Titles(""))
}
