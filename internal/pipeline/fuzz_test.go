package pipeline_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/testkit"
)

// spoilOne spoils one of the files beneath a folder.
func spoilOne(t *testing.T, random *testkit.Random, folder string) {
	t.Helper()
	var paths []string
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	path := testkit.Pick(random, paths...)
	text := random.Spoil(testkit.Read(t, path))
	t.Logf("%s:\n%s", path, text)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// requireNoCrash also fails on a panic that the pipeline caught.
func requireNoCrash(t *testing.T, step pipeline.Step) {
	t.Helper()
	result, err := tryRun(t, pipeline.Plan{Steps: []pipeline.Step{step}})
	if err != nil {
		result.Fail(err)
	}
	messages := result.Failures
	for _, found := range result.Findings {
		messages = append(messages, found.Message)
	}
	for _, message := range messages {
		require.NotRegexp(t, "internal error|runtime error", message)
	}
}

func FuzzPlatform(f *testing.F) {
	testkit.Fuzz(f, 100, func(t *testing.T, random *testkit.Random) {
		archive, folder := testkit.Pick(random, testkit.Glob(t, "testdata/platforms/*.txtar")...), t.TempDir()
		t.Log(archive)
		step := unpackPlatform(t, archive, folder)
		spoilOne(t, random, folder)
		requireNoCrash(t, step)
	})
}

func FuzzRelease(f *testing.F) {
	testkit.Fuzz(f, 30, func(t *testing.T, random *testkit.Random) {
		sample := testkit.Pick(random, testkit.SampleReleases(t, t.TempDir())...)
		spoilOne(t, random, filepath.Dir(sample.New))
		requireNoCrash(t, pipeline.Charts{Paths: []string{sample.New}, UpgradeFrom: sample.Old})
	})
}

func FuzzBuiltIns(f *testing.F) {
	testkit.Fuzz(f, 100, func(t *testing.T, random *testkit.Random) {
		sample := testkit.Pick(random, testkit.Glob(t, "testdata/builtin/*/*.yaml")...)
		folder := testkit.Files{"object.yaml": testkit.Read(t, sample)}.Write(t)
		spoilOne(t, random, folder)
		requireNoCrash(t, pipeline.Files{Paths: []string{folder}, Resources: true})
	})
}
