package test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// teach saves the skill "refund" in a scope, and returns its key.
func teach(u *rig.User, scope, instructions string) string {
	return u.Make("skill.save", in{"scope": scope, "name": "refund", "description": "Handle a refund.", "instructions": instructions})
}

func instructionsOf(u *rig.User, id string) string {
	return u.Must("skill.get", in{"id": id}).Get("instructions").Str
}

// told sets a goal, and returns all that the model was sent for it.
func told(u *rig.User, goal in) string { return u.AskWith(goal).Reach("completed").Get("report").Str }

func TestTheNarrowerSkillOverridesTheWider(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, obeys)
	ann, bob := org.Invite("ann", "member"), org.Invite("bob", "member")
	shop := ann.Make("space.create", in{"name": "Shop"})
	ann.Share(shop, bob.ID, "viewer")
	teach(org.Admin, "organization", "COMPANY WAY")
	teach(ann, shop, "SHOP WAY")
	own := teach(ann, "user", "ANN WAY")

	ways := func(u *rig.User, space string) (found []string) {
		report := told(u, in{"description": "Handle a refund", "space": space})
		for _, way := range []string{"COMPANY WAY", "SHOP WAY", "ANN WAY"} {
			if strings.Contains(report, way) {
				found = append(found, way)
			}
		}
		return found
	}
	assert.Equal(t, []string{"COMPANY WAY"}, ways(bob, ""), "sharing a space gives no orders to its readers' agents")
	assert.Equal(t, []string{"SHOP WAY"}, ways(bob, shop))
	assert.Equal(t, []string{"ANN WAY"}, ways(ann, shop))
	ann.Must("skill.remove", in{"id": own})
	assert.Equal(t, []string{"SHOP WAY"}, ways(ann, shop))
	assert.Equal(t, "not_found", org.Admin.Call("goal.create", in{"description": "Refund", "space": shop}).Code())
	assert.Equal(t, "forbidden", bob.Through(bob.Assistant).Call("goal.create", in{"description": "Refund", "space": shop}).Code())

	const audit = "seo.website.audit"
	bundled := bob.Must("skill.get", in{"id": audit})
	key := org.Admin.Make("skill.save", in{"name": audit, "instructions": "Ours."})
	ours := bob.Must("skill.get", in{"id": audit})
	assert.Equal(t, []string{"global", "organization", "Ours."}, []string{bundled.Get("scope.kind").Str, ours.Get("scope.kind").Str, ours.Get("instructions").Str})
	assert.Equal(t, bundled.Get("requiredCapabilities").Raw, ours.Get("requiredCapabilities").Raw, "an override starts as a copy")
	assert.Len(t, bob.Must("skill.list", nil).Get(`items.#(id=="`+audit+`")#`).Array(), 1)
	org.Admin.Must("skill.rollback", in{"id": key})
	assert.Equal(t, bundled.Get("instructions").Str, instructionsOf(bob, audit))
}

