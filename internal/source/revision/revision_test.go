package revision_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/source/revision"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestATreeHasTheFilesOfItsRevision(t *testing.T) {
	t.Chdir(testkit.Files{"crds/a.yaml": "old", "gone.yaml": "gone", "lib/x.tpl": "linked", "chart/Chart.yaml": ""}.Write(t))
	require.NoError(t, os.Symlink("../lib", "chart/lib"))
	testkit.Commit(t, ".")
	testkit.Files{"crds/a.yaml": "new", "crds/b.yaml": "added"}.WriteTo(t, ".")
	require.NoError(t, os.Remove("gone.yaml"))

	tree, err := revision.Open(t.Context(), "main", "crds")
	require.NoError(t, err)
	files, errs := tree.Find([]string{"crds"})
	require.Empty(t, errs)
	require.Len(t, files, 1)
	content, err := files[0].Read()
	require.NoError(t, err)
	assert.Equal(t, []string{"crds/a.yaml", "main", "old"}, []string{content.Name, content.Revision, content.Text})

	deleted, errs := tree.Deleted()
	require.Empty(t, errs)
	require.Len(t, deleted, 1)
	assert.Equal(t, "gone.yaml", deleted[0].Name)

	for range 2 {
		place, err := tree.Place("chart")
		require.NoError(t, err)
		assert.Equal(t, "main:chart", place.String())
		assert.Equal(t, "linked", testkit.Read(t, place.Join("lib/x.tpl").Path))
	}
	place, err := tree.Place("chart")
	require.NoError(t, err)
	require.NoError(t, tree.Close())
	assert.NoDirExists(t, place.Path)
}

func TestAnUnknownRevisionIsNamed(t *testing.T) {
	folder := testkit.Files{"a.yaml": ""}.Write(t)
	testkit.Commit(t, folder)
	_, err := revision.Open(t.Context(), "nowhere", folder)
	assert.ErrorContains(t, err, `no commit "nowhere"`)
}
