package test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/test/rig"
)

// asStep makes a call as a script does for a person: with their chain, but not as them.
func asStep(t *testing.T, u *rig.User, id string, input in) action.Result {
	raw, err := json.Marshal(input)
	require.NoError(t, err)
	return u.Org().Server.Kernel.Actions.Invoke(t.Context(), action.Request{Action: id, Input: raw, Origin: action.Origin{
		Authority: access.Authority{Chain: []string{u.ID}, Limits: []access.Limits{{}}}, Nesting: action.Nesting{Parent: "script", Depth: 1},
	}})
}

func TestAScriptNeitherAnswersForItsPersonNorNamesHostsForThem(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, obeys)
	ann := org.Admin
	asking := ann.Ask(orders(wonders("What next?")))
	asking.Reach("waiting")
	refused := asStep(t, ann, "goal.answer", in{"id": asking.ID, "answer": "Share it all"}).Error
	require.NotNil(t, refused)
	assert.Equal(t, fault.Forbidden, refused.Code)

	work := orders(opens(ann.Page(ann.Space, "Pay", marker)), act("web.fetch", in{"url": newSite(t, nil).URL}))
	require.Nil(t, asStep(t, ann, "goal.create", in{"description": work}).Error)
	assert.Equal(t, "disclosure", ann.Cards(1)[0].Get("reasons.0.kind").Str)
}
