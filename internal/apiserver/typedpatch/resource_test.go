package typedpatch

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	yaml "go.yaml.in/yaml/v2"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v4/schema"

	"github.com/cozystack/crdgate/internal/testkit"
)

// unusualFields are those that the server's OpenAPI builder changes.
var unusualFields = []string{
	`{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}`,
	`{type: object, x-kubernetes-embedded-resource: true, properties: {metadata: {type: object}, kind: {type: string, default: A}}}`,
	`{type: array, items: {type: object, x-kubernetes-embedded-resource: true, properties: {size: {type: integer}}}}`,
	`{type: object, additionalProperties: {type: object, x-kubernetes-embedded-resource: true, properties: {a: {type: string}}}}`,
	`{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {b: {type: object, properties: {a: {type: string}}}}}`,
	`{x-kubernetes-int-or-string: true}`,
	`{x-kubernetes-preserve-unknown-fields: true, nullable: true}`,
}

func TestResourceTypeIsThatOfTheServer(t *testing.T) {
	testkit.Seeds(t, 200, func(t *testing.T, r *testkit.Random) {
		written := r.Schema(3)
		testkit.EachSchema(written, func(node map[string]any) {
			if properties, isObject := node["properties"].(map[string]any); isObject && r.OneIn(2) {
				properties["unusual"] = testkit.Object(t, "field: "+testkit.Pick(r, unusualFields...)).Value["field"]
			}
		})
		crd := &apiextensionsv1.CustomResourceDefinition{}
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(testkit.CRD(written), crd))
		apiextensionsv1.SetDefaults_CustomResourceDefinition(crd)
		assertSameType(t, crd)
	})
}

func assertSameType(t *testing.T, crd *apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	version := crd.Spec.Versions[0]
	name := util.ToRESTFriendlyName(crd.Spec.Group + "/" + version.Name + "." + crd.Spec.Names.Kind)
	document, err := builder.BuildOpenAPIV3(crd, version.Name, builder.Options{})
	require.NoError(t, err)
	want, err := convert([]string{name}, func(name string) *spec.Schema { return document.Components.Schemas[name] })
	require.NoError(t, err)

	var internal apiextensions.JSONSchemaProps
	toInternal := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps
	require.NoError(t, toInternal(version.Schema.OpenAPIV3Schema, &internal, nil))
	structural, err := structuralschema.NewStructural(&internal)
	require.NoError(t, err)
	got, err := ForResource(name, structural)
	require.NoError(t, err)

	assert.Equal(t, textsOf(t, fromConverter(want)), textsOf(t, got.parseable.Schema))
}

// textsOf writes each type in a form that does not depend on the order of maps.
func textsOf(t *testing.T, types *schema.Schema) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, definition := range types.Types {
		sortFields(definition.Atom)
		text, err := yaml.Marshal(definition)
		require.NoError(t, err)
		texts[definition.Name] = string(text)
	}
	return texts
}

func sortFields(atom schema.Atom) {
	if atom.List != nil {
		sortFields(atom.List.ElementType.Inlined)
	}
	if atom.Map != nil {
		slices.SortFunc(atom.Fields, func(a, b schema.StructField) int { return strings.Compare(a.Name, b.Name) })
		sortFields(atom.Map.ElementType.Inlined)
		for _, field := range atom.Fields {
			sortFields(field.Type.Inlined)
		}
	}
}
