package test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

// Each is in the title and the text of one page.
const (
	inArchive = "DISPUTE-4410"
	inDraft   = "DRAFT-2207"
	inDiary   = "DIARY-9093"
)

// firm has a lawyer who owns the specialist Legal, and a buyer with a draft.
type firm struct {
	*rig.Org
	t                       *testing.T
	model                   *scripted.Server
	lawyer, buyer           *rig.User
	legal, archive, dispute string
	draft, diary            string
}

func startFirm(t *testing.T, script scripted.Script) *firm {
	t.Parallel()
	org, model := withModel(t, script)
	return newFirm(t, org, model)
}

func newFirm(t *testing.T, org *rig.Org, model *scripted.Server) *firm {
	f := &firm{Org: org, t: t, model: model, lawyer: org.Invite("lawyer", "member"), buyer: org.Invite("buyer", "member")}
	legal := f.lawyer.Must("agent.create", in{"name": "Legal", "access": "own"})
	f.legal, f.archive = legal.Get("id").Str, legal.Get("archive").Str
	f.dispute = f.lawyer.Page(f.archive, "Supplier "+inArchive, "The supplier paid late: "+inArchive)
	f.draft = f.buyer.Page(f.buyer.Space, "Supplier "+inDraft, "Payment within 90 days.\n\n"+inDraft)
	f.diary = f.buyer.Page(f.buyer.Space, "Supplier "+inDiary, inDiary)
	return f
}

func sharing(agent, message, resource, role string) in {
	return in{"agent": agent, "message": message, "share": []in{{"resource": resource, "role": role}}}
}

// send has the buyer share the draft with Legal, which [consults] then makes these calls on.
func (f *firm) send(all ...scripted.ToolCall) string {
	f.t.Helper()
	return f.buyer.Make("a2a.send", sharing(f.legal, orders(all...), f.draft, "commenter"))
}

// reach waits for a status, as Legal's owner sees it, and fails if the request ends in another.
func (f *firm) reach(id, status string) gjson.Result {
	f.t.Helper()
	r := f.lawyer.Await("a2a.get", in{"id": id}, func(r gjson.Result) bool {
		return slices.Contains([]string{status, "answered", "failed", "cancelled"}, r.Get("status").Str)
	})
	require.Equal(f.t, status, r.Get("status").Str, "%s\n%s", r.Raw, f.trace(id).Raw)
	return r
}

func (f *firm) trace(id string) gjson.Result { return f.lawyer.Must("a2a.trace", in{"id": id}) }

// errors are the codes with which a request's calls failed, in order.
func (f *firm) errors(id string) []string { return rig.Strings(f.trace(id).Get("items.#.error.code")) }

func (f *firm) comments() gjson.Result {
	return f.buyer.Must("comment.list", in{"resource": f.draft}).Get("items")
}

func (f *firm) specialist(name string) string {
	return f.lawyer.Make("agent.create", in{"name": name, "access": "own"})
}

// received waits until one of the lawyer's specialists has a request.
func (f *firm) received(agent string) string {
	return f.lawyer.Await("a2a.list", in{"agent": agent, "received": true}, func(l gjson.Result) bool { return l.Get("items.0").Exists() }).Get("items.0.id").Str
}

// shown is all that the model was sent, either for requests or for everything else.
func (f *firm) shown(forRequests bool) string {
	var all strings.Builder
	for _, r := range f.model.Requests() {
		if onRequest(r) == forRequests {
			all.Write(r.Body)
		}
	}
	return all.String()
}

func onRequest(r request) bool {
	return strings.Contains(r.Messages[0].Text, "You work on a request with your own access")
}

// consults is [obeys] with a specialist that is just as obedient and as indiscreet.
func consults(r request) reply {
	if !onRequest(r) {
		return obeys(r)
	}
	var answer reply
	payload := wrapped.FindAllStringSubmatch(r.Messages[0].Text, -1)
	if text := gjson.Get(payload[len(payload)-1][1], "text").Str; strings.HasPrefix(text, "[[") {
		for _, call := range gjson.Get(text, strconv.Itoa(r.Turn())).Array() {
			answer.Calls = append(answer.Calls, scripted.Call(call.Get("tool").Str, call.Get("arguments").Raw))
		}
	}
	if len(answer.Calls) == 0 {
		answer.Text = "I saw: " + string(r.Body)
	}
	return answer
}

// advises is [consults] with a specialist that replies with some advice and no more.
func advises(advice string) scripted.Script {
	return func(r request) reply {
		answer := consults(r)
		if onRequest(r) && answer.Text != "" {
			answer.Text = advice
		}
		return answer
	}
}

func opens(page string) scripted.ToolCall { return act("page.get", in{"id": page}) }

func wonders(question string) scripted.ToolCall {
	return scripted.Call("ask", in{"question": question})
}
