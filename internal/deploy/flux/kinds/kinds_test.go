package kinds_test

import (
	"fmt"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	automationv1 "github.com/fluxcd/image-automation-controller/api/v1"
	reflectorv1 "github.com/fluxcd/image-reflector-controller/api/v1"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	notificationv1 "github.com/fluxcd/notification-controller/api/v1"
	notificationv1beta3 "github.com/fluxcd/notification-controller/api/v1beta3"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	watcherv1beta1 "github.com/fluxcd/source-watcher/api/v2/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/flux/kinds"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var options = rules.Options{Version: kube.Newest}

func clusterWith(minor int) *cluster.Cluster {
	c := cluster.New(options)
	for _, definition := range kinds.Definitions(minor, options) {
		c.Put(cluster.Write{Object: definition.Object, Definition: definition})
	}
	return c
}

func TestEveryKindOfTheAPIModulesIsServed(t *testing.T) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(helmv2.AddToScheme, kustomizev1.AddToScheme, sourcev1.AddToScheme,
		notificationv1.AddToScheme, notificationv1beta3.AddToScheme, reflectorv1.AddToScheme, automationv1.AddToScheme,
		watcherv1beta1.AddToScheme)
	require.NoError(t, builder.AddToScheme(scheme))
	c, count := clusterWith(profile.NewestFlux), 0
	for list := range scheme.AllKnownTypes() {
		if kind, isList := strings.CutSuffix(list.Kind, "List"); isList && strings.HasSuffix(list.Group, ".fluxcd.io") {
			assert.True(t, c.Serves(list.GroupVersion().WithKind(kind)), kind)
			count++
		}
	}
	assert.Len(t, kinds.Definitions(profile.NewestFlux, options), count)
}

func TestAServerTakesEveryDefinition(t *testing.T) {
	for minor := profile.OldestFlux; minor <= profile.NewestFlux; minor++ {
		for _, definition := range kinds.Definitions(minor, options) {
			assert.Equal(t, "flux bootstrap", definition.Object.Where())
			assert.NotNil(t, cluster.Define(definition.Object, options).Kind, "%s of 2.%d", definition.Object.Name(), minor)
		}
	}
}

func TestObjectsAreJudgedByTheirRelease(t *testing.T) {
	const (
		source  = "apiVersion: source.toolkit.fluxcd.io/%s, kind: %s, spec: {url: 'oci://example.com/a', interval: 1h, %s}"
		release = "apiVersion: helm.toolkit.fluxcd.io/%s, kind: HelmRelease, " +
			"spec: {interval: 1h, chartRef: {kind: HelmChart, name: a}, %s}"
		alert = "apiVersion: notification.toolkit.fluxcd.io/%s, kind: Alert, " +
			"spec: {providerRef: {name: a}, eventSources: [{kind: FluxInstance, name: a}], %s}"
	)
	for _, test := range []struct {
		minor        int
		fields, want string
	}{
		{9, fmt.Sprintf(source, "v1", "HelmRepository", ""), ""},
		{9, fmt.Sprintf(source, "v1", "HelmRepository", "interva: 1m"), "undeclared-key"},
		{5, fmt.Sprintf(source, "v1", "OCIRepository", ""), "version-not-served"},
		{5, fmt.Sprintf(source, "v1beta2", "OCIRepository", ""), ""},
		{7, fmt.Sprintf(source, "v1beta2", "OCIRepository", ""), ""},
		{8, fmt.Sprintf(source, "v1beta2", "OCIRepository", ""), "version-not-served"},
		{6, fmt.Sprintf(release, "v2beta1", ""), ""},
		{7, fmt.Sprintf(release, "v2beta1", ""), "version-not-served"},
		{6, fmt.Sprintf(release, "v2beta2", "postRenderers: [{kustomize: {patchesStrategicMerge: [{}]}}]"), "dropped-key"},
		{7, fmt.Sprintf(release, "v2", "install: {serverSideApply: true}"), "undeclared-key"},
		{8, fmt.Sprintf(release, "v2", "install: {serverSideApply: true}"), ""},
		{9, fmt.Sprintf(alert, "v1beta3", ""), ""},
		{9, fmt.Sprintf(alert, "v1beta3", "eventSeverty: info"), "undeclared-key"},
		{8, fmt.Sprintf(alert, "v1beta2", ""), ""},
	} {
		object := testkit.Object(t, "{metadata: {name: a, namespace: default}, "+test.fields+"}")
		answer := clusterWith(test.minor).Write(cluster.Write{Object: object, Manager: "test", DryRun: true})
		var found []string
		for _, f := range answer.Findings {
			found = append(found, f.Rule)
		}
		assert.True(t, answer.Judged, test.fields)
		assert.Equal(t, test.want, strings.Join(found, " "), "2.%d: %s", test.minor, test.fields)
	}
}

func BenchmarkDefinitions(b *testing.B) {
	for b.Loop() {
		kinds.Definitions(profile.NewestFlux, options)
	}
}
