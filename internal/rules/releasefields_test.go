package rules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestFieldsOfOtherReleases(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}], %s}}"
	cases := []struct {
		field      string
		release    kube.Version
		rule, hint string
		refused    bool
	}{
		{"hostnameOverride: b", 33, "undeclared-key", "needs Kubernetes 1.35", true},
		{"hostnameOverride: b", 34, "dropped-key", "needs Kubernetes 1.35", false},
		{"volumes: [{name: v, image: {reference: a}}]", 34, "dropped-key", "needs Kubernetes 1.35", false},
		{"volumes: [{name: u}, {name: v, image: {reference: a}}]", 34, "dropped-key", "needs Kubernetes 1.35", false},
		{"initContainers: [{name: b, image: a, env: [{name: A, valueFrom: {fileKeyRef: {}}}]}]", 34, "dropped-key", "1.35", true},
		{"workloadRef: {name: a}", 35, "dropped-key", "no release", false},
		{"workloadRef: {name: a}", 36, "undeclared-key", "1.35 was the last", true},
		{"dnsConfig: {searches: [_a]}", 32, "invalid-resource", "", true},
	}
	for _, c := range cases {
		t.Run(fmt.Sprint(c.release, " ", c.field), func(t *testing.T) {
			object := testkit.Object(t, fmt.Sprintf(pod, c.field))
			kind := builtin.Kind(object.GVK().GroupKind(), c.release)
			verdict := rules.Resource(object, kind, apiserver.Request{Namespace: "default"}, rules.Options{Version: c.release})
			require.Len(t, verdict.Findings, 1)
			assert.Equal(t, c.rule, verdict.Findings[0].Rule)
			assert.Contains(t, verdict.Findings[0].Hint, c.hint)
			assert.Equal(t, c.refused, verdict.Refused)
		})
	}
}
