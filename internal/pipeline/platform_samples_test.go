package pipeline_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/txtar"

	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/testkit"
)

// unpackPlatform writes an archive that holds the trees new and, perhaps, old. The entry of each is its folder cluster.
func unpackPlatform(t *testing.T, archive, folder string) pipeline.Platform {
	t.Helper()
	step := pipeline.Platform{Root: folder + "/new", Entry: folder + "/new/cluster", Charts: t.TempDir()}
	step.FetchCommand = "crdgate fetch"
	files := testkit.Files{}
	for _, file := range txtar.Parse([]byte(testkit.Read(t, archive))).Files {
		files[file.Name] = string(file.Data)
		if strings.HasPrefix(file.Name, "old/") {
			step.UpgradeFrom = folder + "/old"
		}
	}
	files.WriteTo(t, folder)
	return step
}

func TestSamplePlatforms(t *testing.T) {
	t.Chdir(t.TempDir())
	var got strings.Builder
	for _, archive := range testkit.Glob(t, "testdata/platforms/*.txtar") {
		name := strings.TrimSuffix(filepath.Base(archive), ".txtar")
		plan := pipeline.Plan{Steps: []pipeline.Step{unpackPlatform(t, archive, name)}}
		var first, second strings.Builder
		describe(t, &first, name, run(t, plan))
		describe(t, &second, name, run(t, plan))
		assert.Equal(t, first.String(), second.String(), "two runs differ")
		got.WriteString(first.String())
	}
	assertGolden(t, "platforms.golden", got.String())
}
