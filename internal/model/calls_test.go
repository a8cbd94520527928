package model_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/kernel/fault"
	"atrium/internal/model"
	"atrium/test/scripted"
)

func TestAConversationStreamsAndCallsTools(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor,
			scripted.Reply{Text: "Let me look that order up.", Calls: []scripted.ToolCall{scripted.Call("lookup", object{"id": 7})}},
			scripted.Reply{Text: "It has shipped."})
		job := asking("Where is order 7?", lookup)
		job.Messages[0].Images = []model.Image{{MediaType: "image/png", Data: []byte("\x89PNG\xff")}}
		var shown []string
		job.OnText = func(soFar string) { shown = append(shown, soFar) }

		first := w.generate(job)
		assert.Equal(t, []string{"Let me l", "Let me look that", "Let me look that order u", "Let me look that order up."}, shown)
		assert.Equal(t, srv.Provider()+"/m", first.Message.Model)
		assert.Empty(t, first.Notes)
		require.Len(t, first.Message.Calls, 1)

		job = w.answered(job, first)
		job.Messages[2].Results[0].IsError = true
		assert.Equal(t, "It has shipped.", w.generate(job).Message.Text)
		got := srv.Requests()[1]
		assert.Equal(t, "Be brief.", got.System)
		assert.JSONEq(t, string(lookup.Schema), string(got.Tools[0].Schema))
		assert.Equal(t, []scripted.Image{{MediaType: "image/png", Data: []byte("\x89PNG\xff")}}, got.Messages[0].Images)
		assert.Equal(t, "Let me look that order up.", got.Messages[1].Text)
		result := got.Last().Results[0]
		assert.Contains(t, result.Text, `result of {"id":7}`)
		assert.True(t, result.IsError || strings.HasPrefix(result.Text, "Error: "))
	})
}

func TestToolNamesGetDistinctStableAliases(t *testing.T) {
	names := []string{"order.get", "order_get", "order/get", "查询订单", "取消订单", "9lives", strings.Repeat("a", 90), strings.Repeat("a", 91)}
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		srv := scripted.Start(t, vendor, func(req scripted.Request) (reply scripted.Reply) {
			for _, tool := range req.Tools {
				reply.Calls = append(reply.Calls, scripted.Call(tool.Name, object{}))
			}
			return reply
		})
		w := newWorld(t, srv.Env("m"))
		job := asking("Call them all.")
		for _, name := range names {
			job.Tools = append(job.Tools, model.Tool{Name: name})
		}

		response := w.generate(job)
		var called []string
		for _, call := range response.Message.Calls {
			called = append(called, call.Name)
		}
		assert.Equal(t, names, called)

		job = w.answered(job, response)
		job.Tools = job.Tools[2:]
		w.generate(job)
		assert.Equal(t, srv.Requests()[0].Tools[2:], srv.Requests()[1].Tools, "an alias does not depend on the other tools")
		assert.Equal(t, "order_get", srv.Requests()[0].Tools[1].Name)
	})
}

func TestSchemasAreAdaptedAndABadOneDisablesOnlyItself(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, scripted.Reply{Text: "ok"})
		response := w.generate(asking("Hello",
			model.Tool{Name: "remote", Schema: json.RawMessage(`{"properties":{"a":{"$ref":"https://example.invalid/a.json"}}}`)},
			model.Tool{Name: "call", Schema: json.RawMessage(`{
				"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "additionalProperties": false,
				"properties": {"to": {"$ref": "#/$defs/address"}, "input": {"type": "object"}, "tags": {"type": "array"}},
				"$defs": {"address": {"type": "object", "properties": {"zip": {"type": "string", "pattern": "^[0-9]+$"}}}}}`)},
			model.Tool{Name: "scalar", Schema: json.RawMessage(`{"type":"string"}`)},
			lookup, lookup))

		tools := srv.Requests()[0].Tools
		require.Len(t, tools, 2)
		properties := gjson.GetBytes(tools[0].Schema, "properties")
		assert.Equal(t, `["to","input","tags"]`, properties.Get("@keys").Raw)
		assert.Contains(t, properties.Get("to.properties.zip").Raw, "^[0-9]+$")
		assert.Equal(t, vendor == scripted.Google, properties.Get("input.type").Str == "string")
		require.Len(t, response.Notes, 3)
		assert.Contains(t, response.Notes[0], "remote was left out")
		assert.Contains(t, response.Notes[1], "scalar was left out")
		assert.Contains(t, response.Notes[2], "another tool has its name")
	})
}

