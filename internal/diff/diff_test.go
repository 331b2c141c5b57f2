package diff_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/diff/sample"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

var options = diff.Options{Options: rules.Options{Version: kube.Newest}}

func TestSamplePairs(t *testing.T) {
	for _, folder := range testkit.Glob(t, "testdata/diff/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			sources, errs := source.Finder{}.Find([]string{folder + "/old.yaml", folder + "/new.yaml"})
			require.Empty(t, errs)
			findings := diff.Compare(diff.Sides{Old: sources[:1], New: sources[1:]}, options).Findings
			testkit.AssertWanted(t, folder, findings)
			for _, f := range findings {
				refused := f.Rule == "update-refused" || f.Rule == "invalid-default"
				assert.Equal(t, f.Severity == finding.Error && !refused, f.Example != "", f.Message)
			}
		})
	}
}

func object(t *testing.T, crd map[string]any) *manifest.Object {
	t.Helper()
	text, err := json.Marshal(crd)
	require.NoError(t, err)
	return testkit.Object(t, string(text))
}

// outcome lists the rules of the findings, with a + on each that has an example.
func outcome(findings []finding.Finding) string {
	var rules []string
	for _, f := range finding.Sorted(findings) {
		if f.Example != "" {
			f.Rule += "+"
		}
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}

func TestChangesToAField(t *testing.T) {
	const (
		breaks, safe, undecided = "validation-tightened+", "", "undecided-change"
		text, whole             = "type: string", "type: integer"
		pair                    = "type: object, properties: {a: {type: integer}, b: {type: integer}}"
		triple                  = "type: object, properties: {a: {type: integer}, b: {type: integer}, c: {type: integer}}"
		ports                   = "type: array, items: {type: object, required: [a, b], properties: {a: {type: integer}, b: {type: string}}}"
		defaulted               = "type: object, properties: {a: {type: integer}, b: {type: integer}, c: {type: integer, default: 10}}"
		nested                  = "type: object, required: [inner], properties: {inner: {" + pair + "}}"
		names                   = "type: array, items: {type: string, maxLength: 63}"
		keyed                   = ports + ", x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
	)
	rules := func(rules ...string) string {
		return `, x-kubernetes-validations: [{rule: "` + strings.Join(rules, `"}, {rule: "`) + `"}]`
	}
	for _, test := range []struct{ old, updated, want string }{
		{text + `, pattern: "^[a-z]+$"`, text + `, pattern: "^[a-z0-9]+$"`, safe},
		{text + `, pattern: "^[a-z0-9-]+$"`, text + `, pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"`, breaks},
		{text + `, pattern: "^[a-z]{1,5}$"`, text + `, maxLength: 5, minLength: 1`, safe},
		{text + `, pattern: "^(a|b)$"`, text + `, enum: [b, a]`, safe},
		{text + `, enum: [ab, cd]`, text + `, enum: [cd, ab], maxLength: 2, pattern: "^[a-d]+$"`, safe},
		{text + `, maxLength: 63`, text + `, maxLength: 62`, breaks},
		{text, text + `, maxLength: 100000`, "validation-tightened"},
		{text, text + `, minLength: 1`, breaks},
		{text, text + `, format: password`, safe},
		{text + `, format: date`, text + `, format: date-time`, breaks},
		{text + `, format: uuid4`, text + `, format: uuid`, undecided},
		{text, text + `, nullable: true`, "widened"},
		{text, text + `, default: a`, "default-changed+"},
		{text + `, default: a`, text, "default-changed+"},
		{text, whole, breaks},
		{"x-kubernetes-int-or-string: true", whole, breaks},
		{whole + `, minimum: 1`, whole + `, minimum: 0, exclusiveMinimum: true`, safe},
		{"type: number, minimum: 0", "type: number, minimum: 0, exclusiveMinimum: true", breaks},
		{"type: number, minimum: 0, maximum: 0.1", "type: number, minimum: 0.01, maximum: 0.1", breaks},
		{whole + `, multipleOf: 4`, whole + `, multipleOf: 2`, safe},
		{whole + `, minimum: 1, maximum: 2`, whole + `, enum: [1, 2], format: int32`, safe},
		{whole + `, format: int64`, whole + `, format: int32`, breaks},
		{"type: object, additionalProperties: {type: string}", "type: object, additionalProperties: {type: string, maxLength: 3}", breaks},
		{"type: object, additionalProperties: {type: integer}", pair, "field-removed+"},
		{pair, "type: object, additionalProperties: {type: integer}", safe},
		{pair, pair + ", maxProperties: 2", safe},
		{pair, pair + ", minProperties: 1", breaks},
		{pair, pair + ", x-kubernetes-map-type: atomic", "client-change"},
		{"type: object, x-kubernetes-preserve-unknown-fields: true", "type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true", breaks},
		{pair, pair + ", oneOf: [{required: [a]}, {required: [b]}]", breaks},
		{pair, pair + ", not: {required: [a, b]}", breaks},
		{pair + ", anyOf: [{required: [a]}]", pair + ", anyOf: [{required: [b]}, {required: [a]}]", safe},
		{pair + ", oneOf: [{required: [a]}, {required: [b]}]", triple + ", oneOf: [{required: [c]}, {required: [b]}, {required: [a]}]", safe},
		{whole, whole + ", allOf: [{maximum: 7}]", breaks},
		{ports, ports + ", maxItems: 3", breaks},
		{ports, ports + ", minItems: 1", breaks},
		{ports, keyed + "[a]", breaks},
		{keyed + "[a, b]", keyed + "[a]", breaks},
		{keyed + "[a]", keyed + "[a, b]", "client-change"},
		{keyed + "[a, b]", keyed + "[b, a]", safe},
		{pair + rules("self.a > 0", "self.b > self.a"), pair + rules("(self.a<self.b) && 0 < self.a"), safe},
		{pair + rules("has(self.a)"), pair + rules("has(self.b) || has(self.a)"), safe},
		{pair, triple + rules("!has(self.c) || self.c > 0", "has(self.c) ? has(self.a) : true"), safe},
		{ports + ", maxItems: 3" + rules("self.all(x, x.a > 0)"), ports + ", maxItems: 3" + rules("self.all(port, port.a > 0)"), safe},
		{whole + rules("self <= 100"), whole + rules("self <= 50"), breaks},
		{whole + rules("self <= 50"), whole + rules("self <= 100"), safe},
		{whole + rules("self > -5 && 50 > self"), whole + rules("-6 <= self", "self <= 50"), safe},
		{whole + rules("self <= 50"), whole + rules("self < 50"), breaks},
		{whole + rules("self <= 50"), whole + rules("100 <= self"), breaks},
		{whole + rules("self >= 5"), whole + rules("self >= 6"), breaks},
		{whole + rules("!(self <= 50)"), whole + rules("!(self <= 100)"), breaks},
		{pair + rules("!has(self.a) || self.a < 5"), pair + rules("!has(self.a) || self.a < 9"), safe},
		{whole + rules("self % 4 == 0"), whole + rules("self % 2 == 0"), undecided},
		{whole + rules("self <= 50"), whole + ", maximum: 50", undecided},
		{text + ", maxLength: 99", text + ", maxLength: 99" + rules("!self.startsWith('kube-')"), breaks},
		{pair, pair + rules("!has(oldSelf.a) || has(self.a)"), breaks},
		{whole + rules("self >= oldSelf"), whole + rules("self == oldSelf"), breaks},
		{text + `, pattern: "^[a-z]+/[a-z]+$"`, text + `, pattern: "^[a-z]+/[a-z]+$"` + rules("self == oldSelf"), breaks},
		{nested, nested + rules("self == oldSelf"), breaks},
		{text + rules("self.startsWith('https://')"), text + ", maxLength: 100" + rules("self.startsWith('https://')"), breaks},
		{text + ", format: byte", text + ", format: byte, maxLength: 64", breaks},
		{names + ", maxItems: 64" + rules("self.all(x, self.exists_one(y, x == y))"), names + ", maxItems: 32" + rules("self.all(x, self.exists_one(y, x == y))"), breaks},
		{names, names + rules("size(self) <= 100"), breaks},
		{text + rules("self in ['a', 'b']"), text + rules("self in ['b', 'c', 'a']"), safe},
		{text + rules("!(self in ['a', 'b'])"), text + rules("!(self in ['b', 'a'])"), safe},
		{text + rules("self in ['a', 'b']"), text + rules("self in ['a']"), breaks},
		{pair + ", maxProperties: 2", defaulted + ", maxProperties: 2", breaks},
		{pair, defaulted + rules("!has(self.a) || self.a <= self.c"), breaks},
		{defaulted + ", default: {}", defaulted + ", default: {c: 10}", safe},
		{defaulted + ", default: {}", defaulted + ", default: {c: 11}", "default-changed+"},
		{"type: array, items: {type: string, default: a}", "type: array, items: {type: string, default: b}", "default-changed+"},
		{whole, whole + ", maximun: 3", "undeclared-key"},
		{whole + ", maximun: 3", whole + ", maximum: 3", breaks},
		{pair, strings.Replace(pair, "properties", "propertes", 1), "undeclared-key"},
	} {
		crd := func(field string) *manifest.Object {
			return object(t, testkit.CRD(testkit.Object(t, "type: object\nproperties:\n  field: {"+field+"}\n").Value))
		}
		assert.Equal(t, test.want, outcome(diff.CRD(crd(test.old), crd(test.updated), options)), "%s\n=> %s", test.old, test.updated)
	}
}

func TestChangesToACRD(t *testing.T) {
	old := testkit.Read(t, testkit.Path("testdata/resources/crd.yaml"))
	for _, test := range []struct{ from, to, want string }{
		{"kind: Thing,", "kind: Item,", "update-refused"},
		{"        scale: {spec", "        # {spec", "subresource-changed"},
		{"size: {type: integer}\n", "size: {type: integer, maximum: 3}\n", "validation-tightened"}, // No create can set status.
		{"note: {type: string,", "note: {x-ui: wide, type: string,", "undeclared-key"},
		{"            status:\n", "            metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}\n            status:\n", "validation-tightened+"},
		{"            status:\n", "            kind: {type: string}\n            metadata: {type: object}\n            status:\n", ""},
		{"served: false", "served: true", ""},
		{"plural: things}", "plural: things, shortNames: [th]}", ""},
	} {
		require.Contains(t, old, test.from)
		assert.Equal(t, test.want, outcome(diff.CRD(testkit.Object(t, old), testkit.Object(t, strings.Replace(old, test.from, test.to, 1)), options)), test.to)
	}
}

func TestNewStorageVersionThatLacksAField(t *testing.T) {
	old := testkit.Read(t, testkit.Path("testdata/resources/crd.yaml"))
	updated := strings.NewReplacer("storage: true", "storage: false", "served: false\n      storage: false", "served: false\n      storage: true").Replace(old)
	// v1 loses status, which no create can set, and both served versions lose spec.
	assert.Equal(t, "field-removed field-removed+ field-removed+", outcome(diff.CRD(testkit.Object(t, old), testkit.Object(t, updated), options)))
}

func TestNewStorageVersionWithADefault(t *testing.T) {
	version := func(name, storage, field string) string {
		return "{name: " + name + ", served: true, storage: " + storage + ", schema: {openAPIV3Schema: {type: object, properties: {a: {" + field + "}}}}}"
	}
	crd := func(versions ...string) *manifest.Object {
		crd := testkit.CRD(map[string]any{"type": "object"})
		manifest.Keys("spec", "versions").Set(crd, testkit.Object(t, "versions: ["+strings.Join(versions, ", ")+"]").Value["versions"])
		return object(t, crd)
	}
	old := crd(version("v1", "true", "type: string"))
	assert.Equal(t, "default-changed+", outcome(diff.CRD(old, crd(version("v1", "false", "type: string"), version("v2", "true", "type: string, default: x")), options)))
	assert.Empty(t, diff.CRD(old, crd(version("v1", "true", "type: string"), version("v2", "false", "type: string, default: x")), options))
}

func TestDropdowns(t *testing.T) {
	crd := func(annotations map[string]any) *manifest.Object {
		crd := testkit.CRD(testkit.Object(t, "{type: object, properties: {a: {type: string}, b: {type: string}}}").Value)
		manifest.Keys("metadata", "annotations").Set(crd, annotations)
		return object(t, crd)
	}
	const fields, source = "options.cozystack.io/fields", "options.cozystack.io/source."
	old := crd(map[string]any{source + "a": "x", source + "b": "y"})
	for want, annotations := range map[string]map[string]any{
		"no longer a dropdown":          {source + "a": "x"},
		`from "y" to "z"`:               {source + "a": "x", source + "b": "z"},
		"no longer use the source form": {fields: "spec.a:x,spec.b:y"},
	} {
		findings := diff.CRD(old, crd(annotations), options)
		require.Len(t, findings, 1)
		assert.Contains(t, findings[0].Message, want)
	}
	assert.Empty(t, diff.CRD(old, crd(map[string]any{source + "a": "x", source + "b": "y", fields: "spec.a:x,spec.b:y"}), options))
}

func TestReorderedAndRedescribedIsClean(t *testing.T) {
	testkit.Seeds(t, 300, func(t *testing.T, r *testkit.Random) {
		old := r.Changed(r.Changed(r.Schema(4)))
		updated := runtime.DeepCopyJSON(old)
		testkit.EachSchema(updated, func(node map[string]any) {
			node["description"] = r.Damage("Other words.")
			for _, keyword := range []string{"required", "enum", "oneOf", "x-kubernetes-validations"} {
				list, _ := node[keyword].([]any)
				slices.Reverse(list)
			}
		})
		if definition, _ := rules.CRD(object(t, testkit.CRD(old)), options.Options); !definition.Refused {
			assert.Empty(t, diff.CRD(definition.Object, object(t, testkit.CRD(updated)), options))
		}
	})
}

// stored returns what an endpoint makes of a resource, or nil if it refuses or prunes it.
func stored(endpoint *apiserver.Endpoint, resource map[string]any) map[string]any {
	if outcome := endpoint.Create(resource); len(endpoint.Patch.Check(resource))+len(outcome.Pruned) == 0 {
		return outcome.Stored
	}
	return nil
}

// Blind trials stand as the judge: a change that any of them breaks must not pass in silence.
func TestRandomChangesAgainstBlindTrials(t *testing.T) {
	var broken, errors, examples int
	testkit.Seeds(t, 600, func(t *testing.T, r *testkit.Random) {
		oldSpec := r.Changed(r.Schema(3))
		old, doubts := rules.CRD(object(t, testkit.CRD(oldSpec)), options.Options)
		updated, _ := rules.CRD(object(t, testkit.CRD(r.Changed(oldSpec))), options.Options)
		if len(doubts) > 0 || updated.Refused {
			return
		}
		findings := diff.CRD(old.Object, updated.Object, options)
		for _, f := range findings {
			if f.Severity == finding.Error {
				errors++
			}
			if f.Example != "" {
				examples++
			}
		}
		before, err := apiserver.NewEndpoint(old.CRD, "v1", options.Version)
		require.NoError(t, err)
		after, err := apiserver.NewEndpoint(updated.CRD, "v1", options.Version)
		require.NoError(t, err)
		sampler := sample.New()
		sampler.Learn(&crdschema.Schema{AllOf: []crdschema.Schema{{Required: []string{"name", "size", "mode", "items", "type", "a.b", "x-y", "on", "k:v", "list[]"}}}})
		for draw := range 60 {
			sampler.Reset(draw)
			spec := sampler.Value(crdschema.Property(crdschema.Of(old.CRD.Spec.Versions[0]), "spec"))
			resource := map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}, "spec": spec}
			if was := stored(before, resource); was != nil && !reflect.DeepEqual(was, stored(after, resource)) {
				broken++
				require.True(t, finding.HasError(findings), "%v\nold: %s\nnew: %s\n%+v", spec, old.Object.Document.Text, updated.Object.Document.Text, findings)
				return
			}
		}
	})
	t.Logf("%d changes broken blindly; %d errors, %d with examples", broken, errors, examples)
	assert.Greater(t, broken, 100)
	assert.Greater(t, examples*100, errors*90)
}
