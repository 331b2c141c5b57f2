package rules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func unknownAPI(t *testing.T, apiVersion, kind string, release kube.Version) []finding.Finding {
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\n", apiVersion, kind)
	return rules.UnknownAPI(testkit.Object(t, text), release)
}

func TestUnknownAPI(t *testing.T) {
	const atAPIVersion, atKind = 1, 2
	cases := []struct {
		apiVersion, kind string
		line             int
		message, hint    string
	}{
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", atAPIVersion, "removed in 1.26", `"apiVersion: autoscaling/v2"`},
		{"extensions/v1beta1", "Ingress", atAPIVersion, "removed in 1.22", `networking.k8s.io/v1", and give each path a pathType`},
		{"extensions/v1beta1", "Deployment", atAPIVersion, "removed in 1.16", `"apiVersion: apps/v1"`},
		{"events.k8s.io/v1beta1", "Event", atAPIVersion, "removed in 1.25", `"apiVersion: events.k8s.io/v1"`},
		{"policy/v1beta1", "PodSecurityPolicy", atAPIVersion, "removed in 1.25", "remove it, and label the namespace"},
		{"resource.k8s.io/v1", "DeviceClass", atAPIVersion, "1.34 is the first to serve it", "needs Kubernetes 1.34"},
		{"resource.k8s.io/v1beta1", "DeviceClass", atAPIVersion, "1.32 is the first to have it, off by default", "1.32"},
		{"rbac.authorisation.k8s.io/v1", "Role", atAPIVersion, "no API group", `"apiVersion: rbac.authorization.k8s.io/v1"`},
		{"v1", "Configmap", atKind, `no kind "Configmap" in v1`, `did you mean "ConfigMap"?`},
		{"networking.k8s.io/v1", "Ingres", atKind, `no kind "Ingres"`, `did you mean "Ingress"?`},
		{"apps/v1", "Rollout", atKind, `no kind "Rollout"`, "the group of its CRD"},
		{"v1", "Deployment", atAPIVersion, `no kind "Deployment" in v1`, `"apiVersion: apps/v1"`},
		{"v1", "deployment", atAPIVersion, `no kind "deployment"`, `"Deployment" in apps/v1`},
		{"apps/v2", "Deployment", atAPIVersion, `no API version "apps/v2"`, `"apiVersion: apps/v1"`},
		{"networking.k8s.io/V1", "Ingress", atAPIVersion, "no API version", `"apiVersion: networking.k8s.io/v1"`},
		{"rbac.authorization.k8s.io", "Role", atAPIVersion, "no API version", `"apiVersion: rbac.authorization.k8s.io/v1"`},
		{"apps/v1/x", "Deployment", atAPIVersion, `no API version "apps/v1/x"`, `"apiVersion: apps/v1"`},
		{"rbac/v1", "Role", atAPIVersion, `no API group "rbac"`, `"apiVersion: rbac.authorization.k8s.io/v1"`},
		{"core/v1", "Service", atAPIVersion, `no API group "core"`, `"apiVersion: v1"`},
		{"app/v1", "Deployment", atAPIVersion, "must have a dot", `"apiVersion: apps/v1"`},
		{"monitoring/v1", "Alertmanager", atAPIVersion, "must have a dot", "the whole group"},
	}
	for _, c := range cases {
		t.Run(c.apiVersion+" "+c.kind, func(t *testing.T) {
			findings := unknownAPI(t, c.apiVersion, c.kind, 29)
			require.Len(t, findings, 1)
			assert.Equal(t, c.line, findings[0].Line)
			assert.Contains(t, findings[0].Message, c.message)
			assert.Contains(t, findings[0].Hint, c.hint)
		})
	}
}

func TestAPIsThatAClusterMayServe(t *testing.T) {
	for apiVersion, kind := range map[string]string{
		"apps/v1":                              "Deployment",
		"admissionregistration.k8s.io/v1beta1": "MutatingAdmissionPolicy",
		"gateway.networking.k8s.io/v1":         "Gateway",
		"metrics.k8s.io/v1beta1":               "PodMetrics",
		"serving.knative.dev/v1":               "Service",
		"networking.k8s.io/v1alpha9":           "Mesh",
	} {
		assert.Empty(t, unknownAPI(t, apiVersion, kind, 34), apiVersion)
	}
}
