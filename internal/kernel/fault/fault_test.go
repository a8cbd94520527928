package fault_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/fault"
)

func TestOnlyFaultsAreShownToCallers(t *testing.T) {
	t.Parallel()
	conflict := fault.New(fault.Conflict, "it has changed")
	assert.Same(t, conflict, fault.From(fmt.Errorf("private context: %w", conflict)))
	assert.Nil(t, fault.From(nil))
	assert.Equal(t, fault.Cancelled, fault.From(context.Canceled).Code)
	assert.Equal(t, fault.Unavailable, fault.From(context.DeadlineExceeded).Code)

	hidden := fault.From(errors.New("private cause"))
	assert.Equal(t, fault.Internal, hidden.Code)
	assert.NotContains(t, hidden.Message, "private")
}
