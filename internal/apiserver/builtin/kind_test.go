package builtin_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/testkit"
)

// patchable reads Kubernetes' own discovery data, and returns whether each stable kind that takes a patch is namespaced.
func patchable(t *testing.T) map[schema.GroupVersionKind]bool {
	t.Helper()
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes").Output()
	require.NoError(t, err)
	folder := filepath.Join(strings.TrimSpace(string(module)), "api", "discovery")
	var core metav1.APIResourceList
	require.NoError(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(folder, "api__v1.json"))), &core))
	var groups discoveryv2.APIGroupDiscoveryList
	require.NoError(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(folder, "aggregated_v2.json"))), &groups))

	kinds := map[schema.GroupVersionKind]bool{}
	for _, resource := range core.APIResources {
		if slices.Contains(resource.Verbs, "patch") && !strings.Contains(resource.Name, "/") {
			kinds[schema.GroupVersionKind{Version: "v1", Kind: resource.Kind}] = resource.Namespaced
		}
	}
	stable := regexp.MustCompile(`^v\d+$`)
	for _, group := range groups.Items {
		for _, version := range group.Versions {
			for _, resource := range version.Resources {
				if slices.Contains(resource.Verbs, "patch") && stable.MatchString(version.Version) {
					kind := schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: resource.ResponseKind.Kind}
					kinds[kind] = resource.Scope == discoveryv2.ScopeNamespace
				}
			}
		}
	}
	return kinds
}

func TestEveryKindThatTakesAPatchIsThere(t *testing.T) {
	kinds := patchable(t)
	require.Greater(t, len(kinds), 60)
	for name, namespaced := range kinds {
		kind := builtin.Kind(name.GroupKind(), kube.Newest)
		if name.Kind == "CustomResourceDefinition" {
			assert.Nil(t, kind)
			continue
		}
		require.NotNil(t, kind, name)
		assert.Equal(t, name.GroupKind(), kind.GroupKind())
		assert.Equal(t, namespaced, kind.Namespaced(), name)
		assert.Contains(t, kind.Versions(), name.Version, name)
	}
}

func TestEveryServedVersionAnswersABareObject(t *testing.T) {
	for _, release := range []kube.Version{kube.Oldest, kube.Newest} {
		for _, api := range catalog.Served(release) {
			kind := builtin.Kind(api.Kind.GroupKind(), release)
			if kind == nil {
				continue
			}
			object := parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}}", api.Kind.GroupVersion(), api.Kind.Kind))
			patch, err := kind.Patch(api.Kind.Version)
			require.NoError(t, err)
			assert.Empty(t, patch.Check(object))
			for _, stored := range []map[string]any{nil, object} {
				outcome := kind.Apply(apiserver.Request{Version: api.Kind.Version, Object: object, Stored: stored})
				assert.NotEqual(t, outcome.Stored == nil, outcome.Errors == nil, api.Kind)
				for _, err := range outcome.Errors {
					assert.NotEqual(t, field.ErrorTypeInternal, err.Type, "%s in %s: %v", api.Kind, release, err)
				}
			}
		}
	}
}

func TestAKindFollowsTheRelease(t *testing.T) {
	policy := schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicy"}
	assert.Nil(t, builtin.Kind(policy, 29))
	assert.NotNil(t, builtin.Kind(policy, 30))
	assert.Nil(t, builtin.Kind(schema.GroupKind{Group: "authentication.k8s.io", Kind: "TokenReview"}, kube.Newest))

	flowSchema := schema.GroupKind{Group: "flowcontrol.apiserver.k8s.io", Kind: "FlowSchema"}
	assert.ElementsMatch(t, []string{"v1", "v1beta3"}, builtin.Kind(flowSchema, 31).Versions())
	_, err := builtin.Kind(flowSchema, 32).Patch("v1beta3")
	assert.ErrorContains(t, err, "not served by Kubernetes 1.32")
}

func TestThePatchListsEveryFault(t *testing.T) {
	patch, err := builtin.Kind(schema.GroupKind{Kind: "Pod"}, kube.Newest).Patch("v1")
	require.NoError(t, err)
	object := parse(t, `
apiVersion: v1
kind: Pod
metadata: {name: a, annotations: {scrape: false}}
spec:
  containers:
  - name: app
    securityContext: {fsGroup: 1}
    env: [{name: A}, {name: A}]
    ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}, {containerPort: 80, protocol: UDP}]
    resources: {limits: {cpu: 0.5, memory: 1Gi, pods: 1}}
    livenessProbe: {tcpSocket: {port: 80}}
    readinessProbe: {tcpSocket: {port: http}}
`)
	faults := map[string]typedpatch.FaultKind{}
	for _, fault := range patch.Check(object) {
		faults[fault.Path.String()] = fault.Kind
	}
	assert.Equal(t, map[string]typedpatch.FaultKind{
		".metadata.annotations.scrape":                typedpatch.WrongType,
		".spec.containers[0].securityContext.fsGroup": typedpatch.Undeclared,
		".spec.containers[0].env[1]":                  typedpatch.BadListItem,
		".spec.containers[0].ports[1]":                typedpatch.BadListItem,
	}, faults)

	older := patch.Without(func(model, field string) bool { return model == "io.k8s.api.core.v1.PodSpec" && field == "hostUsers" })
	object = parse(t, "spec: {hostUsers: false}")
	assert.Len(t, older.Check(object), 1)
	assert.Empty(t, patch.Check(object))
}
