package ids_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/ids"
)

func TestIDsSortByAgeWhileOthersAreBeingMade(t *testing.T) {
	t.Parallel()
	var makers sync.WaitGroup
	for range 8 {
		makers.Go(func() {
			made := make([]string, 5000)
			for i := range made {
				made[i] = ids.New("pag")
			}
			assert.Regexp(t, `^pag_[0-9a-z]{26}$`, made[0])
			assert.True(t, slices.IsSorted(made))
		})
	}
	makers.Wait()
}
