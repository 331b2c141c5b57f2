package atomicfile

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInterruptLeavesNothingBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	var batch Batch
	batch.Add("a", []byte("new"))
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	require.ErrorContains(t, batch.commit(interrupted), "interrupted")

	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}
