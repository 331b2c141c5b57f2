package pipeline_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

// withGo validates the CRDs of a folder together with their Go.
func withGo(t *testing.T, crds, pattern string) finding.Result {
	t.Helper()
	paths := []string{crds}
	steps := []pipeline.Step{pipeline.Files{Paths: paths}, &pipeline.GoTypes{Patterns: []string{pattern}, Paths: paths}}
	result, err := pipeline.Run(t.Context(), pipeline.Plan{Steps: steps, Options: rules.Options{Version: kube.Newest}})
	require.NoError(t, err)
	require.Empty(t, result.Failures)
	return words.Result(result.Sorted())
}

func TestSampleGoTypes(t *testing.T) {
	for _, name := range []string{"markers", "trips", "constants"} {
		t.Run(name, func(t *testing.T) {
			folder := testkit.Path("testdata", "gotypes", name)
			result := withGo(t, testkit.GenerateCRDs(t, folder), folder)
			testkit.AssertWantedInGo(t, folder, result.Findings)
			assert.Empty(t, result.Notes)
		})
	}
}

func ofRule(result finding.Result, rule finding.Rule) (messages []string) {
	for _, f := range result.Findings {
		if f.Rule == rule.Name {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

func TestNoReleaseOfControllerGenIsStale(t *testing.T) {
	folder := testkit.Path("testdata", "gotypes", "releases")
	stamp := regexp.MustCompile(`(?m)^    controller-gen.kubebuilder.io/version: .*$`)
	ignoredIn := map[string]int{"v0.16.yaml": 3, "v0.19.yaml": 1, "v0.21.yaml": 1, "v0.23.yaml": 1}
	for name, ignored := range ignoredIn {
		t.Run(name, func(t *testing.T) {
			result := withGo(t, filepath.Join(folder, name), folder)
			assert.Empty(t, ofRule(result, rules.StaleCRD))
			// The old ones lack some of the markers, and the new ones drop the enum of Tier's field.
			assert.Len(t, ofRule(result, rules.IgnoredMarker), ignored)

			unstamped := stamp.ReplaceAllString(testkit.Read(t, filepath.Join(folder, name)), "    other: a")
			assert.Empty(t, ofRule(withGo(t, testkit.Files{"crd.yaml": unstamped}.Write(t), folder), rules.StaleCRD))
		})
	}
}

func TestEachDifferenceFromTheGoIsStale(t *testing.T) {
	folder := testkit.Path("testdata", "gotypes", "releases")
	fresh := testkit.Read(t, filepath.Join(folder, "v0.19.yaml"))
	edits := []struct{ old, updated, message string }{
		{"              word:", "              words:", "spec.word is in the Go, where the CRD has words (renamed?)"},
		{"              word:", "              count: {type: integer}\n              word:", "spec.count is in the CRD and no longer"},
		{"maxLength: 4", "maxLength: 5", "spec.word: the Go says maxLength: 4, and the CRD says maxLength: 5"},
		{"maxLength: 4", "title: a", "spec.word: the Go says maxLength: 4, and the CRD does not"},
		{"maxLength: 4", "maxLength: 4\n                minLength: 1", "the CRD says minLength: 1, and the Go does not"},
		{"            - part\n", "", "spec.part: the Go says that it is required"},
		{"size() <=", "size() >=", "the Go says the rule"},
		{"at most one of", "one of", "with another message"},
		{"                  - tin\n", "", "the Go says enum"},
		{"format: int64\n                    type: integer", "type: string", `the Go says type: "integer"`},
		{"scope: Namespaced", "scope: Cluster", `spec.scope is "Cluster" in the CRD`},
		{"    - wd\n", "    - wg\n", "shortNames"},
		{"team: a", "team: b", "labels.team"},
		{"      status: {}", "      {}", "subresources"},
		{"jsonPath: .spec.tier", "jsonPath: .spec.name", "lacks the column Tier"},
		{"served: true", "served: false", "served is false"},
		{"    kind: Widget", "    kind: Gadget", "no longer have the kind Gadget"},
		{"  annotations:\n", "  annotations:\n    options.cozystack.io/fields: spec.name:plan\n", "and no marker does"},
	}
	// Loading the Go takes most of the time, so each CRD is a file of one run.
	files := testkit.Files{}
	for i, edit := range edits {
		require.Contains(t, fresh, edit.old)
		files[fmt.Sprint(i, ".yaml")] = strings.Replace(fresh, edit.old, edit.updated, 1)
	}
	result := withGo(t, files.Write(t), folder)
	for i, edit := range edits {
		own := slices.DeleteFunc(slices.Clone(result.Findings), func(f finding.Finding) bool {
			return filepath.Base(f.File) != fmt.Sprint(i, ".yaml")
		})
		if messages := ofRule(finding.Result{Findings: own}, rules.StaleCRD); assert.Len(t, messages, 1, edit.message) {
			assert.Contains(t, messages[0], edit.message)
		}
	}
}
