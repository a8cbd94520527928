package test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/test/rig"
	"atrium/test/scripted"
)

const writesAndSaves = `
input: {type: object, properties: {topic: {type: string}, parent: {type: string}}}
steps:
  - {id: write, action: seo.content.generate, input: {topic: "${input.topic}"}}
  - {id: save, action: page.create, input: {parent: "${input.parent}", title: "${steps.write.title}", markdown: "${steps.write.markdown}"}}`

// An agent has 100 articles written, within its default budget. Beside it, a person has 30 more
// written and saved as pages, which would show any write that was made twice.
func TestAHundredArticlesAreOneTaskAndSurviveAKill(t *testing.T) {
	t.Parallel()
	var (
		briefs, topics = make([]in, 100), make([]string, 100)
		killed         atomic.Bool
		written        sync.Map
	)
	for i := range briefs {
		topics[i] = fmt.Sprint("Tea ", i+1)
		briefs[i] = in{"topic": topics[i]}
	}
	model := scripted.Start(t, scripted.Chat, func(r request) reply {
		if r.Schema == nil {
			return turns(calls(act("batch.run", in{"capability": "seo.content.generate", "inputs": briefs})), savesPage("Report"))(r)
		}
		topic := gjson.Get(r.Last().Text, "topic").Str
		kind, number, _ := strings.Cut(topic, " ")
		if !killed.Load() && gjson.Parse(number).Int() >= map[string]int64{"Tea": 50, "Coffee": 15}[kind] {
			<-r.Context.Done()
			return reply{Drop: true}
		}
		times, _ := written.LoadOrStore(topic, &atomic.Int64{})
		times.(*atomic.Int64).Add(1)
		return reply{Text: fmt.Sprintf(`{"title": %q, "description": "About it.", "markdown": "All about it."}`, topic)}
	})
	server := rig.StartProcess(t, model.Env("scripted"))
	ann := server.Admin
	flow := ann.Make("workflow.create", in{"parent": ann.Space, "name": "Write and save", "definition": writesAndSaves})
	shelf := ann.Make("folder.create", in{"parent": ann.Space, "name": "Shelf"})
	var runs []in
	var titles []string
	for i := range 30 {
		titles = append(titles, fmt.Sprint("Coffee ", i+1))
		runs = append(runs, in{"id": flow, "input": in{"topic": titles[i], "parent": shelf}})
	}

	goal := ann.Ask("Write 100 articles about tea, in one batch")
	saving := ann.Do("POST", "/api/actions/batch.run", in{"capability": "workflow.run", "inputs": runs}).Get("taskId").Str
	ann.Await("batch.list", nil, func(list gjson.Result) bool {
		return list.Get("[items.#(total==100).completed,items.#(total==30).completed]").Raw == "[49,14]"
	})
	server.Kill()
	killed.Store(true)
	server.Restart()
	goal.Reach("completed")

	tasks := rig.Strings(goal.Steps().Get("#.taskId"))
	require.Len(t, tasks, 1)
	task := ann.Must("task.get", in{"id": tasks[0]})
	assert.JSONEq(t, `[2, {"done": 100, "total": 100}]`, task.Get("[attempts,progress]").Raw)
	assert.Equal(t, topics, rig.Strings(task.Get("result.jobs.#.result.title")))
	records := ann.Must("audit.list", in{"capability": "seo.content.generate", "run": goal.RunID, "limit": 500}).Get("items")
	assert.EqualValues(t, 100, records.Get("#").Int())
	assert.Empty(t, rig.Strings(records.Get("#.taskId")), "a job is no task of its own")
	for _, topic := range topics[:49] {
		times, _ := written.Load(topic)
		assert.EqualValues(t, 1, times.(*atomic.Int64).Load(), "%s was done before the kill", topic)
	}

	ann.Await("batch.get", in{"id": saving}, func(batch gjson.Result) bool { return batch.Get("status").Str == "completed" })
	assert.ElementsMatch(t, titles, ann.Titles(shelf))
	assert.Contains(t, ann.Titles(ann.Space), "Report")
	assert.Contains(t, rig.Strings(goal.Steps().Get("0.output.capabilities.#.id")), "batch.run")
}
