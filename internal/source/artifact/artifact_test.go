package artifact_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/testkit"
)

func pack(t *testing.T, files testkit.Files, ignore string) *artifact.Artifact {
	t.Helper()
	return artifact.FromTree(source.Place{Path: files.Write(t), Name: "repo"}, artifact.Packing{Ignore: ignore})
}

func pathsOf(t *testing.T, a *artifact.Artifact) []string {
	t.Helper()
	paths, err := a.Paths(".")
	require.NoError(t, err)
	return paths
}

func TestIgnoredFilesAreLeftOut(t *testing.T) {
	files := testkit.Files{"a.png": "", ".git/HEAD": "", ".gitignore": "", "b/.sops.yaml": "", "b/c/d.yaml": "", "e.yaml": ""}
	assert.Equal(t, []string{"b/c/d.yaml", "e.yaml"}, pathsOf(t, pack(t, files, "")))
	assert.Equal(t, []string{"b/c/d.yaml"}, pathsOf(t, pack(t, files, "/*\n!/b/c/")))

	// Any pattern takes the place of the default ones.
	files["b/.sourceignore"] = "c/\ne.yaml"
	packed := pack(t, files, "")
	assert.Equal(t, []string{"a.png", "b/.sops.yaml", "b/.sourceignore", "e.yaml"}, pathsOf(t, packed))
	assert.False(t, packed.IsDir("b/c"))
}

func TestOnlyAPlainFolderFollowsLinks(t *testing.T) {
	root := testkit.Files{"a/b.yaml": "b"}.Write(t)
	require.NoError(t, os.Symlink("a", filepath.Join(root, "link")))
	_, err := artifact.FromTree(source.OnDisk(root), artifact.Packing{}).Read("link/b.yaml")
	require.ErrorIs(t, err, fs.ErrNotExist)
	file, err := artifact.FromFolder(root, source.OnDisk).Read("link/b.yaml")
	require.NoError(t, err)
	assert.Equal(t, "b", string(file.Data))
}

var repository = testkit.Files{
	"app/values.yaml": "a: {b: 1, c: [1]}", "app/prod.yaml": "a: {c: [2]}", "app/docs/x.md": "", "app/t/y.yaml": "", "lib/z.tpl": "",
}

func generate(t *testing.T, copies ...artifact.Copy) (*artifact.Artifact, error) {
	t.Helper()
	return artifact.Generate(map[string]*artifact.Artifact{"r": pack(t, repository, "")}, copies)
}

func TestCopies(t *testing.T) {
	for _, test := range []struct {
		from, to      string
		exclude, want []string
	}{
		{"app/**", "", nil, []string{"docs/x.md", "prod.yaml", "t/y.yaml", "values.yaml"}},
		{"app/**", "o/", []string{"*.yaml"}, []string{"o/docs/x.md"}},
		{"app/**", "", []string{"docs/**", "**/{prod,y}.yaml"}, []string{"values.yaml"}},
		{"app/*.yaml", "o/", nil, []string{"o/app/prod.yaml", "o/app/values.yaml"}},
		{"lib/", "o", nil, []string{"o/lib/z.tpl"}},
		{"lib/z.tpl", "o/", nil, []string{"o/z.tpl"}},
		{"lib/z.tpl", "o", nil, []string{"o"}},
		{"**", "", []string{"app"}, []string{"lib/z.tpl"}},
	} {
		generated, err := generate(t, artifact.Copy{From: "@r/" + test.from, To: "@artifact/" + test.to, Exclude: test.exclude})
		require.NoError(t, err)
		assert.Equal(t, test.want, pathsOf(t, generated), "%+v", test)
	}
}

func TestMergeAndPlaces(t *testing.T) {
	for strategy, want := range map[string]string{"Merge": "a: {b: 1, c: [2]}", "Overwrite": "a: {c: [2]}"} {
		generated, err := generate(t,
			artifact.Copy{From: "@r/app/**", To: "@artifact/chart/"},
			artifact.Copy{From: "@r/lib/**", To: "@artifact/chart/charts/lib/"},
			artifact.Copy{From: "@r/app/prod.yaml", To: "@artifact/chart/values.yaml", Strategy: strategy})
		require.NoError(t, err)
		values, err := generated.Read("chart/values.yaml")
		require.NoError(t, err)
		assert.YAMLEq(t, want, string(values.Data))
		assert.Equal(t, filepath.Join("repo", "app"), generated.PlaceOf("chart").Name)
		files, err := generated.Files("chart/charts")
		require.NoError(t, err)
		require.Len(t, files, 1)
		assert.Equal(t, "lib/z.tpl", files[0].Path)
		assert.Equal(t, filepath.Join("repo", "lib", "z.tpl"), files[0].Place.Name)
	}
}

func TestCopiesThatFail(t *testing.T) {
	for want, operation := range map[string]artifact.Copy{
		"no source has the alias":     {From: "@other/app", To: "@artifact/"},
		"must start with @artifact/":  {From: "@r/app", To: "out"},
		"does not exist":              {From: "@r/gone", To: "@artifact/"},
		"no file matches":             {From: "@r/gone/**", To: "@artifact/"},
		"is excluded":                 {From: "@r/lib/**", To: "@artifact/", Exclude: []string{"*"}},
		"leads out":                   {From: "@r/../app", To: "@artifact/"},
		errors.ErrUnsupported.Error(): {From: "@r/app", To: "@artifact/", Strategy: "Extract"},
	} {
		_, err := generate(t, operation)
		assert.ErrorContains(t, err, want)
	}
}
