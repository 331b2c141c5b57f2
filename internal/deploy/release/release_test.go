package release_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func releaseOf(t *testing.T, template string) *release.Release {
	t.Helper()
	return release.New(source.OnDisk(testkit.Chart(template).Write(t)), release.Settings{})
}

func TestASecondDeploymentIsAnUpgrade(t *testing.T) {
	c := cluster.New(rules.Options{Version: kube.Newest})
	stored := func() (names []string) {
		for _, object := range c.List(schema.GroupKind{Kind: "ConfigMap"}, "") {
			names = append(names, object.ID.Name)
		}
		return names
	}
	const template = `{apiVersion: v1, kind: ConfigMap, metadata: {name: r{{ .Release.Revision }}-{{ .Release.IsUpgrade }} }}`
	assert.Empty(t, releaseOf(t, template).Deploy(c).Result.Findings)
	assert.Equal(t, []string{"r1-false"}, stored())
	assert.Empty(t, releaseOf(t, template).Deploy(c).Result.Findings)
	assert.Equal(t, []string{"r2-true"}, stored())
}

func TestFindingsNameTheUnit(t *testing.T) {
	findings := releaseOf(t, `{{ fail "no" }}`).Deploy(cluster.New(rules.Options{Version: kube.Newest})).Result.Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "release default/release-name of chart app", findings[0].Unit)
}

func TestAssumeFailsOnlyWithoutAManifest(t *testing.T) {
	c := cluster.New(rules.Options{Version: kube.Newest})
	_, err := releaseOf(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_Valid}}`).Assume(c.Fork())
	assert.NoError(t, err)
	_, err = releaseOf(t, `a: [`).Assume(c.Fork())
	assert.ErrorContains(t, err, "does not parse")
}