func TestCallsSurviveASharedIndexAndSplitCharacters(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		arguments := []string{`{"note":"华东仓 📦"}`, `{"note":"退货\n\"é\""}`}
		for _, sameID := range []bool{false, true} {
			w, _ := serve(t, vendor, scripted.Reply{
				Text: "好的 👍", SharedIndex: true, SplitCharacters: true, SameID: sameID,
				Calls: []scripted.ToolCall{scripted.Call("lookup", arguments[0]), scripted.Call("lookup", arguments[1])},
			})
			job := asking("查两个", lookup)
			job.OnText = func(soFar string) { assert.Contains(t, "好的 👍", soFar) }

			message := w.generate(job).Message
			assert.Equal(t, "好的 👍", message.Text)
			require.Len(t, message.Calls, 2)
			assert.Equal(t, arguments[0], message.Calls[0].Arguments)
			assert.Equal(t, arguments[1], message.Calls[1].Arguments)
		}
	})
}

func TestReusedCallIDsKeepSeparateResults(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		srv := scripted.Start(t, vendor, func(req scripted.Request) scripted.Reply {
			return scripted.Reply{SameID: true, Thinking: "Two more.", Calls: []scripted.ToolCall{
				scripted.Call("lookup", object{"id": 2 * req.Turn()}), scripted.Call("lookup", object{"id": 2*req.Turn() + 1}),
			}}
		})
		w := newWorld(t, srv.Env("m"))
		job, ours := asking("Go.", lookup), map[string]bool{}
		for range 3 {
			response := w.generate(job)
			for _, call := range response.Message.Calls {
				ours[call.ID] = true
			}
			job = w.answered(job, response)
		}

		assert.Len(t, ours, 6)
		messages := srv.Requests()[2].Messages
		require.Len(t, messages, 5)
		for _, turn := range []int{1, 3} {
			for i, call := range messages[turn].Calls {
				assert.Equal(t, "result of "+call.Arguments, messages[turn+1].Results[i].Text)
			}
		}
	})
}

func TestResultsMayArriveApartAndOutOfOrder(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, calling(scripted.Call("lookup", object{"id": 1}), scripted.Call("lookup", object{"id": 2})))
		job := asking("Go.", lookup)
		reply := w.generate(job).Message
		job.Messages = append(job.Messages, reply,
			model.Message{From: model.User, Results: []model.Result{{CallID: reply.Calls[1].ID, Name: "lookup", Text: "second"}}},
			model.Message{From: model.User, Text: "Hurry."},
			model.Message{From: model.Assistant, Text: " "},
			model.Message{From: model.User, Results: []model.Result{{CallID: reply.Calls[0].ID, Name: "lookup"}}})
		before := slices.Clone(reply.Calls)

		w.generate(job)
		last := srv.Requests()[1].Last()
		assert.Equal(t, []string{"(no output)", "second", "Hurry."}, []string{last.Results[0].Text, last.Results[1].Text, last.Text})
		assert.Equal(t, before, job.Messages[1].Calls, "the caller's history is left alone")
	})
}

func TestACallWithoutAResultIsTurnedDown(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, calling(scripted.Call("lookup", object{"id": 1}), scripted.Call("lookup", object{"id": 2})))
		job := asking("Go.", lookup)
		job = w.answered(job, w.generate(job))
		job.Messages[2].Results = job.Messages[2].Results[:1]

		assert.Contains(t, w.fails(job, fault.Unavailable).Message, "turned the request down")
		assert.Len(t, srv.Rejections(), 1)
	})
}

func TestCutOffArgumentsAreNeverMended(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		calls := []scripted.ToolCall{scripted.Call("lookup", object{"id": 1}), scripted.Call("lookup", `{"id":1000000000}`)}
		w, _ := serve(t, vendor,
			scripted.Reply{Thinking: "Hm.", Calls: calls, CutOff: true},
			scripted.Reply{Text: "Half a", Calls: calls, OutputLimit: true},
			scripted.Reply{Text: "Smaller."})
		job := asking("Go.", lookup)
		for range 2 {
			response := w.generate(job)
			assert.True(t, response.CutOff)
			assert.Empty(t, response.Message.Calls)
			assert.Empty(t, response.Message.Native)
			job = w.answered(job, response)
		}
		assert.Equal(t, "Smaller.", w.generate(job).Message.Text)
	})
}

