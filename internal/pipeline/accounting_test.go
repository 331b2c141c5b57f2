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
		result, err := pipeline.Run(pipeline.Plan{Steps: []pipeline.Step{step}, Options: rules.Options{Version: kube.Newest}})
		require.NoError(t, err)

		checked := result.CRDs + result.Resources + result.Objects + result.Unchecked - 1
		isReported := slices.ContainsFunc(result.Findings, func(found finding.Finding) bool { return found.File == damaged })
		require.True(t, checked > 0 || isReported || len(result.Skipped)+len(result.Failures) > 0, "nothing is said of it")
		if strings.HasPrefix(text, wholeCRD) && strings.Count(text, "\nkind: ") > 1 {
			require.True(t, isReported, "the first of two objects is lost")
		}
	})
}
