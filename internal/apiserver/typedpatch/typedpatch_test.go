package typedpatch

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	yaml "go.yaml.in/yaml/v2"
	mergeschema "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/cozystack/crdgate/internal/testkit"
)

func TestBuiltInTypesAreReadAsTheLibraryReadsThem(t *testing.T) {
	require.NotEmpty(t, builtInTypes())
	for name, embedded := range builtInTypes() {
		var want mergeschema.TypeDef
		require.NoError(t, yaml.Unmarshal([]byte(embedded.line), &want))
		got, err := embedded.parsed()
		require.NoError(t, err)
		// As text, since the two parsers choose other Go types for a default.
		wantText, wantErr := yaml.Marshal(want)
		gotText, gotErr := yaml.Marshal(got)
		require.NoError(t, errors.Join(wantErr, gotErr))
		assert.Equal(t, string(wantText), string(gotText), name)
	}
}

// The walker only explains: it must call a key undeclared exactly when the library refuses the patch for one.
func TestUndeclaredKeysAreThoseOfTheLibrary(t *testing.T) {
	patchType, err := ForCRD()
	require.NoError(t, err)
	kinds := map[FaultKind]int{}
	testkit.Seeds(t, 300, func(t *testing.T, r *testkit.Random) {
		spec := r.Schema(4)
		var nodes []map[string]any
		testkit.EachSchema(spec, func(node map[string]any) { nodes = append(nodes, node) })
		testkit.Pick(r, nodes...)["x-unknown"] = true
		crd := testkit.CRD(spec)
		faults := patchType.Check(crd)
		require.Len(t, faults, 1)
		_, err := patchType.parseable.FromUnstructured(crd)
		assert.Equal(t, err != nil, faults[0].Kind == Undeclared)
		kinds[faults[0].Kind]++
	})
	assert.Positive(t, kinds[Undeclared])
	assert.Positive(t, kinds[Dropped])
}
