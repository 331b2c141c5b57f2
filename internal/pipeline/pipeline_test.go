package pipeline_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/testkit"
)

func rulesOf(result finding.Result) (names []string) {
	for _, f := range result.Findings {
		names = append(names, f.Rule)
	}
	return names
}

func TestStepsOverTheSameFilesSayEachThingOnce(t *testing.T) {
	crd := testkit.Read(t, testkit.Path("testdata", "resources", "crd.yaml"))
	files := testkit.Chart(crd)
	files["templates/other.yaml"] = strings.NewReplacer("things", "others", "Thing", "Other").Replace(crd)
	files["templates/c.yaml"] = "{{/* only a template */}}"
	t.Chdir(files.Write(t))
	testkit.Commit(t, ".")
	require.NoError(t, os.Remove("templates/other.yaml"))
	testkit.Chart(strings.Replace(crd, "minimum: 1", "minimum: 5", 1)).WriteTo(t, ".")

	here := []string{"."}
	result := run(t, pipeline.Plan{Base: "main", Steps: []pipeline.Step{
		pipeline.Files{Paths: here}, pipeline.Charts{Paths: here}, pipeline.Changes{Paths: here, Supplement: true},
	}})
	require.Equal(t, []string{"validation-tightened", "crd-deleted"}, rulesOf(result))
	assert.Equal(t, "main", result.Findings[1].Revision)
	assert.Empty(t, result.Skipped)
	assert.Empty(t, result.Failures)
}

func TestAStepThatCannotStartIsAFailureAmongOthers(t *testing.T) {
	broken := pipeline.Changes{Old: "nowhere", Paths: []string{"nowhere"}}
	_, err := pipeline.Run(t.Context(), pipeline.Plan{Steps: []pipeline.Step{broken}})
	require.ErrorContains(t, err, "cannot read nowhere")

	sound := pipeline.Files{Paths: []string{testkit.Path("testdata", "resources", "crd.yaml")}}
	result := run(t, pipeline.Plan{Steps: []pipeline.Step{sound, broken}})
	assert.Equal(t, 1, result.CRDs)
	assert.Len(t, result.Failures, 1)
}