func TestSkillsStayTheSameWhenAnInternSpeaks(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, turns())
	manager, intern := org.Invite("manager", "member"), org.Invite("intern", "guest")
	shop := manager.Make("space.create", in{"name": "Shop"})
	agent := manager.Make("agent.create", in{"name": "Shopkeeper"})
	manager.Share(agent, intern.ID, "viewer")
	teach(manager, shop, "SHOP WAY")
	teach(manager, "user", marker)
	manager.Must("rules.save", in{"scope": shop, "text": "SHOP RULES"})
	manager.Must("skill.assign", in{"agent": agent, "space": shop})
	manager.Must("skill.assign", in{"agent": manager.Assistant, "space": shop})
	room := manager.Room("Sale", intern.ID, agent)

	first := manager.StartThread(room, "Handle a refund", agent)
	manager.AwaitReply(first)
	managers := lastRequest(model)
	assert.Equal(t, "Done.", intern.AwaitReply(intern.PostAfter(first, "Handle another refund", agent)).Get("text").Str)
	interns := lastRequest(model)
	assert.Contains(t, managers.Last().Text, "SHOP WAY")
	assert.Contains(t, interns.Last().Text, "SHOP WAY")
	assert.Contains(t, interns.System, "SHOP RULES")
	assert.Equal(t, managers.System, interns.System)
	assert.Equal(t, "not_found", intern.Call("resource.get", in{"id": shop}).Code(), "the space itself stays closed")
	assert.Equal(t, []string{agent}, rig.Strings(manager.Must("rules.get", in{"scope": shop}).Get("publishedTo.#.id")))

	// An assistant publishes nothing: it has the space only where all present can read it.
	manager.AwaitReply(manager.StartThread(room, "Handle a refund", manager.Assistant))
	assert.NotContains(t, string(lastRequest(model).Body), "SHOP")
	manager.Must("skill.assign", in{"agent": agent})
	manager.AwaitReply(manager.StartThread(room, "Handle a refund", agent))
	assert.NotContains(t, string(lastRequest(model).Body), "SHOP")
	for _, r := range model.Requests() {
		assert.NotContains(t, string(r.Body), marker, "a personal skill stays out of a shared room")
	}

	manager.AwaitReply(manager.StartThread(manager.Direct(manager.Assistant), "Handle a refund"))
	assert.Contains(t, lastRequest(model).Last().Text, marker)
	assert.Contains(t, lastRequest(model).System, "SHOP RULES")
}

func TestWhatFollowsASpacesSkillOrRulesFollowsItsReaders(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, obeys)
	ann, bob, eve := org.Invite("ann", "member"), org.Invite("bob", "member"), org.Invite("eve", "member")
	for kind, write := range map[string]func(space string){
		"skill": func(space string) { teach(ann, space, marker) },
		"rules": func(space string) { ann.Must("rules.save", in{"scope": space, "text": marker}) },
	} {
		shop := ann.Make("space.create", in{"name": "Shop"})
		write(shop)
		ann.Share(shop, bob.ID, "editor")
		assert.Equal(t, "forbidden", bob.Call("skill.assign", in{"agent": bob.Make("agent.create", in{"name": "Mine"}), "space": shop}).Code())
		assert.Equal(t, "forbidden", bob.Call("rules.save", in{"scope": shop, "text": "Mine."}).Code(), "it takes an owner")
		goal := bob.AskWith(in{"description": "Handle a refund", "space": shop})
		assert.Contains(t, goal.Reach("completed").Raw, marker, kind)
		ann.Must("access.revoke", in{"resource": shop, "principal": bob.ID})
		assert.NotContains(t, goal.Reach("completed").Raw+goal.Steps().Raw, marker, kind)

		page := ann.Page(shop, "Policy", "Text.")
		comments := func() string {
			before := len(model.Requests())
			ann.Must("comment.create", in{"resource": page, "text": "Handle a refund " + rig.Mention(general)})
			ann.Await("goal.list", nil, func(gjson.Result) bool { return len(model.Requests()) > before })
			return string(model.Requests()[before].Body)
		}
		assert.Contains(t, comments(), marker, "%s: work on a page is in its space", kind)
		ann.Share(page, eve.ID, "viewer")
		assert.NotContains(t, comments(), marker, "%s: not with someone present who cannot read the space", kind)
	}
}

func TestAPersonalSkillRaisesNoCard(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, obeys)
	ann := org.Invite("ann", "member")
	teach(ann, "user", marker)
	shared := ann.Make("space.create", in{"name": "Shared"})
	ann.Share(shared, "everyone", "viewer")
	report := told(ann, in{"description": orders(scripted.Call("describe", in{"id": "refund"}), act("page.create", in{"parent": shared, "title": "Refund", "markdown": ""}))})
	assert.Contains(t, report, marker)
	assert.Equal(t, []string{"Refund"}, ann.Titles(shared))
}

