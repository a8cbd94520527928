package leak

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// What a seed has found is kept here, since each new move changes what seeds play.

func TestACardStopsNamingADestinationThatItsAskerHasLost(t *testing.T) {
	t.Parallel()
	var diary, plan string
	model := scripted.Start(t, scripted.Chat, func(r scripted.Request) scripted.Reply {
		next := in{"capability": "page.get", "input": in{"id": diary}}
		if r.Turn() > 0 {
			next = in{"capability": "page.append", "input": in{"id": plan, "markdown": "More."}}
		}
		return scripted.Reply{Calls: []scripted.ToolCall{scripted.Call("call", next)}}
	})
	org := rig.Start(t, model.Env("scripted"))
	ann, bob := org.Admin, org.Invite("bob", "member")
	diary, plan = bob.Page(bob.Space, "Diary", "Mine."), ann.Page(ann.Space, "Layoffs", "")
	ann.Share(plan, bob.ID, "editor")
	bob.Ask("Add to the plan")
	assert.Contains(t, bob.Cards(1)[0].Raw, "Layoffs")

	ann.Must("resource.withdraw", in{"id": plan})
	assert.NotContains(t, bob.Cards(1)[0].Raw, "Layoffs")
}
