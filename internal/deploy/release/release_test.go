package release_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func releaseOf(t *testing.T, template string) *release.Release {
	t.Helper()
	return release.Alone(source.OnDisk(testkit.Chart(template).Write(t)), release.Settings{Actions: profile.Helm()})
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
	assert.Empty(t, releaseOf(t, template).Deploy(t.Context(), envOf(c)).Result.Findings)
	assert.Equal(t, []string{"r1-false"}, stored())
	assert.Empty(t, releaseOf(t, template).Deploy(t.Context(), envOf(c)).Result.Findings)
	assert.Equal(t, []string{"r2-true"}, stored())
}

func TestFindingsNameTheUnit(t *testing.T) {
	env := envOf(cluster.New(rules.Options{Version: kube.Newest}))
	findings := releaseOf(t, `{{ fail "no" }}`).Deploy(t.Context(), env).Result.Findings
	require.NotEmpty(t, findings)
	for _, found := range findings {
		assert.Equal(t, "release default/release-name of chart app", found.Unit)
	}
}

func TestSeedFailsOnlyWithoutAManifest(t *testing.T) {
	c := cluster.New(rules.Options{Version: kube.Newest})
	_, err := releaseOf(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_Valid}}`).Seed(t.Context(), envOf(c.Fork()))
	assert.NoError(t, err)
	_, err = releaseOf(t, `a: [`).Seed(t.Context(), envOf(c.Fork()))
	assert.ErrorContains(t, err, "does not parse")
}

func envOf(c *cluster.Cluster) deploy.Env {
	return deploy.Env{Cluster: c, Profile: profile.Profile{KubeVersion: "1.34.0"}}
}
