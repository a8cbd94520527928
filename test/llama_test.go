package test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestLlamaIsOfferedTheCallToolUnderAnotherName(t *testing.T) {
	t.Parallel()
	model := scripted.Start(t, scripted.Chat, turns(func(r request) reply {
		// As under its grammar, a tool named "call" is never chosen.
		if r.Tools[0].Name == "call" {
			return reply{Text: "I cannot."}
		}
		save := savePage(r, "Saved", "")
		save.Name = r.Tools[0].Name
		return reply{Calls: []scripted.ToolCall{save}}
	}), scripted.AsLlama())
	ann := rig.Start(t, model.Env("scripted")).Admin

	assert.Equal(t, "Done.", ann.Ask("Save a page").Reach("completed").Get("report").Str)
	assert.Equal(t, []string{"Saved"}, ann.Titles(ann.Space))
	assert.Len(t, model.Requests(), 3, "only the first request is made twice")
	assert.Equal(t, "call_action", lastRequest(model).Messages[1].Calls[0].Name)
}
