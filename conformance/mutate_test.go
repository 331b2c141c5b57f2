//go:build conformance

package conformance

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

// pathsIn lists the paths of all values beneath a value, in a fixed order.
func pathsIn(value any, path manifest.Path) (paths []manifest.Path) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			paths = append(append(paths, path.Key(key)), pathsIn(value[key], path.Key(key))...)
		}
	case []any:
		for i := range value {
			paths = append(append(paths, path.Index(i)), pathsIn(value[i], path.Index(i))...)
		}
	}
	return paths
}

func anyValue(r *testkit.Random) any {
	return testkit.Pick[any](r, nil, true, false, int64(0), int64(7), int64(-1), int64(1)<<40, 1.5,
		"", "a", "7", "Upper_Case", "string",
		[]any{}, []any{"a"}, []any{"a", "a"}, []any{nil}, map[string]any{}, map[string]any{"type": "string"})
}

// mutate makes one blind change to anything but the object's identity, which is in the request's URL.
func mutate(r *testkit.Random, object map[string]any) {
	paths := slices.DeleteFunc(pathsIn(object, nil), func(path manifest.Path) bool {
		return slices.Contains([]string{".apiVersion", ".kind", ".metadata", ".metadata.name"}, path.String())
	})
	if len(paths) == 0 {
		return
	}
	path := testkit.Pick(r, paths...)
	value, _ := path.Get(object)
	entries, isMap := value.(map[string]any)
	items, _ := value.([]any)
	switch choice := r.IntN(5); {
	case choice < 2 && isMap:
		key := testkit.Pick(r, "x-vendor", "min", "Type", "const")
		entries[key] = testkit.Pick[any](r, "a", int64(1), map[string]any{"type": "string"})
	case choice < 2 && len(items) > 0:
		path.Set(object, append(items, runtime.DeepCopyJSONValue(items[0])))
	case choice == 2:
		path.Delete(object)
	default:
		path.Set(object, anyValue(r))
	}
}

// plausibleKeywords are well-typed, so that they get past the patch and into validation.
const plausibleKeywords = `
type: [string, integer, number, boolean, object, array, "null"]
format: [int32, byte, date-time, duration, uuid, k8s-short-name, nonsense]
pattern: ["^a", "(", "(?=a)", "\\pL+", "a{1001}"]
default: [a, b, 1, 1.5, true, [], [a], {}, {name: a}, 99999999999]
example: [a, {any: thing}]
enum: [[a], [1, 2], [a, null]]
required: [[name], [absent]]
nullable: [true]
uniqueItems: [true]
minLength: [1, -1]
maxLength: [1, 100000]
maxItems: [1, 100000]
maxProperties: [1, 100000]
minimum: [1, 0.5]
multipleOf: [2, 0]
exclusiveMaximum: [true]
title: [a]
id: [a]
$ref: ["#/a"]
$schema: [a]
externalDocs: [{url: a}]
items: [{type: string}, [{type: string}], {}]
additionalProperties: [true, false, {type: string}, {}]
additionalItems: [true]
dependencies: [{a: [b]}, {a: {type: string}}]
properties: [{metadata: {type: object}}, {kind: {type: integer}}, {a: {}}]
not: [{required: [name]}, {type: string}]
allOf: [[{minLength: 1}], [{properties: {absent: {}}}]]
oneOf: [[{required: [name]}, {required: [size]}], [{default: a}]]
x-kubernetes-int-or-string: [true]
x-kubernetes-embedded-resource: [true]
x-kubernetes-preserve-unknown-fields: [true, false]
x-kubernetes-list-type: [set, map, atomic, other]
x-kubernetes-list-map-keys: [[name], [name, name]]
x-kubernetes-map-type: [atomic, granular]
`

// plausibleRules cover each release's new CEL libraries, and costs on both sides of the budget.
const plausibleRules = `
rules:
- {rule: "self == oldSelf"}
- {rule: "!oldSelf.hasValue() || self == oldSelf.value()", optionalOldSelf: true}
- {rule: "self == oldSelf", optionalOldSelf: false}
- {rule: "true", optionalOldSelf: true}
- {rule: "true", messageExpression: "'a' + string(self)"}
- {rule: "true", messageExpression: "'%s'.format([self])"}
- {rule: "true", reason: FieldValueForbidden, fieldPath: .name}
- {rule: "true", reason: Other}
- {rule: "1"}
- {rule: "self > 0"}
- {rule: "has(self.name)"}
- {rule: "self.?name.orValue('') != 'a'"}
- {rule: "self.size() < 5"}
- {rule: "self.metadata.name.contains(self.metadata.name)"}
- {rule: "self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')"}
- {rule: "self.matches('(')"}
- {rule: "self.contains(self)"}
- {rule: "self.lowerAscii().split('/').size() > 0"}
- {rule: "self.replace('a', 'bb').startsWith('b')"}
- {rule: "self.all(a, self.exists_one(b, a == b))"}
- {rule: "self.all(a, a.matches('^[a-z]+$'))"}
- {rule: "self.all(k, v, v == v)"}
- {rule: "self.isSorted()"}
- {rule: "self.join(',') != ''"}
- {rule: "sets.contains(self, self)"}
- {rule: "self.distinct() == self"}
- {rule: "isURL(self) && url(self).getScheme() == 'https'"}
- {rule: "isQuantity(self) && quantity(self).isGreaterThan(quantity('1'))"}
- {rule: "isIP(self) || isCIDR(self)"}
- {rule: "!format.dns1123Label().validate(self).hasValue()"}
- {rule: "isSemver(self)"}
- {rule: "duration('x') > duration('1s')"}
- {rule: "[1, 'a'].size() == 2"}
- {rule: "type(self) == string ? self != '' : true"}
- {rule: "[1].first().hasValue()"}
- {rule: "[optional.of(1)].unwrapOpt().size() == 1"}
`

// mutateSchema gives one schema of a CRD an unknown key, a keyword or a CEL rule.
func mutateSchema(r *testkit.Random, crd, keywords map[string]any, rules []any) {
	root, _ := manifest.SchemaPath(0).Get(crd)
	schema, isMap := root.(map[string]any)
	if !isMap {
		return
	}
	var nodes []map[string]any
	testkit.EachSchema(schema, func(node map[string]any) { nodes = append(nodes, node) })
	node := testkit.Pick(r, nodes...)
	if r.OneIn(5) {
		node[testkit.Pick(r, "x-vendor", "min", "maxlength", "Type")] = anyValue(r)
		return
	}
	if r.OneIn(2) {
		keyword := testkit.Pick(r, slices.Sorted(maps.Keys(keywords))...)
		node[keyword] = runtime.DeepCopyJSONValue(testkit.Pick(r, keywords[keyword].([]any)...))
		return
	}
	node["x-kubernetes-validations"] = []any{runtime.DeepCopyJSONValue(testkit.Pick(r, rules...))}
	for _, each := range nodes {
		if r.OneIn(2) {
			delete(each, "maxLength")
			delete(each, "maxItems")
			delete(each, "maxProperties")
		}
	}
}
