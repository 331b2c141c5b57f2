package explore

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestTheServerTakesTheWellKnownValues(t *testing.T) {
	pod := testkit.Object(t, "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}")
	container := manifest.Keys("spec", "containers").Index(0)
	for holder, names := range map[*manifest.Path][]string{
		new(manifest.Keys("metadata")): {"labels", "annotations"},
		new(manifest.Keys("spec")): {
			"nodeSelector", "tolerations", "affinity", "topologySpreadConstraints", "securityContext", "imagePullSecrets",
			"hostAliases", "dnsConfig", "volumes", "initContainers",
		},
		&container: {"resources", "env", "envFrom", "args", "command", "volumeMounts", "lifecycle", "livenessProbe", "securityContext"},
	} {
		for _, name := range names {
			value := lookUp(wellKnownStructures(), name)
			require.NotNil(t, value, name)
			fields, _ := holder.Get(pod.Value)
			fields.(map[string]any)[name] = value
		}
	}
	answer := cluster.New(rules.Options{Version: kube.Newest}).Write(cluster.Write{Object: pod, Namespace: "default"})
	assert.True(t, answer.Judged)
	assert.False(t, finding.HasError(answer.Findings), "%v", answer.Findings)
	assert.Nil(t, lookUp(wellKnownScalars(), "transport"), "only whole words count")
}
