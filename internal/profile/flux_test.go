package profile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/profile"
)

func TestADefaultHoldsFromItsReleaseOn(t *testing.T) {
	for version, want := range map[profile.FluxVersion]profile.Flux{
		3: {Method: profile.ClientSide},
		7: {Method: profile.ClientSide, Adopt: true},
		8: {Method: profile.ServerSide, Adopt: true},
		9: {Method: profile.ServerSide, Adopt: true, StrictSubstitution: true},
	} {
		assert.Equal(t, want, profile.FluxAt(version), "2.%d", version)
	}
}
