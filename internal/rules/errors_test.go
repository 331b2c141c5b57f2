package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

var newest = Options{Version: kube.Newest}

// crdWith returns a CRD whose spec has a schema, given as YAML.
func crdWith(t *testing.T, schema string) *manifest.Object {
	t.Helper()
	return testkit.Object(t, fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}
`, schema))
}

func edited(t *testing.T, oldAndNew ...string) *manifest.Object {
	t.Helper()
	text := crdWith(t, "{type: string}").Document.Text
	return testkit.Object(t, strings.NewReplacer(oldAndNew...).Replace(text))
}

// A hint that no error provokes any more means that the server has reworded a message.
func TestEveryErrorHintIsProvoked(t *testing.T) {
	objects := []*manifest.Object{
		crdWith(t, "{type: string, id: a}"),
		crdWith(t, "{type: object, allOf: [{properties: {a: {minLength: 1}}}]}"),
		edited(t, "openAPIV3Schema: {", "openAPIV3Schema: {allOf: [{properties: {a: {minLength: 1}}}], "),
		crdWith(t, "{description: untyped}"),
		crdWith(t, "{type: array, items: {type: object}, x-kubernetes-list-type: map}"),
		crdWith(t, "{type: array, items: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}}"),
	}
	for _, path := range testkit.Glob(t, "testdata/crds/*.yaml") {
		objects = append(objects, testkit.Object(t, testkit.Read(t, path)))
	}
	var all []finding.Finding
	for _, object := range objects {
		_, findings := CRD(object, newest)
		all = append(all, findings...)
	}
	for _, object := range []*manifest.Object{edited(t, "Namespaced", "Cluster"), edited(t, "name: v1", "name: v2")} {
		_, findings := Replacement(BestReading(edited(t)), object, newest)
		require.Len(t, findings, 1)
		assert.Equal(t, updateRefusedRule.Name, findings[0].Rule)
		all = append(all, findings...)
	}
	given := map[string]bool{}
	for _, found := range all {
		given[found.Hint] = true
	}
	for _, known := range errorHints {
		assert.True(t, given[known.hint], "no error matches %q", known.phrase+known.missing)
	}
}

// These provoke the upstream errors that are told apart, and that the golden file does not hold.
func TestUpstreamErrorsAreRecognised(t *testing.T) {
	const webhook = "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], " +
		"clientConfig: {url: 'https://example.com', caBundle: '!'}}}\n  scope:"
	const uncorrelatable = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a], items: {type: object, " +
		"required: [a], properties: {a: {type: string, x-kubernetes-validations: [{rule: self.contains(oldSelf)}]}}}}"
	for _, test := range []struct {
		object *manifest.Object
		want   string
	}{
		{crdWith(t, "{type: string, x-kubernetes-validations: [{rule: self}]}"), "^cel-compile .*must evaluate to"},
		{crdWith(t, `{type: string, x-kubernetes-validations: [{rule: "self.find('(') == ''"}]}`), "^cel-compile .*instantiation"},
		{crdWith(t, uncorrelatable), "^cel-cost .*within budget with"},
		{crdWith(t, "{type: string, maxLength: 1.5}"), "^wrong-type .*a whole number in range"},
		{edited(t, "  scope:", webhook), "^wrong-type .*must be base64"},
		{edited(t, "metadata: {", "metadata: {creationTimestamp: today, "), "^wrong-type .*must be a time"},
	} {
		_, findings := CRD(test.object, newest)
		if assert.Len(t, findings, 1, test.want) {
			assert.Regexp(t, test.want, findings[0].Rule+" "+findings[0].Message+" "+findings[0].Hint)
		}
	}
}

func TestUnquotedWordInIntOrStringGetsTheQuoteHint(t *testing.T) {
	validator, _, err := validation.NewSchemaValidator(&apiextensions.JSONSchemaProps{XIntOrString: true})
	require.NoError(t, err)
	errs := validation.ValidateCustomResource(field.NewPath("port"), false, validator)
	require.NotEmpty(t, errs)
	p := newPass(testkit.Object(t, "port: off"), "resource", newest)
	assert.Contains(t, p.valueHint(serverError{errs[0], manifest.Keys("port")}), `quote it: "off"`)
}

func TestErrorCause(t *testing.T) {
	p := newPass(testkit.Object(t, "{kind: Secret, metadata: {labels: {}}, data: {a: b}, size: 1}"), "resource", newest)
	cause := func(err *field.Error) string {
		return p.errorCause(serverError{err, manifest.ParseFieldPath(err.Field, p.value)})
	}
	size := field.NewPath("size")
	low := cause(field.Invalid(size, 1, "list[0].size in body should be above 5"))
	assert.Equal(t, low, cause(field.Invalid(size, 2, "list[1].size in body should be above 5")))
	assert.NotEqual(t, low, cause(field.Invalid(size, 1, "list[0].size in body should be a multiple of 2")))
	assert.Equal(t,
		cause(field.Invalid(size, 1, "ERROR: <input>:1:2: no overload for selfType12\n | a")),
		cause(field.Invalid(size, 1, "ERROR: <input>:3:4: no overload for selfType34\n | b")))

	labels := metavalidation.ValidateLabels(map[string]string{"a!": "", "b!": ""}, field.NewPath("metadata", "labels"))
	require.Len(t, labels, 2)
	assert.NotEqual(t, cause(labels[0]), cause(labels[1]))

	assert.NotContains(t, cause(field.Invalid(field.NewPath("data"), "hunter2", "hunter2 is not JSON")), "hunter2")
}

func TestEveryBuiltInHintIsProvoked(t *testing.T) {
	golden := testkit.Read(t, testkit.Path("testdata", "objects.golden"))
	for _, known := range builtInHints {
		assert.True(t, strings.Contains(golden, "hint: "+known.hint+"\n"), known.hint)
	}
}

func TestABadDefaultHidesNoBadRule(t *testing.T) {
	const badRule = "x-kubernetes-validations: [{rule: self.nope}]"
	for written, wanted := range map[string][]string{
		"{type: object, properties: {a: {type: integer, default: x}}, " + badRule + "}": {"cel-compile", "invalid-default"},
		"{type: string, default: x, " + badRule + "}":                                   {"cel-compile"},
	} {
		_, findings := CRD(crdWith(t, written), newest)
		var got []string
		for _, found := range findings {
			got = append(got, found.Rule)
		}
		assert.ElementsMatch(t, wanted, got, written)
	}
}

func TestHintsForGoNameMarkers(t *testing.T) {
	const costly = `x-kubernetes-validations: [{rule: "self.all(a, self.all(b, a.contains(b)))"}]`
	for _, test := range []struct {
		written, marker string
		findings        int
	}{
		{"{type: array, items: {type: string}, enum: [a, b c]}", `+kubebuilder:validation:items:Enum=a;"b c"`, 1},
		{"{type: array, items: {type: string}, uniqueItems: true}", "+listType=set", 1},
		{"{type: array, items: {type: object}, x-kubernetes-list-type: map}", "+listMapKey=NAME", 1},
		// The server also warns of a set of objects.
		{"{type: array, items: {type: object}, x-kubernetes-list-type: set}", "+structType=atomic", 2},
		{"{type: array, items: {type: string}, " + costly + "}", "+kubebuilder:validation:items:MaxLength=", 1},
	} {
		if _, findings := CRD(crdWith(t, test.written), newest); assert.Len(t, findings, test.findings, test.written) {
			assert.Contains(t, findings[0].GoHint, test.marker)
		}
	}
}
