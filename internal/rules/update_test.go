package rules

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestUpdateRefusalsAreThoseOfAWholeReplacement(t *testing.T) {
	options := Options{Version: kube.Newest}
	randomDefinition := func(t *testing.T, r *testkit.Random) Definition {
		crd := testkit.CRD(r.Schema(2))
		spec := crd["spec"].(map[string]any)
		spec["scope"] = testkit.Pick(r, "Namespaced", "Cluster")
		spec["names"].(map[string]any)["kind"] = testkit.Pick(r, "Widget", "Gadget")
		spec["versions"].([]any)[0].(map[string]any)["name"] = testkit.Pick(r, "v1", "v2")
		text, err := yaml.Marshal(crd)
		require.NoError(t, err)
		definition, _ := CRD(testkit.Object(t, string(text)), options)
		return definition
	}
	outcomes := map[bool]int{}
	testkit.Seeds(t, 100, func(t *testing.T, r *testkit.Random) {
		old, updated := randomDefinition(t, r), randomDefinition(t, r)
		if old.Refused || updated.Refused {
			return
		}
		_, want := Replacement(old.CRD, updated.Object, options)
		want = slices.DeleteFunc(want, func(f finding.Finding) bool { return f.Rule != updateRefusedRule.Name })
		assert.ElementsMatch(t, want, UpdateRefusals(old.CRD, updated, options))
		outcomes[len(want) > 0]++
	})
	assert.Len(t, outcomes, 2, "some updates must be refused, and some taken")
}
