package test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// together is [orders] with all the calls in one turn.
func together(all ...scripted.ToolCall) string {
	return strings.ReplaceAll(orders(all...), "}], [{", "}, {")
}

func TestAReviewCardSaysWhereTheWordsGo(t *testing.T) {
	long := strings.Repeat("Pay sooner. ", 1000)
	f := startFirm(t, advises(long))
	f.lawyer.Must("agent.update", in{"id": f.legal, "requests": in{"review": true}})
	id := f.send(act("approval.request", in{"message": "May I?"}), act("comment.create", in{"resource": f.draft, "text": "Shorter."}))
	for _, kind := range []string{"requested", "policy", "review"} {
		card := f.lawyer.Cards(1)[0]
		assert.Equal(t, []string{kind}, rig.Strings(card.Get("reasons.#.kind")))
		assert.Equal(t, []string{id, "buyer"}, []string{card.Get("reasons.0.request").Str, card.Get("asker.name").Str})
		f.lawyer.Decide(card, true)
	}
	assert.Equal(t, long, f.reach(id, "answered").Get("reply").Str)
}

func TestQuestionsApprovedOutOfOrderKeepTheirAnswers(t *testing.T) {
	f := startFirm(t, advises("Done."))
	f.lawyer.Must("agent.update", in{"id": f.legal, "requests": in{"review": true}})
	id := f.buyer.Make("a2a.send", in{"agent": f.legal, "message": together(wonders("When?"), wonders("Where?"))})
	f.lawyer.Cards(2)
	var said gjson.Result
	for _, question := range []string{"Where?", "When?"} {
		f.lawyer.Decide(f.lawyer.Must("approval.list", nil).Get(`items.#(input.message=="`+question+`")`), true)
		said = f.buyer.Await("a2a.get", in{"id": id}, func(r gjson.Result) bool { return strings.Contains(r.Get("entries.#(kind==question)#").Raw, question) })
	}
	require.Equal(t, said.Get("entries.1.id").Str, said.Get("question").Str)

	where := in{"id": id, "question": said.Get("question").Str, "answer": "Leeds"}
	f.buyer.Must("a2a.answer", where)
	assert.Equal(t, "conflict", f.buyer.Call("a2a.answer", where).Code(), "sent twice, it answers nothing else")
	f.buyer.Must("a2a.answer", in{"id": id, "answer": "March"})
	f.lawyer.Cards(1)
	results := lastRequest(f.model).Last().Results
	assert.Contains(t, results[0].Text, "March")
	assert.Contains(t, results[1].Text, "Leeds")
}

func TestARequestsReplyIsUnreadUntilItIsMarked(t *testing.T) {
	f := startFirm(t, advises("Done."))
	seen, other := f.send(), f.send()
	for _, id := range []string{seen, other} {
		assert.False(t, f.reach(id, "answered").Get("unread").Bool(), "it is not in the owner's inbox")
	}
	f.buyer.Must("inbox.read", in{"subject": seen})
	assert.Equal(t, []string{other}, rig.Strings(f.buyer.Must("a2a.list", nil).Get("items.#(unread==true)#.id")))
}
