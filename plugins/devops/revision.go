package devops

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

const pinTimeLimit = time.Minute

// revision is one version of an application on a server.
type revision struct {
	onServer
	Application string `json:"application" maxLength:"100" pattern:"^[A-Za-z0-9][A-Za-z0-9._-]*$" doc:"As server.health_check lists it."`
	Ref         string `json:"ref,omitempty" maxLength:"250" pattern:"^[^-\\s][^\\s]*$" doc:"A branch, a tag or a full commit id. The default is the repository's default branch."`
	Commit      string `json:"commit,omitempty" pattern:"^[0-9a-f]{40}$" doc:"Atrium fills it in, for the approval to show."`
}

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// pin fixes the commit, so that an approval is not for whatever is pushed later.
// It also spares people the approval of an application that does not exist.
func (s servers) pin(ctx context.Context, c *action.Call, r *revision) error {
	ctx, stop := context.WithTimeout(ctx, pinTimeLimit)
	defer stop()
	name, commit := cmp.Or(r.Ref, r.Commit, "HEAD"), ""
	if commitID.MatchString(name) {
		name, commit = "", name
	}
	listing, err := s.script(ctx, c, r.onServer, "resolve.sh", r.Application, name)
	if err != nil {
		return unchanged(err)
	}
	if commit == "" {
		if commit, err = commitOf(name, listing.facts["ref"]); err != nil {
			return err
		}
	}
	if r.Commit != "" && r.Commit != commit {
		return fault.New(fault.Conflict, "%s is at %s now, and not at %s", r.Ref, commit, r.Commit)
	}
	r.Commit = commit
	return nil
}

// commitOf reads lines such as "refs/heads/main 3f78…".
func commitOf(name string, lines []string) (string, error) {
	refs := map[string]string{}
	for _, line := range lines {
		if ref, commit, _ := strings.Cut(line, " "); commitID.MatchString(commit) {
			refs[ref] = commit
		}
	}
	// An annotated tag is listed twice, and ^{} marks its commit.
	at := func(ref string) string { return cmp.Or(refs[ref+"^{}"], refs[ref]) }
	branch, tag := at("refs/heads/"+name), at("refs/tags/"+name)
	if branch != "" && tag != "" && branch != tag {
		return "", fault.New(fault.InvalidInput, "%[1]s is both a branch and a tag: write refs/heads/%[1]s or refs/tags/%[1]s", name)
	}
	if commit := cmp.Or(at(name), branch, tag); commit != "" {
		return commit, nil
	}
	return "", fault.New(fault.NotFound, "the repository has no branch or tag %q; a commit needs all 40 characters of its id", name)
}
