package pipeline_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestEachChartGetsItsOwnSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"open", "complete", "skipped"} {
		testkit.Chart("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}").WriteTo(t, name)
	}
	settingsFor := func(chart string) (releases []pipeline.Charts, skip string) {
		var settings pipeline.Charts
		switch chart {
		case "complete":
			settings.Installed = []string{}
		case "skipped":
			skip = "retired"
		}
		return []pipeline.Charts{settings}, skip
	}
	result := run(t, pipeline.Plan{Steps: []pipeline.Step{pipeline.Charts{Paths: []string{"."}, SettingsFor: settingsFor}}})
	assert.Equal(t, 2, result.Charts)
	assert.Equal(t, []finding.Skip{{File: "skipped", Reason: "retired"}}, result.Skipped)
	require.Len(t, result.Findings, 1, "a kind is missing only from a cluster that is known in full")
	assert.Equal(t, filepath.Join("complete", "templates", "a.yaml"), result.Findings[0].File)
}
