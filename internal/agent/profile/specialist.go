package profile

import (
	"context"
	"encoding/json"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// IsSpecialist reports whether the agent holds roles of its own.
func (p Profile) IsSpecialist() bool { return p.Access == "own" }

// Requests says on what terms a specialist works in its own right.
type Requests struct {
	From   []string `json:"from" doc:"The ids of the people and groups who may send it requests."`
	Review bool     `json:"review" doc:"Whatever it says in a request waits for one of its owners."`
}

type requestsInput struct {
	From   *[]string `json:"from,omitempty" maxItems:"200" maxLength:"200" doc:"The ids of people and groups. The default is everyone, and an empty list is nobody."`
	Review *bool     `json:"review,omitempty" doc:"True makes its replies, questions and comments wait for one of its owners."`
}

func (p *Profiles) applyRequests(ctx context.Context, in *requestsInput, profile *Profile) error {
	if in == nil {
		return nil
	}
	if !profile.IsSpecialist() {
		return fault.New(fault.InvalidInput, "requests: only a specialist takes them, and %s works with its asker's access", profile.Name)
	}
	set(&profile.Requests.Review, in.Review)
	if in.From == nil {
		return nil
	}
	profile.Requests.From = slices.Compact(slices.Sorted(slices.Values(*in.From)))
	for _, id := range profile.Requests.From {
		sender, err := p.Access.Principal(ctx, id)
		if err != nil {
			return err
		}
		if sender.Kind == access.Agent {
			return fault.New(fault.InvalidInput, "requests.from: name people or groups; %s is an agent, and sends requests only for them", sender.Name)
		}
	}
	return nil
}

// addSpecialist also gives it an archive: a space of its creator's that it may read.
func (p *Profiles) addSpecialist(ctx context.Context, c *action.Call, profile Profile) error {
	input, err := json.Marshal(map[string]string{"name": profile.Name + " archive"})
	if err != nil {
		return err
	}
	made := p.Kernel.Actions.Invoke(ctx, action.Request{Origin: c.Origin, Action: "space.create", Input: input})
	if made.Error != nil {
		return made.Error
	}
	var archive action.Created
	if err := json.Unmarshal(made.Data, &archive); err != nil {
		return err
	}
	profile.Archive = archive.ID
	if err := p.add(ctx, profile, c.Asker.ID); err != nil {
		return err
	}
	_, err = p.Access.SetGrant(ctx, archive.ID, profile.ID, access.Viewer)
	return err
}
