// Package dag checks the graphs of steps that plans and workflows are.
package dag

import (
	"slices"

	"atrium/internal/expr"
	"atrium/internal/kernel/fault"
)

// Steps is the variable that holds the outputs of earlier steps, by id.
const Steps = "steps"

// Node is a step, and the steps that must end before it starts.
type Node struct {
	ID    string
	After []string
}

// Needs is the steps that a step names, with those whose outputs its expressions use.
func Needs(named, expressions []string) []string {
	all := slices.Clone(named)
	for _, expression := range expressions {
		all = append(all, expr.Fields(expression, Steps)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Order gives the nodes' indexes so that each comes after all that it needs, or
// says why there is no such order. whole is what they are the steps of.
func Order(whole string, nodes []Node) ([]int, error) {
	placed := map[string]bool{}
	for _, node := range nodes {
		if _, taken := placed[node.ID]; taken {
			return nil, fault.New(fault.InvalidInput, "two steps have the id %q", node.ID)
		}
		placed[node.ID] = false
	}
	for _, node := range nodes {
		for _, other := range node.After {
			if _, known := placed[other]; !known {
				return nil, fault.New(fault.InvalidInput, "step %q needs %q, which is not a step of this %s", node.ID, other, whole)
			}
		}
	}
	var order []int
	for len(order) < len(nodes) {
		var stuck []string
		before := len(order)
		for i, node := range nodes {
			switch {
			case placed[node.ID]:
			case slices.ContainsFunc(node.After, func(other string) bool { return !placed[other] }):
				stuck = append(stuck, node.ID)
			default:
				placed[node.ID], order = true, append(order, i)
			}
		}
		if len(order) == before {
			return nil, fault.New(fault.InvalidInput, "these steps wait for each other: %q", stuck)
		}
	}
	return order, nil
}
