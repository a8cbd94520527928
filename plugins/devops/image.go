package devops

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"regexp"
	"slices"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

type imageBuild struct {
	revision
	Tag        string            `json:"tag" maxLength:"255" pattern:"^[a-z0-9][A-Za-z0-9._/:-]*$" doc:"Such as shop:1.4."`
	Context    string            `json:"context,omitempty" maxLength:"500" doc:"A folder of the repository. The default is its root."`
	Dockerfile string            `json:"dockerfile,omitempty" maxLength:"500" doc:"Its path in the repository. The default is Dockerfile in the context."`
	Target     string            `json:"target,omitempty" maxLength:"100" doc:"The stage to stop at."`
	Args       map[string]string `json:"args,omitempty" maxProperties:"50" doc:"Build arguments. They are recorded, so give no secrets."`
}

type image struct {
	ID     string `json:"id" doc:"The image's id on that server."`
	Tag    string `json:"tag"`
	Commit string `json:"commit"`
	Log    string `json:"log" doc:"The end of what was printed."`
}

var argName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (s servers) pinImage(ctx context.Context, c *action.Call, in imageBuild) (imageBuild, error) {
	for _, path := range []string{in.Context, in.Dockerfile} {
		if path != "" && !fs.ValidPath(path) {
			return in, fault.New(fault.InvalidInput, "%.100q is not a plain path inside the repository, such as services/api", path)
		}
	}
	for name := range in.Args {
		if !argName.MatchString(name) {
			return in, fault.New(fault.InvalidInput, "args: %.100q is not the name of a build argument", name)
		}
	}
	err := s.pin(ctx, c, &in.revision)
	return in, err
}

// arguments joins each value to its flag, and starts each path with ./, so that
// Docker can take none of them for a flag or a URL.
func (in imageBuild) arguments() []string {
	args := []string{"--tag=" + in.Tag, "--label=org.opencontainers.image.revision=" + in.Commit}
	if in.Dockerfile != "" {
		args = append(args, "--file=./"+in.Dockerfile)
	}
	if in.Target != "" {
		args = append(args, "--target="+in.Target)
	}
	for _, name := range slices.Sorted(maps.Keys(in.Args)) {
		args = append(args, "--build-arg="+name+"="+in.Args[name])
	}
	return append(args, "./"+cmp.Or(in.Context, "."))
}

func (s servers) buildImage(ctx context.Context, c *action.Call, in imageBuild) (image, error) {
	r, err := s.script(ctx, c, in.onServer, "image.sh", append([]string{in.Application, in.Commit}, in.arguments()...)...)
	if err != nil {
		return image{}, err
	}
	switch r.fact("outcome") {
	case "built":
		return image{ID: r.fact("image"), Tag: in.Tag, Commit: in.Commit, Log: r.log}, nil
	case "failed":
		return image{}, r.failure(fault.Conflict, "Docker could not build %s at %s", in.Application, in.Commit)
	default:
		return image{}, r.failure(fault.OutcomeUnknown, "docker build was stopped at its limit of 30 minutes, and the engine may have gone on; check the server before you try again")
	}
}