func TestMalformedArgumentsReachTheCallerAndDoNotSpoilTheHistory(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, calling(scripted.Call("lookup", `{id: 'seven'}`)), scripted.Reply{Text: "Sorry."})
		job := asking("Go.", lookup)
		response := w.generate(job)
		if vendor == scripted.Google {
			assert.True(t, response.CutOff, "Gemini keeps such a call back")
			return
		}
		assert.Equal(t, `{id: 'seven'}`, response.Message.Calls[0].Arguments)
		w.generate(w.answered(job, response))
		assert.Contains(t, srv.Requests()[1].Messages[1].Calls[0].Arguments, "seven")
	})
}

func TestLongNumbersAreNeverRounded(t *testing.T) {
	const arguments = `{"id":9007199254740993,"price":0.10}`
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, scripted.Reply{Thinking: "Hm.", Calls: []scripted.ToolCall{scripted.Call("lookup", arguments)}})
		job := asking("Go.", model.Tool{Name: "lookup", Schema: json.RawMessage(`{"properties":{"id":{"type":"integer","maximum":9007199254740995}}}`)})
		response := w.generate(job)
		assert.Equal(t, arguments, response.Message.Calls[0].Arguments)

		job = w.answered(job, response)
		w.generate(job)
		job.Policy.Reasoning = []string{srv.Provider() + "/other"}
		w.generate(job)
		for _, req := range srv.Requests()[1:] {
			assert.Contains(t, req.Messages[1].Calls[0].Arguments, arguments)
			assert.Contains(t, string(req.Tools[0].Schema), "9007199254740995")
		}
	})
}

func TestThinkingGoesBackOnlyToItsOwnModel(t *testing.T) {
	const thought = "Both <orders> & 两个订单."
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, scripted.Reply{Thinking: thought, Text: "Looking.", Calls: []scripted.ToolCall{
			scripted.Call("lookup", object{"id": 1}), scripted.Call("lookup", object{"id": 2}),
		}})
		job := asking("Go.", lookup)
		response := w.generate(job)
		assert.Equal(t, "Looking.", response.Message.Text)
		job = w.answered(job, response)

		newWorld(t, srv.Env("m")).generate(job)
		own := srv.Requests()[1].Messages[1]
		assert.Equal(t, thought, own.Thinking)
		assert.Equal(t, "Looking.", own.Text)
		assert.Len(t, own.Calls, 2)
		assert.Empty(t, srv.Rejections())

		for _, other := range scripted.Vendors {
			elsewhere := scripted.Start(t, other, scripted.Sequence(scripted.Reply{Text: "Done."}))
			newWorld(t, elsewhere.Env("other")).generate(job)
			assert.Empty(t, elsewhere.Rejections())
			foreign := elsewhere.Requests()[0].Messages[1]
			assert.Empty(t, foreign.Thinking)
			assert.Len(t, foreign.Calls, 2)
		}
	})
}

func TestASignatureThatNoLongerHoldsIsDropped(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		if vendor == scripted.Chat {
			t.Skip("Chat Completions signs nothing")
		}
		w, srv := serve(t, vendor, scripted.Reply{Thinking: "Hm.", Calls: []scripted.ToolCall{scripted.Call("lookup", object{})}})
		job := asking("Go.", lookup)
		job = w.answered(job, w.generate(job))
		// The turn now claims a model for which its signature is wrong.
		job.Messages[1].Model = srv.Provider() + "/other"
		job.Policy.Reasoning = []string{job.Messages[1].Model}

		assert.Len(t, w.generate(job).Notes, 1)
		assert.Len(t, srv.Rejections(), 1)
		assert.Empty(t, srv.Requests()[1].Messages[1].Thinking)
	})
}

