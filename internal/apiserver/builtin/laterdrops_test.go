package builtin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

func TestAFieldThatOnlyLaterReleasesDrop(t *testing.T) {
	const (
		volume    = "spec: {%s, capacity: {storage: 1Gi}, hostPath: {path: /data}, volumeAttributesClassName: fast}"
		tolerant  = "devices: {requests: [{name: a, exactly: {deviceClassName: a, tolerations: [{operator: Exists}]}}]}"
		distinct  = "devices: {requests: [{name: a, exactly: {deviceClassName: a}}], constraints: [{distinctAttribute: a.io/b}]}"
		restarted = "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [%s]}}}"
	)
	for _, test := range []struct {
		text, path string
		lastToKeep kube.Version
	}{
		{
			object("v1", "PersistentVolume", fmt.Sprintf(volume, "accessModes: [ReadWriteOnce]")),
			"spec.volumeAttributesClassName", 30,
		},
		{
			object("apps/v1", "StatefulSet", fmt.Sprintf(restarted, "{name: app, image: app, restartPolicy: Never}")),
			"spec.template.spec.containers[0].restartPolicy", 33,
		},
		{
			object("resource.k8s.io/v1", "ResourceClaim", "spec: {"+tolerant+"}"),
			"spec.devices.requests[0].exactly.tolerations", 34,
		},
		{
			object("resource.k8s.io/v1", "ResourceClaimTemplate", "spec: {spec: {"+distinct+"}}"),
			"spec.spec.devices.constraints[0].distinctAttribute", 34,
		},
	} {
		t.Run(test.path, func(t *testing.T) {
			created := apply(t, test.lastToKeep, test.text, apiserver.Request{})
			require.Empty(t, created.Errors)
			assert.Empty(t, created.Pruned)
			assert.NotNil(t, valueAt(created.Stored, test.path))

			updated := apply(t, test.lastToKeep, test.text, apiserver.Request{Stored: created.Stored})
			require.Empty(t, updated.Errors)
			assert.NotNil(t, valueAt(updated.Stored, test.path))

			later := apply(t, test.lastToKeep+1, test.text, apiserver.Request{})
			assert.Nil(t, valueAt(later.Stored, test.path))
		})
	}
}
