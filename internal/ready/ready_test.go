package ready_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/ready"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestKeyFollowsTheReasonAndNotTheMessage(t *testing.T) {
	key := func(condition string) finding.Key {
		object := testkit.Object(t, "apiVersion: example.com/v1\nkind: App\nmetadata: {name: a}\n"+
			"status: {conditions: [{type: Ready, status: 'False', "+condition+"}]}")
		findings := ready.Check([]*manifest.Object{object})
		require.Len(t, findings, 1)
		return findings[0].Key()
	}
	failed := key("reason: InstallFailed, message: attempt 1")
	assert.Equal(t, failed, key("reason: InstallFailed, message: attempt 2"))
	assert.NotEqual(t, failed, key("reason: UpgradeFailed, message: attempt 1"))
}
