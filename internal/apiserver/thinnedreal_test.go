package apiserver

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

// realCRDs returns Flux's and the example's, and those in the folders beneath CRDGATE_CORPUS if that is set.
func realCRDs(t *testing.T) (crds []map[string]any) {
	t.Helper()
	paths := append(testkit.Glob(t, "testdata/example/crds/*.yaml"), testkit.Path("internal/deploy/flux/kinds/crds.yaml"))
	if corpus := os.Getenv("CRDGATE_CORPUS"); corpus != "" {
		more, err := filepath.Glob(filepath.Join(corpus, "*", "*.yaml"))
		require.NoError(t, err)
		require.NotEmpty(t, more)
		paths = append(paths, more...)
	}
	for _, path := range paths {
		objects, unreadable := (&manifest.File{Name: path, Text: testkit.Read(t, path)}).Objects()
		require.Empty(t, unreadable)
		for _, object := range objects {
			crds = append(crds, object.Value)
		}
	}
	return crds
}

// objectSchemas returns the schemas at or beneath one that have properties.
func objectSchemas(value any) (schemas []map[string]any) {
	schema, _ := value.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	if len(properties) > 0 {
		schemas = append(schemas, schema)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		schemas = append(schemas, objectSchemas(properties[name])...)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if child, found := schema[keyword]; found {
			schemas = append(schemas, objectSchemas(child)...)
		}
	}
	return schemas
}

// disturb changes one object's schema, so that fields which the server has taken before stand in another setting.
func disturb(t *testing.T, r *testkit.Random, schema map[string]any) {
	properties := schema["properties"].(map[string]any)
	name := testkit.Pick(r, slices.Sorted(maps.Keys(properties))...)
	testkit.Pick(r,
		func() { properties[name] = drawSchema(t, r, testkit.Pick(r, 0, 1)) },
		func() { properties["metadata"] = properties[name] },
		func() { delete(properties, name) },
		func() { schema["default"] = map[string]any{name: testkit.Pick[any](r, "text", int64(1))} },
		func() { schema["x-kubernetes-validations"] = []any{map[string]any{"rule": "self." + name + " == 'a'"}} },
		func() { schema["x-kubernetes-embedded-resource"] = true },
		func() { schema["oneOf"] = []any{map[string]any{"properties": map[string]any{name: map[string]any{}}}} },
		func() { schema["type"] = "string" },
		func() {
			item := runtime.DeepCopyJSON(schema)
			clear(schema)
			maps.Copy(schema, map[string]any{
				"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": []any{name},
			})
		},
	)()
}

func TestThinningChangesNoVerdictOnRealCRDs(t *testing.T) {
	crds := realCRDs(t)
	decoded := func(t *testing.T, object map[string]any) *CRD {
		crd, err := decode.CRD(object)
		require.NoError(t, err)
		DefaultCRD(crd)
		return crd
	}
	testkit.Seeds(t, uint64(40*len(crds)), func(t *testing.T, r *testkit.Random) {
		object := runtime.DeepCopyJSON(testkit.Pick(r, crds...))
		// The sound CRD comes first, so that its fields are known as taken.
		assertThinningChangesNothing(t, r, decoded(t, object))
		root, _ := manifest.SchemaPath(0).Get(object)
		if schemas := objectSchemas(root); len(schemas) > 0 {
			disturb(t, r, testkit.Pick(r, schemas...))
			assertThinningChangesNothing(t, r, decoded(t, object))
		}
	})
}
