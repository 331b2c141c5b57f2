package pipeline_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/testkit"
)

func runOnRange(t *testing.T, text, stdin string, step pipeline.Step) finding.Result {
	t.Helper()
	releases, err := kube.ParseRange(text)
	require.NoError(t, err)
	plan := pipeline.Plan{Stdin: strings.NewReader(stdin), Steps: []pipeline.Step{step}, Releases: releases}
	result, err := pipeline.Run(t.Context(), plan)
	require.NoError(t, err)
	require.Empty(t, result.Failures)
	return words.Result(result)
}

func TestAFindingNamesItsReleasesUnlessItHoldsForAll(t *testing.T) {
	crd := testkit.Read(t, testkit.Path("testdata", "crds", "ver-cel-ip.yaml"))
	stdin := pipeline.Files{Paths: []string{"-"}}

	some := runOnRange(t, "1.29..1.32", crd, stdin)
	require.Len(t, some.Findings, 1)
	assert.Equal(t, []string{"1.29", "1.30"}, some.Findings[0].KubeVersions)
	assert.Contains(t, some.Findings[0].Message, "(on Kubernetes 1.29..1.30)")
	assert.Equal(t, finding.Counts{Files: 1, CRDs: 1}, some.Counts)

	all := runOnRange(t, "1.29..1.30", crd, stdin)
	require.Len(t, all.Findings, 1)
	assert.Empty(t, all.Findings[0].KubeVersions)
	assert.NotContains(t, all.Findings[0].Message, "(on Kubernetes")
}

func TestARangeShowsABreakThatOnlyNewerReleasesEnforce(t *testing.T) {
	old := testkit.Read(t, testkit.Path("testdata", "releases", "int32-old.yaml"))
	change := pipeline.Changes{Old: "-", Paths: []string{testkit.Path("testdata", "releases", "int32-new.yaml")}}
	assert.False(t, finding.HasError(runOnRange(t, "1.31", old, change).Findings))

	result := runOnRange(t, "1.31..1.37", old, change)
	require.Len(t, result.Findings, 1)
	assert.Equal(t, finding.Error, result.Findings[0].Severity)
	assert.Contains(t, result.Findings[0].KubeVersions, "1.37")
	assert.NotContains(t, result.Findings[0].KubeVersions, "1.31")
}
