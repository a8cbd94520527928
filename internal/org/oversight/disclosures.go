package oversight

import (
	"context"
	"strings"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/store"
)

type disclosure struct {
	ID          string     `json:"id"`
	Source      access.Ref `json:"source" doc:"Its name is empty if you can no longer read it."`
	Destination access.Ref `json:"destination"`
	CreatedAt   store.Time `json:"createdAt"`
}

func (o oversight) disclosureActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec[action.Paging, action.List[disclosure]]{
			ID: "disclosure.list", Name: "List my disclosures", Keywords: "披露 授权",
			Description: "List where you have let your agents carry content that its readers could not otherwise see.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, PeopleOnly: true,
			Run: o.listDisclosures,
		}),
		action.Define(action.Spec[action.ByID, action.None]{
			ID: "disclosure.revoke", Name: "Revoke a disclosure", Keywords: "撤销 披露 授权",
			Description: "Make your agents ask again before they carry a source to a destination.",
			Effect:      action.Write, Level: action.System, Who: action.Anyone, PeopleOnly: true,
			Run: func(ctx context.Context, c *action.Call, in action.ByID) (action.None, error) {
				revoked, err := o.Access.RevokeConsent(ctx, c.Asker.ID, in.ID)
				if err == nil && !revoked {
					err = access.Missing(in.ID)
				}
				return action.None{}, err
			},
		}),
	}
}

func (o oversight) listDisclosures(ctx context.Context, c *action.Call, in action.Paging) (action.List[disclosure], error) {
	consents, err := o.Access.Consents(ctx, c.Asker.ID, in.Cursor, in.Fetch())
	if err != nil {
		return action.List[disclosure]{}, err
	}
	name := func(id string) (access.Ref, error) {
		if host, outside := strings.CutPrefix(id, access.HostPrefix); outside {
			return access.Ref{ID: id, Name: host}, nil
		}
		title, err := o.Access.Title(ctx, c.Caller, id)
		return access.Ref{ID: id, Name: title}, err
	}
	return action.PageOf(in, consents, func(a access.Consent) string { return a.ID }, func(a access.Consent) (disclosure, error) {
		source, err := name(a.SourceID)
		if err != nil {
			return disclosure{}, err
		}
		destination, err := name(a.Destination)
		return disclosure{a.ID, source, destination, a.CreatedAt}, err
	})
}
