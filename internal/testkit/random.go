package testkit

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// Seeds runs a property once for each of a fixed range of seeds, and stops at the first that fails.
func Seeds(t *testing.T, count uint64, property func(t *testing.T, random *Random)) {
	t.Helper()
	for seed := range count {
		func() {
			defer func() {
				if t.Failed() {
					t.Logf("seed %d", seed)
				}
			}()
			property(t, NewRandom(seed))
		}()
		if t.Failed() {
			return
		}
	}
}

// Random makes test input from a seed.
type Random struct{ *rand.Rand }

// NewRandom returns the generator for a seed.
func NewRandom(seed uint64) *Random {
	return &Random{rand.New(rand.NewPCG(seed, 0))}
}

// Pick returns one of the choices.
func Pick[T any](r *Random, choices ...T) T {
	return choices[r.IntN(len(choices))]
}

// OneIn is true once in n times.
func (r *Random) OneIn(n int) bool {
	return r.IntN(n) == 0
}

// Damage inserts, removes or overwrites a few pieces of text, with the characters that matter to YAML.
func (r *Random) Damage(text string) string {
	for range 1 + r.IntN(3) {
		at := r.IntN(len(text) + 1)
		piece := Pick(r, "", "", " ", "  ", "\n", "\n  ", ": ", ":", "- ", "-", "#", " #", "'", `"`, `\`,
			"|", "|-", ">", ">-", "{", "}", "[", "]", ",",
			"&a ", "*a", "<<: ", "? ", "!", "\t", "\r\n", "---", "...", "y", "~", "0", "1e3", "0x1F", ".5", "é", "\u2028", "\xff")
		text = text[:at] + piece + text[min(at+r.IntN(3), len(text)):]
	}
	return text
}

// Schema returns a valid structural schema of an object, as decoded YAML.
func (r *Random) Schema(depth int) map[string]any {
	properties := map[string]any{}
	for range 1 + r.IntN(3) {
		properties[Pick(r, "name", "size", "mode", "items", "type", "a.b", "x-y", "on", "k:v", "list[]")] = r.field(depth - 1)
	}
	schema := map[string]any{"type": "object", "properties": properties}
	var required []any
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if r.OneIn(3) {
			required = append(required, name)
		}
	}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

func (r *Random) field(depth int) map[string]any {
	var schema map[string]any
	switch choice := r.IntN(8); {
	case choice == 0 && depth > 0:
		schema = r.Schema(depth)
	case choice == 1 && depth > 0:
		schema = map[string]any{"type": "array", "items": r.field(depth - 1), "maxItems": int64(2 + r.IntN(8))}
	case choice == 2 && depth > 0:
		schema = map[string]any{"type": "object", "additionalProperties": r.field(depth - 1), "maxProperties": int64(2 + r.IntN(8))}
	case choice == 3:
		schema = map[string]any{"type": "integer", "minimum": int64(r.IntN(3)), "maximum": int64(3 + r.IntN(9))}
		if r.OneIn(2) {
			schema["x-kubernetes-validations"] = []any{map[string]any{"rule": "self != 2"}, map[string]any{"rule": "self < 100"}}
		}
	case choice == 4:
		schema = map[string]any{"type": "string", "enum": []any{"on", "b", "c"}, "default": "b"}
	case choice == 5:
		branches := []any{map[string]any{"type": "integer"}, map[string]any{"type": "string"}}
		schema = map[string]any{"x-kubernetes-int-or-string": true, "anyOf": branches}
	default:
		schema = map[string]any{"type": "string", "pattern": Pick(r, "^[a-z]+$", "^a.*"), "maxLength": int64(1 + r.IntN(20))}
	}
	if r.OneIn(2) {
		schema["description"] = Pick(r, "Short.", "Two\nlines: # here", fmt.Sprintf("%90s", "long, and indented"))
	}
	return schema
}

// CRD wraps the schema of a spec in a valid CRD of kind Widget.
func CRD(spec map[string]any) map[string]any {
	return map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": map[string]any{"name": "widgets.example.com"},
		"spec": map[string]any{
			"group": "example.com", "scope": "Namespaced", "names": map[string]any{"kind": "Widget", "plural": "widgets"},
			"versions": []any{map[string]any{"name": "v1", "served": true, "storage": true, "schema": map[string]any{
				"openAPIV3Schema": map[string]any{"type": "object", "properties": map[string]any{"spec": spec}},
			}}},
		},
	}
}

// EachSchema visits a schema and those of its properties, items and map values, in a fixed order.
func EachSchema(schema map[string]any, visit func(map[string]any)) {
	properties, _ := schema["properties"].(map[string]any)
	children := []any{schema["items"], schema["additionalProperties"]}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		children = append(children, properties[name])
	}
	visit(schema)
	for _, child := range children {
		if node, isMap := child.(map[string]any); isMap {
			EachSchema(node, visit)
		}
	}
}
