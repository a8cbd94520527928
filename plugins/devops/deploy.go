package devops

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const defaultHealthSeconds = 30

type deployment struct {
	revision
	HealthSeconds int `json:"healthSeconds,omitempty" minimum:"1" maximum:"600" doc:"How long it may take to become healthy. The default is 30."`
}

type deployed struct {
	Commit   string `json:"commit" doc:"What is live now."`
	Release  string `json:"release" doc:"The name of its folder."`
	Previous string `json:"previous,omitempty" doc:"The commit that it replaced. Deploy that to go back."`
	Log      string `json:"log" doc:"The end of what was printed."`
}

func (s servers) pinDeployment(ctx context.Context, c *action.Call, in deployment) (deployment, error) {
	err := s.pin(ctx, c, &in.revision)
	return in, err
}

// deploy fails unless the commit is live, so that a workflow stops there. Each
// failure is one that the server reported, and says what runs now.
func (s servers) deploy(ctx context.Context, c *action.Call, in deployment) (deployed, error) {
	patience := strconv.Itoa(cmp.Or(in.HealthSeconds, defaultHealthSeconds))
	r, err := s.script(ctx, c, in.onServer, "deploy.sh", in.Application, in.Commit, patience)
	if err != nil {
		return deployed{}, err
	}
	subject, previous := in.Application+" at "+in.Commit, r.fact("previous")
	switch outcome := r.fact("outcome"); outcome {
	case "live":
		return deployed{Commit: in.Commit, Release: r.fact("release"), Previous: previous, Log: r.log}, nil
	case "fetch_failed":
		err = r.failure(fault.Unavailable, "%s could not be fetched, so nothing was restarted", subject)
	case "build_failed":
		err = r.failure(fault.Conflict, "%s failed to build, so nothing was restarted", subject).AfterChanges()
	case "rolled_back":
		err = r.failure(fault.Conflict, "%s did not become healthy and was rolled back: %s is live and healthy again", subject, previous).AfterChanges()
	case "rollback_failed":
		err = r.failure(fault.Conflict, "%s did not become healthy, and nor did %s after the rollback: the application may be down", subject, previous).AfterChanges()
	case "unhealthy":
		err = r.failure(fault.Conflict, "%s did not become healthy, and there is no earlier release to go back to", subject).AfterChanges()
	default:
		err = fmt.Errorf("a deployment ended as %q", outcome)
	}
	return deployed{}, err
}
