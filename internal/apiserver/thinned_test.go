package apiserver

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/testkit"
)

// Each of these fields is taken in one place and refused in another, or differs from such a one in a detail.
var placedFields = []string{
	`{type: string}`,
	`{type: string, description: text}`,
	`{type: string, nullable: true}`,
	`{type: string, default: a}`,
	`{type: string, dependencies: {}}`,
	`{type: string, format: unheard-of}`,
	`{type: integer}`,
	`{type: integer, maximum: 1, default: 2}`,
	`{type: object, properties: {a: {type: string}}}`,
	`{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}`,
	`{x-kubernetes-int-or-string: true, anyOf: [{type: integer, required: []}, {type: string}]}`,
	`{type: string, maxLength: 9, x-kubernetes-validations: [{rule: "self == oldSelf"}]}`,
	`{type: string, maxLength: 9000, x-kubernetes-validations: [{rule: "self.contains('a')"}]}`,
}

// Each of these holds the fields a, b and metadata where it has null.
var placingObjects = []string{
	`{type: object, properties: null}`,
	`{type: object, properties: null, required: [a]}`,
	`{type: string, properties: null}`,
	`{type: object, properties: null, additionalProperties: {type: string}}`,
	`{type: object, properties: null, default: {a: 1}, x-kubernetes-preserve-unknown-fields: true}`,
	`{type: object, properties: null, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}`,
	`{type: object, properties: null, oneOf: [{properties: {a: {minLength: 1}}}]}`,
	`{type: object, properties: null, x-kubernetes-validations: [{rule: "self.a == 1"}]}`,
	`{type: object, properties: null, x-kubernetes-validations: [{rule: "true", fieldPath: .b}]}`,
	`{type: object, additionalProperties: {type: object, properties: null}}`,
	`{type: array, items: {type: object, properties: null}}`,
	`{type: array, items: {type: object, properties: null}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]}`,
}

func drawSchema(t *testing.T, r *testkit.Random, depth int) (schema map[string]any) {
	forms := placingObjects
	if depth == 0 {
		forms = placedFields
	}
	// Most are plain, so that a CRD often has only one mistake, which a wrong shortcut would then hide.
	if !r.OneIn(3) {
		forms = forms[:1]
	}
	text, err := yaml.YAMLToJSON([]byte(testkit.Pick(r, forms...)))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &schema))
	fillProperties(t, r, schema, depth)
	return schema
}

func fillProperties(t *testing.T, r *testkit.Random, node map[string]any, depth int) {
	for _, keyword := range slices.Sorted(maps.Keys(node)) {
		if child, isMap := node[keyword].(map[string]any); isMap {
			fillProperties(t, r, child, depth)
		}
		if node[keyword] == nil {
			node[keyword] = map[string]any{
				"a": drawSchema(t, r, 0), testkit.Pick(r, "b", "b", "metadata"): drawSchema(t, r, depth-1),
			}
		}
	}
}

func drawCRD(t *testing.T, r *testkit.Random) *CRD {
	object := testkit.CRD(drawSchema(t, r, testkit.Pick(r, 1, 2)))
	spec := object["spec"].(map[string]any)
	first := spec["versions"].([]any)[0].(map[string]any)
	fieldsOf := func(version map[string]any) map[string]any {
		return version["schema"].(map[string]any)["openAPIV3Schema"].(map[string]any)["properties"].(map[string]any)
	}
	if r.OneIn(4) {
		fieldsOf(first)[testkit.Pick(r, "metadata", "kind", "status")] = drawSchema(t, r, testkit.Pick(r, 0, 1))
	}
	if r.OneIn(8) {
		first["selectableFields"] = []any{map[string]any{"jsonPath": ".spec.a"}}
	}
	if r.OneIn(3) {
		second := runtime.DeepCopyJSON(first)
		second["name"], second["storage"] = "v2", false
		if r.OneIn(2) {
			fieldsOf(second)["more"] = drawSchema(t, r, 0)
		}
		spec["versions"] = []any{first, second}
	}
	crd, err := decode.CRD(object)
	require.NoError(t, err)
	DefaultCRD(crd)
	return crd
}

// The server names CEL types after the clock.
var typeSerial = regexp.MustCompile(`selfType\d+`)

func textsOf(errs field.ErrorList) (texts []string) {
	for _, err := range errs {
		texts = append(texts, err.Field+": "+typeSerial.ReplaceAllString(err.Detail, ""))
	}
	return texts
}

func assertThinningChangesNothing(t *testing.T, r *testkit.Random, crd *CRD) {
	t.Helper()
	before := crd.DeepCopy()
	release := testkit.Pick(r, kube.Newest, kube.Newest, kube.Oldest)
	wantErrs, wantWarnings := createAsGiven(crd, release)

	errs, warnings := CreateCRD(crd, release)
	assert.ElementsMatch(t, textsOf(wantErrs), textsOf(errs))
	assert.ElementsMatch(t, wantWarnings, warnings)
	assert.Equal(t, before, crd)
}

func TestThinningChangesNoVerdict(t *testing.T) {
	testkit.Seeds(t, 4000, func(t *testing.T, r *testkit.Random) { assertThinningChangesNothing(t, r, drawCRD(t, r)) })
}
