package testkit

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// keywordsByType holds values that keep a schema of each type valid, most of the time.
var keywordsByType = func() (byType map[string]map[string][]any) {
	var decoded map[string]any
	utilruntime.Must(utilyaml.Unmarshal([]byte(`
string:
  type: [integer]
  maxLength: [1, 5, 30]
  minLength: [0, 2]
  pattern: ["^[a-z]+$", "^[a-c]*$", "a", "^.{0,20}$"]
  enum: [[a, b], [b, c, d, "on"]]
  format: [date-time, password]
  default: [b, c]
  nullable: [true]
  not: [{enum: [a]}]
  x-kubernetes-validations: [[{rule: "self != 'b'"}], [{rule: "self == oldSelf"}], [{rule: "self.size() < 4"}]]
integer:
  type: [number, string]
  minimum: [0, 2, 2.5]
  maximum: [3, 20]
  exclusiveMaximum: [true]
  multipleOf: [1, 2]
  enum: [[1, 3]]
  default: [3]
  x-kubernetes-validations: [[{rule: "self < 100 && self != 2"}], [{rule: "self >= oldSelf"}], [{rule: "self != 3"}]]
array:
  minItems: [1]
  maxItems: [1, 20]
  x-kubernetes-list-type: [set, atomic]
  x-kubernetes-validations: [[{rule: "self.size() != 2"}]]
object:
  required: [[name], [size, mode]]
  minProperties: [1]
  maxProperties: [1, 20]
  x-kubernetes-preserve-unknown-fields: [true]
  oneOf: [[{required: [name]}, {required: [size]}]]
  x-kubernetes-validations: [[{rule: "has(self.name)"}]]
`), &decoded))
	byType = map[string]map[string][]any{}
	for typeName, keywords := range decoded {
		byType[typeName] = map[string][]any{}
		for keyword, values := range keywords.(map[string]any) {
			byType[typeName][keyword] = values.([]any)
		}
	}
	return byType
}()

// Changed returns a copy of a schema in which one node has a keyword or a property set or removed.
func (r *Random) Changed(schema map[string]any) map[string]any {
	schema = runtime.DeepCopyJSON(schema)
	var nodes []map[string]any
	EachSchema(schema, func(node map[string]any) { nodes = append(nodes, node) })
	node := Pick(r, nodes...)
	typeName, _ := node["type"].(string)
	properties, _ := node["properties"].(map[string]any)
	switch keywords := keywordsByType[typeName]; {
	case len(properties) > 0 && r.OneIn(4):
		delete(properties, Pick(r, slices.Sorted(maps.Keys(properties))...))
	case len(node) > 0 && (keywords == nil || r.OneIn(4)):
		delete(node, Pick(r, slices.Sorted(maps.Keys(node))...))
	case keywords != nil:
		keyword := Pick(r, slices.Sorted(maps.Keys(keywords))...)
		node[keyword] = runtime.DeepCopyJSONValue(Pick(r, keywords[keyword]...))
	}
	return schema
}
