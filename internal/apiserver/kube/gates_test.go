package kube_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	apiextensionsfeatures "k8s.io/apiextensions-apiserver/pkg/features"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	featuregatetesting "k8s.io/component-base/featuregate/testing"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

func TestGatesFollowTheEmulatedRelease(t *testing.T) {
	var callers sync.WaitGroup
	for release := kube.Oldest; release <= kube.Newest; release++ {
		callers.Go(func() {
			release.Emulate(func() {
				ratchets := utilfeature.DefaultFeatureGate.Enabled(apiextensionsfeatures.CRDValidationRatcheting)
				assert.Equal(t, release >= 30, ratchets, release)
			})
		})
	}
	callers.Wait()
}

func TestGatesAreTheHostsOutsideEmulation(t *testing.T) {
	const gate = apiextensionsfeatures.CRDObservedGenerationTracking
	featuregatetesting.SetFeatureGateDuringTest(t, utilfeature.DefaultFeatureGate, gate, false)
	kube.Newest.Emulate(func() { assert.True(t, utilfeature.DefaultFeatureGate.Enabled(gate)) })
	assert.False(t, utilfeature.DefaultFeatureGate.Enabled(gate))
}
