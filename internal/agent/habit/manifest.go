package habit

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/script"
)

// manifest declares the calls that a script made in its replay, and no more.
func (h *Habits) manifest(ctx context.Context, c *action.Call, t tape, replay Replay, code string) (uses []script.Use, hosts []string, err error) {
	places, err := h.places(ctx, t, func(_ call, id string) bool { return !strings.Contains(code, id) })
	if err != nil {
		return nil, nil, err
	}
	for i, made := range t {
		// What the run was refused stays undeclared, so that it asks if it ever matters.
		refused := made.Error != nil && (made.Error.Code == fault.Forbidden || made.Error.Code == fault.NotFound)
		if replay.Calls[i].Verdict != same || refused {
			continue
		}
		if name := made.connection(); name != "" {
			found, err := h.Connections.Resolve(ctx, c, name)
			if err != nil {
				return nil, nil, err
			}
			places[i] = append(places[i], found.ID)
		}
		if len(places[i]) == 0 {
			places[i] = []string{""}
		}
		for _, place := range places[i] {
			if use := (script.Use{Capability: made.CapabilityID, Resource: place}); !slices.Contains(uses, use) {
				uses = append(uses, use)
			}
		}
		if len(action.HostsIn(made.Host)) == 1 && !slices.Contains(hosts, made.Host) {
			hosts = append(hosts, made.Host)
		}
	}
	return uses, hosts, nil
}

// places lists the resources that each call needs. One that an earlier call made
// or found will be another next time, so if it varies, the place where that call
// worked stands for it, provided that it lies within.
func (h *Habits) places(ctx context.Context, t tape, varies func(from call, id string) bool) ([][]string, error) {
	places := make([][]string, len(t))
	standIn := func(id string, before tape) (string, error) {
		for i, from := range before {
			if !bytes.Contains(from.Output, []byte(id)) || bytes.Contains(from.Input, []byte(id)) || !varies(from, id) {
				continue
			}
			for _, place := range places[i] {
				if within, err := h.Access.Within(ctx, id, []string{place}); within || err != nil {
					return place, err
				}
			}
		}
		return id, nil
	}
	for i, c := range t {
		for _, need := range c.Needs {
			place, err := standIn(need.Resource, t[:i])
			if err != nil {
				return nil, err
			}
			places[i] = append(places[i], place)
		}
	}
	return places, nil
}
