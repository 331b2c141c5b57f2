package pipeline_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/cozystack/crdgate/internal/explore"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func explored(t *testing.T, files testkit.Files) finding.Result {
	t.Helper()
	files["Chart.yaml"] = cmp.Or(files["Chart.yaml"], "{apiVersion: v2, name: app, version: 1.0.0}")
	files["templates/_pod.tpl"] = testkit.Read(t, testkit.Path("testdata/explore/pod.tpl"))
	return run(t, pipeline.Plan{Explore: true, Steps: []pipeline.Step{pipeline.Charts{Paths: []string{files.Write(t)}}}})
}

func TestExploringFindsEachFaultOnceAndNoOther(t *testing.T) {
	charts := map[string]testkit.Files{}
	for _, path := range testkit.Glob(t, "testdata/explore/*.txtar") {
		for _, file := range txtar.Parse([]byte(testkit.Read(t, path))).Files {
			chart, name, _ := strings.Cut(file.Name, "/")
			if charts[chart] == nil {
				charts[chart] = testkit.Files{}
			}
			charts[chart][name] = string(file.Data)
		}
	}
	for name, files := range charts {
		t.Run(name, func(t *testing.T) {
			result := explored(t, files)
			require.Zero(t, result.Count(finding.Error), "%v", result.Findings)
			var got, messages string
			for _, found := range result.Findings {
				if found.Rule == rules.BreaksWithValues.Name {
					conditions, _, _ := strings.Cut(found.Message, ": ")
					got += fmt.Sprintf("%s:%d %s\n", filepath.Base(found.File), found.Line, conditions)
					messages += found.Message
				}
			}
			assert.Equal(t, files["want"], got, messages)
			assert.Greater(t, result.Variants, 2)
		})
	}
}

func TestExploringEndsAtItsBudgetAndSaysSo(t *testing.T) {
	var template strings.Builder
	template.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n")
	for i := range explore.Budget + 100 {
		fmt.Fprintf(&template, "{{ if .Values.on%d }}  key%[1]d: a{{ end }}\n", i)
	}
	result := explored(t, testkit.Files{"templates/a.yaml": template.String()})
	assert.LessOrEqual(t, result.Variants, explore.Budget)
	assert.Equal(t, 2*(explore.Budget+100), result.Branches)
	assert.Less(t, result.BranchesReached, result.Branches)
	require.Len(t, result.Notes, 1)
	assert.Contains(t, result.Notes[0].Message, "past the budget")
}
