package ready_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/ready"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

// unready holds two objects that are not ready, so that spoiling one leaves a finding.
const unready = `apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a, generation: 2}
  spec: {replicas: 2}
  status: {observedGeneration: 2, replicas: 1, conditions: [{type: Available, status: "False", reason: Few}]}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: b, generation: 1}
  status: {observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: InstallFailed, message: late}]}
`

func FuzzCheckFiles(f *testing.F) {
	testkit.Fuzz(f, 300, func(t *testing.T, random *testkit.Random) {
		text := random.Spoil(unready)
		result := ready.CheckFiles([]source.File{source.FromBytes("a.yaml", []byte(text))}, false)
		if result.Objects == 2 {
			require.NotZero(t, len(result.Findings)+len(result.Failures), text)
		}
	})
}
