package workflow_test

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"atrium/internal/automate/batch"
	"atrium/internal/automate/job/jobtest"
	"atrium/internal/automate/workflow"
	"atrium/internal/capability"
	"atrium/internal/kernel/access"
)

type in = jobtest.In

type office struct {
	*jobtest.Office
	workflows *workflow.Workflows
}

func newOffice(t *testing.T) office {
	t.Parallel()
	o := jobtest.New(t)
	catalog := capability.New(o.Kernel.Kernel)
	workflows := workflow.New(o.Tree, catalog)
	o.Actions.Register(slices.Concat(workflows.Actions(), batch.Actions(o.Kernel.Kernel), catalog.Actions())...)
	return office{o, workflows}
}

// save makes a workflow in Ada's space.
func (o office) save(definition string) string {
	return o.Must(o.Ada, "workflow.create", in{"parent": o.Home, "name": "Flow", "definition": definition}).Get("id").Str
}

// start has Ada run a workflow of her own.
func (o office) start(definition string) (run string) {
	return o.Begin(o.Ada, "workflow.run", in{"id": o.save(definition)})
}

func (o office) until(run, path, want string) gjson.Result {
	return o.Await(o.Ada, "workflow.run.get", in{"id": run}, path, want)
}

// common makes a space that Bob owns and Ada edits.
func (o office) common() string {
	space := o.Space("Common", o.Bob)
	o.Grant(space, o.Ada.Chain[0], access.Editor)
	return space
}