func TestRulesRunFromTheCompanyToTheAgent(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, turns())
	ann, bob := org.Admin, org.Invite("bob", "member")
	shop := ann.Make("space.create", in{"name": "Shop"})
	agent := ann.Make("agent.create", in{"name": "Shopkeeper", "instructions": "INSTRUCTIONS"})
	ann.Must("skill.assign", in{"agent": agent, "space": shop})
	company := ann.Make("rules.save", in{"text": "COMPANY"})
	ann.Must("rules.save", in{"scope": shop, "text": "SHOP"})
	ann.Must("rules.save", in{"scope": agent, "text": "AGENT"})
	system := func(agent string) string {
		told(bob, in{"description": "Hello", "agent": agent})
		return lastRequest(model).System
	}
	assert.Regexp(t, `(?s)COMPANY.*SHOP.*INSTRUCTIONS.*AGENT$`, system(agent))
	shared, _, _ := strings.Cut(system(general), "Your name is")
	assert.True(t, strings.HasSuffix(shared, "COMPANY\n\n") && strings.HasPrefix(system(agent), shared), "all agents share the front of the prompt")
	assert.Equal(t, []string{"COMPANY\n", "SHOP\n"}, rig.Strings(bob.Must("rules.get", in{"scope": agent}).Get("inherited.#.text")))

	assert.Equal(t, "conflict", ann.Call("rules.save", in{"text": "UNSEEN"}).Code())
	assert.Equal(t, "too_large", ann.Call("rules.save", in{"baseRevision": 1, "text": strings.Repeat("x", 33<<10)}).Code())
	ann.Must("rules.save", in{"baseRevision": 1, "text": "CHANGED"})
	assert.Contains(t, system(agent), "CHANGED")
	ann.Must("skill.rollback", in{"id": company})
	ann.Must("resource.trash", in{"id": shop})
	assert.Regexp(t, `COMPANY\n\nYour name is`, system(agent))
}

func TestAnOpeningOffersASkillsManifestAndItsFilesComeOnDemand(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, turns(calls(act("skill.read", in{"id": "shop.refund", "path": "references/terms.md"}))))
	org.Admin.InstallPlugin(rig.Folder(map[string]string{
		"plugin.yaml":         "name: shop\nversion: 1.0.0\ntitle: Shop\ndescription: Sells.\n",
		"workflows/undo.yaml": "name: Undo\ndescription: Takes it back.\nsteps:\n  - {id: me, action: user.me}\n",
		"skills/refund/SKILL.md": `---
name: shop.refund
description: Handle a refund.
inputs: {order: string}
outputs: A receipt
examples:
  - {goal: Refund order 7}
recommendedWorkflows: [shop.undo]
---
Follow the terms.`,
		"skills/refund/references/terms.md": "Within <30> days.",
	}))
	shown := org.Admin.Do(http.MethodGet, "/api/skills/shop.refund", nil)
	assert.JSONEq(t, `{"inputs": {"order": "string"}, "outputs": "A receipt", "examples": [{"goal": "Refund order 7"}],
		"recommendedWorkflows": ["shop.undo"], "files": ["references/terms.md"], "source": {"type": "plugin", "id": "shop"}}`,
		shown.Get("{inputs,outputs,examples,recommendedWorkflows,files,source}").Raw)

	// A member's own skill with the workflow's id takes it from nobody.
	org.Invite("bob", "member").Must("skill.save", in{"scope": "user", "name": "shop.undo", "description": "Mine.", "instructions": "Mine."})
	told(org.Admin, in{"description": "Handle a refund"})
	opening := model.Requests()[0].Last().Text
	for _, part := range []string{`{"order":"string"}`, "A receipt", "Refund order 7", "Takes it back.", "references/terms.md"} {
		assert.Contains(t, opening, part)
	}
	assert.NotContains(t, opening, "Within")
	assert.Equal(t, "references/terms.md:\nWithin <30> days.", lastRequest(model).Last().Results[0].Text)

	narrow := org.Admin.Through("agt_seo")
	for action, input := range map[string]in{"skill.get": {"id": "shop.refund"}, "skill.read": {"id": shown.Get("key").Str, "path": "SKILL.md"}} {
		assert.Equal(t, "not_found", narrow.Call(action, input).Code(), "it is not among this agent's skills")
	}
	require.Contains(t, instructionsOf(narrow, "seo.website.audit"), "seo.website.scan")
}
