package tree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/access"
)

// model is the workspace in plain maps. It shares no code with the real one.
type model struct {
	workspace
	*rand.Rand
	people, nodes []string
	parent        map[string]string
	stopped, gone map[string]bool
	trashedAt     map[string]int // The step that trashed it.
	shared        map[[2]string]bool
}

func (m *model) pick(from []string) string { return from[m.IntN(len(from))] }

func (m *model) below(top string) []string {
	all := []string{top}
	for _, id := range m.nodes {
		if m.parent[id] == top {
			all = append(all, m.below(id)...)
		}
	}
	return all
}

func (m *model) reaches(person, id string) bool {
	return id != "" && (m.shared[[2]string{id, person}] || !m.stopped[id] && m.reaches(person, m.parent[id]))
}

func (m *model) live(id string) bool { return !m.gone[id] && m.trashedAt[id] == 0 }

// step has Ada, who owns everything, try one random change.
func (m *model) step(n int) {
	id, person, parent := m.pick(m.nodes[2:]), m.pick(m.people), m.pick(m.nodes)
	try := func(action string, input any, possible bool) bool {
		result := m.Call(m.ada, action, input)
		require.Equal(m.t, possible, result.Error == nil, "step %d, %s: %v", n, action, result.Error)
		return possible
	}
	switch dice := m.IntN(20); {
	case dice < 5:
		role := []access.Role{access.NoRole, access.Viewer, access.Editor}[m.IntN(3)]
		m.Grant(parent, person, role)
		m.shared[[2]string{parent, person}] = role != access.NoRole
	case dice < 7:
		if try("access.inherit", inheritance{target{id}, m.stopped[id]}, m.live(id)) {
			m.stopped[id] = !m.stopped[id]
		}
	case dice < 13:
		if try("resource.move", into(id, parent), m.live(id) && m.live(parent) && !slices.Contains(m.below(id), parent)) {
			m.parent[id] = parent
		}
	case dice < 15:
		if try("resource.trash", byID(id), !m.gone[id]) && m.live(id) {
			m.mark(id, 0, n)
		}
	case dice < 19:
		m.restoreOne(id)
	default:
		try("resource.withdraw", byID(id), !m.gone[id])
		for _, id := range m.below(id) {
			m.gone[id] = true
		}
	}
}

func (m *model) mark(top string, from, to int) {
	for _, id := range m.below(top) {
		if m.trashedAt[id] == from {
			m.trashedAt[id] = to
		}
	}
}

// restoreOne leaves the model's parent as it was until it has checked that
// wherever the node came back, the same people reach it.
func (m *model) restoreOne(id string) {
	if m.gone[id] || m.live(id) {
		return
	}
	m.mark(id, m.trashedAt[id], 0)
	home := m.restore(m.ada, id)
	for _, person := range m.people {
		require.Equal(m.t, m.reaches(person, id), m.role(access.As(person), id) != access.NoRole)
	}
	if home != "" {
		m.parent[id] = home
	}
}

// browse walks the tree from the top, as a sidebar does.
func (m *model) browse(who access.Authority, parent string) (ids []string) {
	for _, e := range m.entries(who, listing{Parent: parent}) {
		if ids = append(ids, e.ID); e.HasChildren {
			ids = append(ids, m.browse(who, e.ID)...)
		}
	}
	return ids
}

// compare asks in every way, and returns how many nodes the person can open.
func (m *model) compare(person string) int {
	who := access.As(person)
	var want, opened, sources []string
	for _, id := range m.nodes {
		if m.reaches(person, id) && !m.gone[id] {
			if sources = append(sources, id); m.live(id) {
				want = append(want, id)
			}
		}
		if m.Access.Require(m.t.Context(), m.Caller(who), id, access.Viewer) == nil {
			opened = append(opened, id)
		}
	}
	readable, err := m.Access.Readable(m.t.Context(), m.Caller(who), m.nodes)
	require.NoError(m.t, err)
	require.ElementsMatch(m.t, sources, readable, "sources")
	require.ElementsMatch(m.t, want, opened, "single checks")
	require.ElementsMatch(m.t, want, m.browse(who, ""), "lists")
	require.ElementsMatch(m.t, want, m.found(who, "node"), "search")
	one := m.pick(m.nodes)
	e, _ := m.explain(m.bob, who, one)
	require.Equal(m.t, slices.Contains(want, one), e.CanSee, "explain")
	return len(want)
}

func TestSearchListsAndSingleChecksAgree(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &model{
				workspace: newWorkspace(t), Rand: rand.New(rand.NewPCG(seed, 0)), parent: map[string]string{},
				stopped: map[string]bool{}, gone: map[string]bool{}, trashedAt: map[string]int{}, shared: map[[2]string]bool{},
			}
			m.people = []string{m.Person("Cy", access.Member).Chain[0], m.Person("Gus", access.Guest).Chain[0]}
			m.nodes = []string{m.inRun("space.create", newSpace{"Node"}), m.inRun("space.create", newSpace{"Node"})}
			for range 10 {
				parent := m.pick(m.nodes)
				id := m.folder(parent, "Node")
				m.nodes, m.parent[id] = append(m.nodes, id), parent
			}
			for i, person := range m.people {
				m.Grant(m.nodes[i], person, access.Viewer)
				m.shared[[2]string{m.nodes[i], person}] = true
			}
			var opened, asked int
			for n := 1; n <= 60; n++ {
				if m.step(n); n%6 == 0 {
					opened, asked = opened+m.compare(m.pick(m.people)), asked+len(m.nodes)
				}
			}
			assert.InDelta(t, 0.5, float64(opened)/float64(asked), 0.4, "a world in which all or nothing is allowed proves little")
		})
	}
}
