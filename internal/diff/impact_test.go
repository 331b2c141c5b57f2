package diff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestImpact(t *testing.T) {
	for name, want := range map[string]string{
		"ratchet-scalar":          finding.ImpactNewObjects,
		"ratchet-atomic-list":     finding.ImpactEdits,
		"ratchet-required-nested": finding.ImpactEdits,
		"cel-immutability-added":  finding.ImpactEdits,
		"ratchet-list-to-map":     finding.ImpactStoredObjects,
		"ratchet-type":            finding.ImpactStoredObjects,
		"ratchet-required-root":   finding.ImpactStoredObjects,
	} {
		folder := testkit.Path("testdata/diff/" + name)
		findings := edit{
			old:     testkit.Object(t, testkit.Read(t, folder+"/old.yaml")),
			updated: testkit.Object(t, testkit.Read(t, folder+"/new.yaml")),
		}.findings()
		require.Len(t, findings, 1, name)
		assert.Equal(t, want, findings[0].Impact, name)
	}
}

func TestZeroDefaultIsAnErrorOnlyIfItGetsAnObjectRefused(t *testing.T) {
	for rule, want := range map[string]finding.Severity{
		"!has(self.a) || !has(self.b)": finding.Error,
		"!has(self.b) || self.b > 0":   finding.Warning,
	} {
		crd := func(a string) *manifest.Object {
			spec := "{type: object, properties: {a: {" + a + "}, b: {type: integer}}, x-kubernetes-validations: [{rule: '" + rule + "'}]}"
			return object(t, testkit.CRD(testkit.Object(t, spec).Value))
		}
		findings := edit{old: crd("type: integer"), updated: crd("type: integer, default: 0")}.findings()
		require.Len(t, findings, 1, rule)
		assert.Equal(t, want, findings[0].Severity, rule)
	}
}
