package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestPlatformsOpenWhole(t *testing.T) {
	c := loadAmong(t, testkit.Read(t, testkit.Path("testdata/formats/v1/crdgate-platforms.yaml")))
	assert.Equal(t, []config.Platform{{
		Entry: "../packages/core/platform", Root: "../packages", UpgradeFrom: "../released/packages", Charts: "../.cache/charts",
		With: []string{"../test/bootstrap.yaml"}, Values: []string{"../test/platform.yaml"},
		Set: []string{"bundles.system.enabled=true"}, Namespace: "cozy-system", Release: "platform",
		Provides: []config.Provides{{
			Unit:    "HelmRelease/kube-system/cilium",
			Kinds:   []string{"cilium.io/*"},
			Objects: []string{"Secret/kube-system/hubble-*", "StorageClass/local"},
		}},
	}}, c.Platforms)
}

func TestAPlatformAloneLeavesNothingToValidate(t *testing.T) {
	assert.Empty(t, loadAmong(t, "platforms: [{entry: clusters/a}]").Targets())
}

func TestProvidesMatches(t *testing.T) {
	provides := config.Provides{Kinds: []string{"cilium.io/*"}, Objects: []string{"Secret/*/tls-*", "*/local"}}
	assert.True(t, provides.MatchesKind(schema.GroupKind{Group: "cilium.io", Kind: "CiliumNode"}))
	assert.False(t, provides.MatchesKind(schema.GroupKind{Group: "x.cilium.io", Kind: "CiliumNode"}))
	assert.True(t, provides.MatchesObject("Secret", "apps", "tls-web"))
	assert.True(t, provides.MatchesObject("StorageClass", "", "local"))
	assert.False(t, provides.MatchesObject("Secret", "apps", "local"))
	assert.False(t, provides.MatchesObject("ConfigMap", "apps", "tls-web"))
}

func TestPlatformMistakes(t *testing.T) {
	_, err := load(t, "platforms:\n- root: a")
	assert.ErrorContains(t, err, ":2:3: a platform needs an entry")
	for provides, want := range map[string]string{
		"kinds: [a/b]":                                "needs a unit",
		"unit: HelmRelease/a/b":                       "needs kinds or objects",
		"unit: HelmRelease/a, kinds: [a/b]":           `the unit "HelmRelease/a" must be written as`,
		"unit: Deployment/a/b, kinds: [a/b]":          `the unit "Deployment/a/b" must be written as`,
		"unit: HelmRelease/a/b, kinds: [Widget]":      "must be written as GROUP/KIND",
		"unit: HelmRelease/a/b, kinds: ['a/[b']":      "malformed",
		"unit: HelmRelease/a/b, objects: [Secret//a]": "must be written as KIND/NAMESPACE/NAME",
	} {
		_, err := load(t, "platforms: [{entry: a, provides: [{"+provides+"}]}]")
		assert.ErrorContains(t, err, want)
	}
}
