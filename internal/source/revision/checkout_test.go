package revision_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/source/revision"
	"github.com/cozystack/crdgate/internal/testkit"
)

// atMain returns what main has in a file.
func atMain(t *testing.T, path string) (string, error) {
	t.Helper()
	tree, err := revision.Open(t.Context(), "main", ".")
	require.NoError(t, err)
	defer func() { require.NoError(t, tree.Close()) }()
	place, err := tree.Place(path)
	if err != nil {
		return "", err
	}
	return testkit.Read(t, place.Path), nil
}

func TestASubmoduleIsReadAtItsRecordedCommit(t *testing.T) {
	t.Chdir(testkit.Files{"sub/a.yaml": "old"}.Write(t))
	testkit.Commit(t, "sub")
	testkit.Commit(t, ".")
	testkit.Files{"sub/a.yaml": "new"}.WriteTo(t, ".")
	content, err := atMain(t, "sub/a.yaml")
	require.NoError(t, err)
	assert.Equal(t, "old", content)

	require.NoError(t, os.RemoveAll("sub/.git"))
	_, err = atMain(t, "sub")
	require.ErrorContains(t, err, "git submodule update --init sub")

	testkit.Commit(t, "sub")
	_, err = atMain(t, "sub")
	assert.ErrorContains(t, err, "the submodule sub lacks the commit")
}

func TestAnLFSPointerIsResolvedOrNamed(t *testing.T) {
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 3\n", sha256.Sum256([]byte("old")))
	t.Chdir(testkit.Files{"a.yaml": pointer}.Write(t))
	testkit.Commit(t, ".")
	_, err := atMain(t, "a.yaml")
	require.ErrorContains(t, err, "Git LFS pointer")

	testkit.Files{"a.yaml": "old"}.WriteTo(t, ".")
	content, err := atMain(t, "a.yaml")
	require.NoError(t, err)
	assert.Equal(t, "old", content)
}

func TestWithoutSharedHistoryTheBaseIsTheRevision(t *testing.T) {
	t.Chdir(testkit.Files{"a.yaml": "old"}.Write(t))
	testkit.Commit(t, ".")
	for _, arguments := range [][]string{
		{"checkout", "--orphan", "unborn"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "unrelated"},
	} {
		require.NoError(t, exec.Command("git", arguments...).Run())
		content, err := atMain(t, "a.yaml")
		require.NoError(t, err)
		assert.Equal(t, "old", content)
	}
}
