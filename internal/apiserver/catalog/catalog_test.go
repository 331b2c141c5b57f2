package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestTablesReachTheLinkedRelease(t *testing.T) {
	assert.Contains(t, Discovery(kube.Newest), "apps/v1/Scale", "run: go run ./hack/cataloggen")
}

func TestServedAndOptional(t *testing.T) {
	cases := []struct {
		apiVersion, kind string
		release          kube.Version
		served, optional bool
	}{
		{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", 31, true, false},
		{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", 32, false, false},
		{"admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy", 29, false, true},
		{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", 29, false, false},
		{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", 30, true, false},
		{"apps/v1", "Scale", 34, false, false},
	}
	for _, c := range cases {
		kind := schema.FromAPIVersionAndKind(c.apiVersion, c.kind)
		assert.Equal(t, c.served, slices.ContainsFunc(Served(c.release), func(api API) bool { return api.Kind == kind }), c)
		assert.Equal(t, c.optional, IsOptional(kind, c.release), c)
	}
}

func TestEveryVersionOfAKindHasOneScope(t *testing.T) {
	for _, resource := range resources {
		namespaced, known := Namespaced(resource.gvk().GroupKind())
		assert.True(t, known)
		assert.Equal(t, resource.namespaced, namespaced, resource)
	}
}

func TestUnstored(t *testing.T) {
	pod := testkit.Object(t, `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {
  containers: [7, {lifecycle: {preStop: {sleep: {seconds: 1}}}}], resourceClaims: [{resourceClaimName: a}]}}`)
	storedSince := func(release kube.Version) map[string]kube.Version {
		since := map[string]kube.Version{}
		for _, field := range Unstored(pod.GVK(), pod.Value, release) {
			since[field.Path.String()] = field.History.Stored
		}
		return since
	}
	assert.Equal(t, map[string]kube.Version{
		".spec.containers[1].lifecycle.preStop.sleep": 30,
		".spec.resourceClaims":                        34,
		".spec.resourceClaims[0].resourceClaimName":   34,
	}, storedSince(29))
	assert.Equal(t, map[string]kube.Version{".spec.resourceClaims": 34}, storedSince(33))
	assert.Empty(t, storedSince(34))
}

// specFields adds the keys of the dated fields that can be written within a type.
func specFields(typeName string, keys map[string]bool) {
	owner := objectTypes()[typeName]
	for key := range owner.fields {
		keys[key] = true
	}
	for key, step := range owner.routes {
		if key != "status" {
			specFields(step.held, keys)
		}
	}
}

func TestConformanceSamplesNameEveryField(t *testing.T) {
	var samples strings.Builder
	for _, path := range testkit.Glob(t, "testdata/kube-versions/*.yaml") {
		samples.WriteString(testkit.Read(t, path))
	}
	keys := map[string]bool{}
	for kind, typeName := range kindTypes {
		// A review is answered, and never stored.
		if !strings.HasSuffix(kind, "Review") {
			specFields(typeName, keys)
		}
	}
	delete(keys, "status")
	assert.NotEmpty(t, keys)
	for key := range keys {
		assert.True(t, strings.Contains(samples.String(), key+": ") || strings.Contains(samples.String(), key+":\n"), key)
	}
}
