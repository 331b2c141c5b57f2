package pipeline_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

const (
	wholeCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
	wholeMap  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	wholeJSON = `{"kind": "ConfigMap", "apiVersion": "v1", "metadata": {"name": "a"}}` + "\n"
	wholeList = "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: a\nkind: List\n"
)

// slip draws a text as a hand or a failed command may leave it.
func slip(t *rapid.T, text string) string {
	at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
	lineStart := strings.LastIndexByte(text[:at], '\n') + 1
	lineEnd := at + strings.IndexByte(text[at:], '\n') + 1
	stray := rapid.SampledFrom([]string{" ", "\u00a0", "\t", "- ", "[", "\"", ":", "\n"}).Draw(t, "stray")
	return rapid.SampledFrom([]string{
		text[:at],
		text[:at] + stray + text[at:],
		text[:lineStart] + stray + text[lineStart:],
		text[:lineStart] + text[lineEnd:],
		text + wholeMap,
		wholeCRD + text,
	}).Draw(t, "text")
}

func TestEveryInputIsCheckedSkippedOrAFailure(t *testing.T) {
	folder := t.TempDir()
	good := filepath.Join(folder, "good.yaml")
	require.NoError(t, os.WriteFile(good, []byte(wholeCRD), 0o644))
	require.NoError(t, os.Mkdir(filepath.Join(folder, "searched"), 0o755))
	damaged := filepath.Join(folder, "searched", "damaged.yaml")

	rapid.Check(t, func(t *rapid.T) {
		text := slip(t, rapid.SampledFrom([]string{wholeCRD, wholeMap, wholeJSON, wholeList}).Draw(t, "whole"))
		require.NoError(t, os.WriteFile(damaged, []byte(text), 0o644))
		input := rapid.SampledFrom([]string{damaged, filepath.Dir(damaged)}).Draw(t, "input")
		step := pipeline.Files{Paths: []string{good, input}, Resources: rapid.Bool().Draw(t, "resources")}
		plan := pipeline.Plan{Steps: []pipeline.Step{step}, Options: rules.Options{Version: kube.Newest}}
		result, err := pipeline.Run(t.Context(), plan)
		require.NoError(t, err)

		checked := result.CRDs + result.Resources + result.Objects + result.Unchecked - 1
		isReported := slices.ContainsFunc(result.Findings, func(found finding.Finding) bool { return found.File == damaged })
		require.True(t, checked > 0 || isReported || len(result.Skipped)+len(result.Failures) > 0, "nothing is said of it")
		if strings.HasPrefix(text, wholeCRD) && strings.Count(text, "\nkind: ") > 1 {
			require.True(t, isReported, "the first of two objects is lost")
		}
	})
}

// accounted counts what a result has checked, or has said that it did not.
func accounted(result finding.Result) int {
	return result.CRDs + result.Resources + result.Objects + result.Unchecked
}

// requireAccountedFor compares the results without and with a file that holds at least a part of an object.
func requireAccountedFor(t *rapid.T, without, with finding.Result) {
	isSaid := len(with.Findings)+len(with.Skipped)+len(with.Notes)+len(with.Failures) > 0
	require.True(t, isSaid || accounted(with) > accounted(without), "nothing is said of it")
}

func drawDamaged(t *rapid.T) string {
	text := slip(t, rapid.SampledFrom([]string{wholeCRD, wholeMap, wholeJSON, wholeList}).Draw(t, "whole"))
	if !strings.Contains(text, "ConfigMap") && !strings.Contains(text, "CustomResourceDefinition") {
		t.Skip("no object is left")
	}
	return text
}

func TestEveryFileOfAChartIsCheckedSkippedOrAFailure(t *testing.T) {
	files := testkit.Chart(strings.Replace(wholeMap, "name: a", "name: other", 1))
	files["charts/sub/Chart.yaml"] = "{apiVersion: v2, name: sub, version: 1.0.0}"
	places := []string{"templates/b.yaml", "charts/sub/templates/b.yaml", "crds/b.yaml", "charts/sub/crds/b.yaml"}
	assertEachAccountedFor(t, files, places, func(folder string) pipeline.Step { return pipeline.Charts{Paths: []string{folder}} })
}

func TestEveryFileOfAPlatformIsCheckedSkippedOrAFailure(t *testing.T) {
	files := testkit.Files{
		"apps/other.yaml":  strings.Replace(wholeMap, "name: a", "name: other", 1),
		"chart/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
		"cluster/units.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./apps, targetNamespace: default, sourceRef: {kind: GitRepository, name: flux-system}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: flux-system}
spec: {interval: 1h, chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}}
`,
	}
	places := []string{"cluster/b.yaml", "apps/b.yaml", "apps/deep/b.yml", "chart/templates/b.yaml", "chart/crds/b.yaml"}
	assertEachAccountedFor(t, files, places, func(folder string) pipeline.Step {
		return pipeline.Platform{Root: folder, Entry: filepath.Join(folder, "cluster"), Charts: folder}
	})
}

// assertEachAccountedFor adds a damaged file to some sound ones, at any of the places.
func assertEachAccountedFor(t *testing.T, sound testkit.Files, places []string, step func(folder string) pipeline.Step) {
	folder := sound.Write(t)
	plan := pipeline.Plan{Steps: []pipeline.Step{step(folder)}}
	without := run(t, plan)
	silent := finding.Result{Counts: without.Counts, Coverage: without.Coverage, Graph: without.Graph, Flux: without.Flux}
	require.Equal(t, silent, without, "the sound files must draw no word")

	rapid.Check(t, func(drawing *rapid.T) {
		place := rapid.SampledFrom(places).Draw(drawing, "place")
		testkit.Files{place: drawDamaged(drawing)}.WriteTo(t, folder)
		defer func() { require.NoError(t, os.Remove(filepath.Join(folder, place))) }()
		requireAccountedFor(drawing, without, run(t, plan))
	})
}