func TestToolMarkupInProseIsMisconfiguration(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		srv := scripted.Start(t, vendor, func(req scripted.Request) scripted.Reply { return scripted.Reply{Text: req.Last().Text} })
		w := newWorld(t, srv.Env("m"))
		for _, markup := range []string{
			"I will look.\n<tool_call>\n{\"name\": \"lookup\", \"arguments\": {\"id\": 7}}\n</tool_call>",
			`<tool_call>{"name": "page.create", "arguments": {}}</tool_call>`,
			`[TOOL_CALLS][{"name": "lookup", "arguments": {}}]`,
			`<function=lookup>{"id": 7}</function>`,
			"```json\n{\"name\": \"lookup\", \"parameters\": {\"id\": 7}}\n```",
		} {
			assert.Contains(t, w.fails(asking(markup, lookup), fault.Unavailable).Message, "misconfigured")
		}
		for _, prose := range []string{
			"Qwen wraps calls in `<tool_call>` tags, so lookup would be too.",
			"An example:\n```\n<tool_call>{\"name\": \"lookup\"}</tool_call>\n```",
			`{"name": "Ada", "arguments": 3}`,
		} {
			assert.Equal(t, prose, w.generate(asking(prose, lookup)).Message.Text)
		}
	})
}

func TestStructuredOutputIsValidatedAgainstTheOriginal(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor,
			scripted.Reply{Text: `{"score": 11}`}, scripted.Reply{Text: "```json\n{\"score\": 9}\n```"}, scripted.Reply{Text: "Nine."})
		job := asking("Rate it.")
		job.Schema = json.RawMessage(`{"type":"object","required":["score"],"properties":{"score":{"$ref":"#/$defs/n"}},
			"$defs":{"n":{"type":"integer","exclusiveMaximum":10}}}`)

		assert.Equal(t, `{"score": 9}`, w.generate(job).Message.Text)
		assert.Equal(t, "integer", gjson.GetBytes(srv.Requests()[0].Schema, "properties.score.type").Str)
		assert.Contains(t, srv.Requests()[1].Last().Text, "/score")
		assert.Contains(t, w.fails(job, fault.Unavailable).Message, "does not match the schema")

		job.Schema = json.RawMessage(`{"$ref":"file:///no/such/schema.json"}`)
		assert.Contains(t, w.fails(job, fault.InvalidInput).Message, "no URLLoader")
	})
}

func TestAServerWithoutOutputSchemasIsToldInWords(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		srv := scripted.Start(t, vendor, func(req scripted.Request) scripted.Reply {
			if req.Schema != nil {
				return scripted.Reply{Status: 400, Error: "This response_format type is unavailable now"}
			}
			return scripted.Reply{Text: `{"id":1}`}
		})
		job := asking("Pick one.")
		job.Schema = lookup.Schema

		assert.JSONEq(t, `{"id":1}`, newWorld(t, srv.Env("m")).generate(job).Message.Text)
		assert.Contains(t, srv.Requests()[1].System, string(lookup.Schema))
	})
}

func TestALongerHistoryKeepsThePromptsBeginning(t *testing.T) {
	onEveryVendor(t, func(t *testing.T, vendor scripted.Vendor) {
		w, srv := serve(t, vendor, scripted.Reply{Thinking: "Hm.", SameID: true, Calls: []scripted.ToolCall{scripted.Call("lookup", object{})}})
		job := asking("Go.", lookup)
		for range 4 {
			job = w.answered(job, w.generate(job))
		}

		const breakpoint = `,"cache_control":{"type":"ephemeral"}`
		field := func(turn int, path string) string {
			return strings.ReplaceAll(gjson.GetBytes(srv.Requests()[turn].Body, path).Raw, breakpoint, "")
		}
		const fixed, turns = "[tools,system,instructions,systemInstruction,prompt_cache_key]", "[messages,input,contents]|0"
		assert.Equal(t, field(0, fixed), field(3, fixed))
		assert.Contains(t, field(2, turns), "result of")
		assert.True(t, strings.HasPrefix(field(3, turns), strings.TrimSuffix(field(2, turns), "]")))

		if body := srv.Requests()[3].Body; vendor == scripted.Anthropic {
			assert.Equal(t, 3, strings.Count(string(body), breakpoint))
			for _, place := range []string{"system.0", "messages.4.content.0", "messages.6.content.0"} {
				assert.True(t, gjson.GetBytes(body, place+".cache_control").Exists(), place)
			}
		}
	})
}
