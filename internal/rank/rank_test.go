package rank_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/rank"
)

func TestFusionDoesNotDependOnEitherScale(t *testing.T) {
	for _, similarities := range []rank.Scores{{0.1, 0.1, 0.7, rank.Unknown}, {0.81, 0.81, 0.87, rank.Unknown}} {
		scores := rank.Scores{20, 0, 10, 8}
		scores.Fuse(similarities)
		assert.InDeltaSlice(t, rank.Scores{0.5, 0, 0.75, 0.4}, scores, 1e-9)
	}
}

func TestSimilaritiesThatTellNothingChangeNothing(t *testing.T) {
	for _, similarities := range []rank.Scores{{rank.Unknown, rank.Unknown}, {0.3, 0.3}} {
		scores := rank.Scores{0, 4}
		scores.Fuse(similarities)
		assert.Equal(t, rank.Scores{0, 1}, scores)
	}
}

func TestBestYieldsMatchesInOrder(t *testing.T) {
	scores := rank.Scores{1, 0, 0, 2, 1}
	scores.AddBestOf(rank.Scores{0, 0, 3, 0, 0}, rank.Scores{0, 0, 1, 2, 0})
	var order []int
	for i := range scores.Best() {
		order = append(order, i)
	}
	assert.Equal(t, []int{3, 2, 0, 4}, order)
}

func TestVectors(t *testing.T) {
	v, w := rank.Unit([]float32{1, 2, 0, 0, 2}), rank.Unit([]float32{0, 3, 0, 0, 4})
	assert.InDelta(t, 14.0/15, v.Similarity(w), 1e-6)
	assert.Equal(t, v, rank.VectorFrom(v.Bytes()))
	assert.True(t, math.IsNaN(v.Similarity(w[:4])), "another model's vector does not compare")
	assert.Nil(t, rank.Unit([]float32{0, 0}))
	assert.Nil(t, rank.Unit([]float32{1, float32(math.Inf(1))}))
}
