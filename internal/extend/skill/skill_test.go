package skill_test

import (
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/capability"
	"atrium/internal/extend/skill"
	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/kerneltest"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
)

type in = map[string]any

type node struct {
	*kerneltest.Kernel
	skills *skill.Skills
}

func open(t *testing.T, options store.Options) node {
	k := kerneltest.Open(t, options)
	skills := skill.New(k.Kernel, skill.Options{Catalog: capability.New(k.Kernel)})
	k.Actions.Register(skills.Actions()...)
	return node{k, skills}
}

func (n node) listed(who access.Authority) (ids []string) {
	for _, item := range kerneltest.Must[action.List[capability.Summary]](n.Kernel, who, "skill.list", in{}).Items {
		ids = append(ids, item.ID)
	}
	return ids
}

func (n node) save(who access.Authority, name string) {
	kerneltest.Must[in](n.Kernel, who, "skill.save", in{"name": name, "description": "For " + name, "instructions": "Do it."})
}

func TestOneBadSkillDisablesOnlyItself(t *testing.T) {
	t.Parallel()
	options := storetest.Options(t)
	n := open(t, options)
	admin := n.Person("Ann", access.Admin)
	files := fstest.MapFS{
		"skills/good/SKILL.md": {Data: []byte("---\nname: good\ndescription: x\n---\nDo it.")},
		"skills/bad/SKILL.md":  {Data: []byte("# No front matter")},
	}
	_, err := n.skills.Check(files)
	require.ErrorContains(t, err, "skills/bad/SKILL.md: ")
	require.NoError(t, n.skills.Load(t.Context(), map[string]fs.FS{"shop": files}))
	n.save(admin, "damaged")
	require.NoError(t, n.DB.Exec(t.Context(), "UPDATE skill_contents SET content = ?", []byte("damaged")))

	other := open(t, options)
	other.save(admin, "sound")
	assert.Subset(t, n.listed(admin), []string{"good", "skill-writing", "sound"}, "what another node saved is there at once")
	assert.NotContains(t, n.listed(admin), "damaged")
	assert.NotContains(t, n.listed(admin), "bad")
	library := kerneltest.Must[action.List[skill.Standing]](n.Kernel, admin, "skill.library", in{})
	var problems []string
	for _, standing := range library.Items {
		problems = append(problems, standing.Problem)
	}
	assert.Contains(t, strings.Join(problems, ""), "must start with YAML")
	kerneltest.Must[in](n.Kernel, admin, "skill.save", in{"name": "damaged", "baseRevision": 1, "description": "Mended.", "instructions": "Do it."})
	assert.Contains(t, other.listed(admin), "damaged")
}

func TestOnlyTheActingAgentsListOfSkillsCounts(t *testing.T) {
	t.Parallel()
	n := open(t, storetest.Options(t))
	admin := n.Person("Ann", access.Admin)
	n.save(admin, "seo.audit")
	n.save(admin, "content.brief")
	seo, writer := n.Agent("SEO", access.Limits{Skills: []string{"seo.*"}}), n.Agent("Writer", access.Limits{Skills: []string{"content.*"}})
	assert.Equal(t, []string{"seo.audit"}, n.listed(admin.Through(writer).Through(seo)))
	assert.Equal(t, []string{"content.brief"}, n.listed(n.Person("Guest", access.Guest).Through(seo).Through(writer)))
}

func TestOfProposalsApprovedAtOnceOneGoesLive(t *testing.T) {
	t.Parallel()
	n := open(t, storetest.Options(t))
	admin := n.Person("Ann", access.Admin)
	var (
		proposals []string
		deciders  sync.WaitGroup
		approved  atomic.Int32
	)
	for _, text := range []string{"A", "B", "C", "D"} {
		proposals = append(proposals, kerneltest.Must[action.Created](n.Kernel, admin, "rules.propose", in{"text": text, "reason": "Better."}).ID)
	}
	for _, id := range proposals {
		deciders.Go(func() {
			if result := n.Call(admin, "skill.proposal.decide", in{"id": id, "approve": true}); result.Success {
				approved.Add(1)
			} else {
				assert.Contains(t, result.Error.Message, "has changed since")
			}
		})
	}
	deciders.Wait()
	assert.EqualValues(t, 1, approved.Load())
}
