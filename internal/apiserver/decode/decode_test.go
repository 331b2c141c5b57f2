package decode_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestSameAsJSONDecoding(t *testing.T) {
	testkit.Seeds(t, 1000, func(t *testing.T, r *testkit.Random) {
		spec := r.Schema(4)
		testkit.EachSchema(spec, func(node map[string]any) {
			if r.OneIn(6) {
				keyword := testkit.Pick(r, "type", "Type", "format", "required", "items", "additionalProperties", "properties", "maxLength",
					"x-kubernetes-list-type", "x-kubernetes-map-type", "x-kubernetes-int-or-string", "anyOf", "unknown")
				node[keyword] = testkit.Pick[any](r, nil, "a", true, int64(1), 1.5,
					[]any{}, []any{"a", nil}, []any{map[string]any{}}, map[string]any{}, map[string]any{"a": nil})
			}
		})
		object := testkit.CRD(spec)
		text, err := json.Marshal(object)
		require.NoError(t, err)
		want := &apiextensionsv1.CustomResourceDefinition{}
		wantErr := json.Unmarshal(text, want)

		got, err := decode.CRD(object)
		require.Equal(t, wantErr != nil, err != nil, "%s", text)
		if err == nil {
			assert.Equal(t, want, got)
			return
		}
		for _, bad := range decode.FindUndecodable(object) {
			bad.Path.Delete(object)
		}
		_, err = decode.CRD(object)
		assert.NoError(t, err, "without the values that were blamed")
	})
}
