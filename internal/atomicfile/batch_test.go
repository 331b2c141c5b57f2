package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/atomicfile"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestKeepsModeAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("target", []byte("old"), 0o640))
	require.NoError(t, os.Symlink("target", "link"))
	var batch atomicfile.Batch
	batch.Add("link", []byte("new"))
	batch.Add(filepath.Join("deep", "file"), []byte("made"))
	require.NoError(t, batch.Commit())

	info, err := os.Stat("target")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
	assert.Equal(t, "new", testkit.Read(t, "target"))
	assert.Equal(t, "made", testkit.Read(t, "deep/file"))
}

func TestOneFailureChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", []byte("old"), 0o644))
	require.NoError(t, os.Mkdir("b", 0o755))
	var batch atomicfile.Batch
	batch.Add("a", []byte("new"))
	batch.Add("b", []byte("new"))
	require.ErrorContains(t, batch.Commit(), "no file was changed")

	assert.Equal(t, "old", testkit.Read(t, "a"))
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, 2, "no temporary file is left")
}

func TestWritesThroughADanglingLink(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(filepath.Join("real", "target"), "link"))
	var batch atomicfile.Batch
	batch.Add("link", []byte("new"))
	require.NoError(t, batch.Commit())

	_, err := os.Readlink("link")
	require.NoError(t, err, "it is still a link")
	assert.Equal(t, "new", testkit.Read(t, "real/target"))
}

func TestKeepsWhatSomeoneSavedMeanwhile(t *testing.T) {
	t.Chdir(testkit.Files{"a": "old", "b": "saved"}.Write(t))
	var batch atomicfile.Batch
	batch.Edit("a", []byte("old"), []byte("new"))
	batch.Edit("b", []byte("old"), []byte("new"))
	require.ErrorContains(t, batch.Commit(), "b has changed since it was read, so no file was changed")

	assert.Equal(t, "old", testkit.Read(t, "a"))
	assert.Equal(t, "saved", testkit.Read(t, "b"))
}
