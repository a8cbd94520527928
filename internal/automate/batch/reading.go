package batch

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"atrium/internal/automate/job"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// mostResults bounds the results in one output, in bytes.
const mostResults = 4 << 20

// Summary is how a batch stands.
type Summary struct {
	ID         string        `json:"id" doc:"The id of its first task."`
	Capability string        `json:"capability"`
	Status     action.Status `json:"status" enum:"waiting,pending,running,completed,failed,cancelled,unknown" doc:"Of its latest task, which completes even if jobs fail."`
	TaskID     string        `json:"taskId" doc:"Its latest task, for task.cancel."`
	Total      int           `json:"total"`
	Completed  int           `json:"completed"`
	Failed     int           `json:"failed"`
	Unknown    int           `json:"unknown" doc:"Outside writes that were sent and never answered."`
	Retryable  int           `json:"retryable" doc:"The failures that batch.retry would run again."`
	Error      *fault.Error  `json:"error,omitempty"`
	CreatedAt  store.Time    `json:"createdAt"`
}

// Batch is a batch with its jobs.
type Batch struct {
	Summary
	Jobs   []Job             `json:"jobs"`
	Next   string            `json:"next,omitempty" doc:"Pass it as cursor for the next jobs."`
	Titles map[string]string `json:"titles,omitempty" doc:"For a person, the names of the ids in these jobs' inputs."`
}

// Job is one call of a batch.
type Job struct {
	Number int `json:"number"`
	job.State
	Retryable bool            `json:"retryable,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Result    json.RawMessage `json:"result,omitempty" doc:"Left out once the results before it pass 4 MiB."`
}

type lookup struct {
	ID       string `json:"id" minLength:"1" maxLength:"200" doc:"The taskId that batch.run gave."`
	Failures bool   `json:"failures,omitempty" doc:"Only the jobs that ended in an error."`
	action.Paging
}

func (b batches) readingActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[lookup, Batch]{
			ID: "batch.get", Name: "Check a batch", Keywords: "jobs results progress 批量 进度 结果",
			Description: "Get the progress of a batch, and each job's input and its result or error.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: b.get,
		}),
		action.Define(action.Spec[action.Paging, action.List[Summary]]{
			ID: "batch.list", Name: "List batches", Keywords: "批量",
			Description: "List the batches that were run for you, newest first.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: b.list,
		}),
	}
}

// look reads a batch, and the request that started it.
func (b batches) look(ctx context.Context, c *action.Call, id string) (view job.View, first Request, err error) {
	if view, err = job.Look(ctx, b.Kernel, c, id, Run); err == nil {
		err = json.Unmarshal(view.First.Input.V, &first)
	}
	return view, first, err
}

func summarise(view job.View, first Request) Summary {
	s := Summary{
		ID: view.ID, Capability: first.Capability, Total: len(first.Inputs), CreatedAt: view.First.CreatedAt,
		Status: view.Latest.Status, TaskID: view.Latest.TaskID, Error: view.Latest.Error.V,
	}
	for _, number := range first.numbers() {
		switch j := view.Job(name(number)); {
		case j.Status == action.Completed:
			s.Completed++
		case j.Status == action.Unknown:
			s.Unknown++
		case retryable(j):
			s.Retryable++
			s.Failed++
		case j.Failed():
			s.Failed++
		}
	}
	return s
}

func results(ctx context.Context, c *action.Call, view job.View, numbers []int) ([]Job, error) {
	jobs, room := make([]Job, len(numbers)), mostResults
	for i, number := range numbers {
		j := view.Job(name(number))
		jobs[i] = Job{Number: number, State: j.State(), Retryable: retryable(j)}
		if j.Status != action.Completed || room < 0 {
			continue
		}
		result, err := view.Output(ctx, c, j)
		if err != nil {
			return nil, err
		}
		if room -= len(result.Data); room >= 0 {
			jobs[i].Result = result.Data
		}
	}
	return jobs, nil
}

func (b batches) get(ctx context.Context, c *action.Call, in lookup) (Batch, error) {
	after, err := strconv.Atoi(in.Cursor)
	if err != nil && in.Cursor != "" {
		return Batch{}, fault.New(fault.InvalidInput, "cursor: it is not the next of an earlier page")
	}
	view, first, err := b.look(ctx, c, in.ID)
	if err != nil {
		return Batch{}, err
	}
	page := action.Page(in.Paging, slices.DeleteFunc(first.numbers(), func(number int) bool {
		return number <= after || (in.Failures && !view.Job(name(number)).Failed())
	}), strconv.Itoa)
	jobs, err := results(ctx, c, view, page.Items)
	if err != nil {
		return Batch{}, err
	}
	var inputs json.RawMessage
	for i := range jobs {
		jobs[i].Input = first.Inputs[jobs[i].Number-1]
		inputs = append(inputs, jobs[i].Input...)
	}
	shown := Batch{Summary: summarise(view, first), Jobs: jobs, Next: page.Next}
	if c.IsPerson() {
		shown.Titles, err = b.Access.TitlesIn(ctx, c.Caller, inputs)
	}
	return shown, err
}

func (b batches) list(ctx context.Context, c *action.Call, in action.Paging) (action.List[Summary], error) {
	tasks, err := job.List(ctx, b.Kernel, c, Run, in)
	list := action.List[Summary]{Next: tasks.Next}
	for _, task := range tasks.Items {
		switch view, first, err := b.look(ctx, c, task.TaskID); {
		case err == nil:
			list.Items = append(list.Items, summarise(view, first))
		case !fault.IsAny(err):
			return list, err
		}
	}
	return list, err
}
