package apiserver_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestJSONSizeIsExact(t *testing.T) {
	testkit.Seeds(t, 200, func(t *testing.T, r *testkit.Random) {
		value := []any{r.Schema(3), r.Damage("<a & b>\x01"), nil, 1.5, []any{}, map[string]any{}}
		text, err := json.Marshal(value)
		require.NoError(t, err)
		assert.Equal(t, len(text), apiserver.JSONSize(value))
	})
}
