package worker

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func decodedValue(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{rapid.String().AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		choices = append(choices,
			rapid.SliceOfN(decodedValue(depth-1), 0, 3).AsAny(),
			rapid.MapOfN(rapid.String(), decodedValue(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func spoil(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			spoil(item)
		}
		value["spoilt"] = true
	case []any:
		for i, item := range value {
			spoil(item)
			value[i] = "spoilt"
		}
	}
}

func TestACopyIsSprigsAndSharesNothingThatChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := map[string]any{"root": decodedValue(3).Draw(t, "value")}
		want, err := libraryCopy(original)
		require.NoError(t, err)
		got := copyChangeable(original)
		assert.Equal(t, want, got)
		spoil(got)
		assert.Equal(t, want, original)
	})
}
