package kinds_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/flux/kinds"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var options = rules.Options{Version: kube.Newest}

func TestAServerTakesEveryDefinition(t *testing.T) {
	definitions := kinds.Definitions(options)
	require.Len(t, definitions, 15)
	for _, definition := range definitions {
		assert.Equal(t, "flux bootstrap", definition.Object.Where())
		assert.Len(t, definition.Versions(), 1, definition.Object.Name())
		assert.NotNil(t, cluster.Define(definition.Object, options).Kind, definition.Object.Name())
	}
}

func TestObjectsAreJudged(t *testing.T) {
	c := cluster.New(options)
	for _, definition := range kinds.Definitions(options) {
		c.Put(cluster.Write{Object: definition.Object, Definition: definition})
	}
	const source = "apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, "
	for fields, want := range map[string][]string{
		source + "spec: {url: 'https://example.com'}":                                   nil,
		source + "spec: {url: 'https://example.com', interva: 1m}":                      {"undeclared-key"},
		"apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease":                 {"version-not-served"},
		"apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Alert, spec: {a: b}": nil,
	} {
		object := testkit.Object(t, "{metadata: {name: a, namespace: default}, "+fields+"}")
		answer := c.Write(cluster.Write{Object: object, Manager: "test", DryRun: true})
		assert.True(t, answer.Judged, fields)
		var found []string
		for _, f := range answer.Findings {
			found = append(found, f.Rule)
		}
		assert.Equal(t, want, found, fields)
	}
}

func BenchmarkDefinitions(b *testing.B) {
	for b.Loop() {
		kinds.Definitions(options)
	}
}
