//go:build unix

package atomicfile_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/atomicfile"
)

func TestKeepsTheOwner(t *testing.T) {
	const other = 1234
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("file", []byte("old"), 0o644))
	if err := os.Chown("file", other, other); err != nil {
		t.Skip("only root can give a file away")
	}
	var batch atomicfile.Batch
	batch.Add("file", []byte("new"))
	require.NoError(t, batch.Commit())

	var stat syscall.Stat_t
	require.NoError(t, syscall.Stat("file", &stat))
	assert.Equal(t, []uint32{other, other}, []uint32{stat.Uid, stat.Gid})
}
