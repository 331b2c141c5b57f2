package kube

import (
	"slices"

	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
)

// The server's code asks a process-wide gate, whose own emulation reaches back only three releases.
// The gate is wrapped once, before any goroutine reads it, and keeps what the host program sets.
func init() {
	utilfeature.DefaultFeatureGate = gates{utilfeature.DefaultMutableFeatureGate}
}

// gates stays mutable, because upstream's test helpers assert that of the process-wide gate.
type gates struct {
	featuregate.MutableVersionedFeatureGate
}

func (g gates) Enabled(feature featuregate.Feature) bool {
	current := emulated.Load()
	if current == nil {
		return g.MutableVersionedFeatureGate.Enabled(feature)
	}
	if releases, differs := gateDefaults[feature]; differs {
		return slices.Contains(releases, current.version)
	}
	return g.MutableVersionedFeatureGate.Enabled(feature)
}
