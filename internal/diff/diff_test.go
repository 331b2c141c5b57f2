package diff_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/internal/testkit"
)

var options = rules.Options{Version: kube.Newest}

func TestSamplePairs(t *testing.T) {
	for _, folder := range testkit.Glob(t, "testdata/diff/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			change := pipeline.Changes{Old: folder + "/old.yaml", Paths: []string{folder + "/new.yaml"}}
			result, err := pipeline.Run(t.Context(), pipeline.Plan{Options: options, Steps: []pipeline.Step{change}})
			require.NoError(t, err)
			findings := result.Findings
			testkit.AssertWanted(t, folder, findings)
			for _, f := range findings {
				refused := f.Rule == "update-refused" || f.Rule == "invalid-default"
				breaks := f.Severity == finding.Error && !refused || f.Rule == "default-changed"
				assert.Equal(t, breaks, f.Example != "", f.Message)
			}
		})
	}
}

func object(t *testing.T, crd map[string]any) *manifest.Object {
	t.Helper()
	text, err := json.Marshal(crd)
	require.NoError(t, err)
	return testkit.Object(t, string(text))
}

// outcome lists the rules of the findings, with a + on each that has an example.
func outcome(findings []finding.Finding) string {
	var rules []string
	for _, f := range finding.Sorted(findings) {
		if f.Example != "" {
			f.Rule += "+"
		}
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}

func TestReorderedAndRedescribedIsClean(t *testing.T) {
	testkit.Seeds(t, 300, func(t *testing.T, r *testkit.Random) {
		old := r.Changed(r.Changed(r.Schema(4)))
		updated := runtime.DeepCopyJSON(old)
		testkit.EachSchema(updated, func(node map[string]any) {
			node["description"] = r.Damage("Other words.")
			for _, keyword := range []string{"required", "enum", "oneOf", "x-kubernetes-validations"} {
				list, _ := node[keyword].([]any)
				slices.Reverse(list)
			}
		})
		if definition, _ := rules.CRD(object(t, testkit.CRD(old)), options); !definition.Refused {
			assert.Empty(t, diff.CRD(definition.Object, object(t, testkit.CRD(updated)), options))
		}
	})
}

// stored returns what an endpoint makes of a resource, or nil if it refuses or prunes it.
func stored(endpoint *apiserver.Endpoint, resource map[string]any) map[string]any {
	if outcome := endpoint.Create(resource); len(endpoint.Patch.Check(resource))+len(outcome.Pruned) == 0 {
		return outcome.Stored
	}
	return nil
}

// Blind trials stand as the judge: a change that any of them breaks must not pass in silence.
func TestRandomChangesAgainstBlindTrials(t *testing.T) {
	var broken, errors, examples int
	testkit.Seeds(t, 600, func(t *testing.T, r *testkit.Random) {
		oldSpec := r.Changed(r.Schema(3))
		old, doubts := rules.CRD(object(t, testkit.CRD(oldSpec)), options)
		updated, _ := rules.CRD(object(t, testkit.CRD(r.Changed(oldSpec))), options)
		if len(doubts) > 0 || updated.Refused {
			return
		}
		findings := diff.CRD(old.Object, updated.Object, options)
		for _, f := range findings {
			if f.Severity == finding.Error {
				errors++
			}
			if f.Severity == finding.Error && f.Example != "" {
				examples++
			}
		}
		before, err := apiserver.NewEndpoint(old.CRD, "v1", options.Version)
		require.NoError(t, err)
		after, err := apiserver.NewEndpoint(updated.CRD, "v1", options.Version)
		require.NoError(t, err)
		sampler := sample.New()
		names := []string{"name", "size", "mode", "items", "type", "a.b", "x-y", "on", "k:v", "list[]"}
		sampler.Learn(&crdschema.Schema{AllOf: []crdschema.Schema{{Required: names}}})
		for draw := range 60 {
			sampler.Reset(draw)
			spec := sampler.Value(crdschema.Property(crdschema.Of(old.CRD.Spec.Versions[0]), "spec"))
			resource := map[string]any{
				"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}, "spec": spec,
			}
			if was := stored(before, resource); was != nil && !reflect.DeepEqual(was, stored(after, resource)) {
				broken++
				newDefault := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == "default-changed" })
				onlyAltered := newDefault && stored(after, resource) != nil
				require.True(t, finding.HasError(findings) || onlyAltered, "%v\nold: %s\nnew: %s\n%+v",
					spec, old.Object.Document.Text, updated.Object.Document.Text, findings)
				return
			}
		}
	})
	t.Logf("%d changes broken blindly; %d errors, %d with examples", broken, errors, examples)
	assert.Greater(t, broken, 100)
	assert.Greater(t, examples*100, errors*90)
}
