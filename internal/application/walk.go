package application

import (
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/markers/options"
)

// specPath is where an application's object has what its schema describes.
var specPath = options.Path{{Name: "spec"}}

// node is one schema within another, as it is written.
type node struct {
	keys map[string]any
	path manifest.Path
	// field is what it describes.
	field options.Path
}

// eachSchema visits a schema of any draft of JSON Schema, and all those in it.
func eachSchema(value any, path manifest.Path, field options.Path, visit func(node)) {
	keys, _ := value.(map[string]any)
	if keys == nil {
		return
	}
	visit(node{keys: keys, path: path, field: field})
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		inner := slices.Clip(field)
		switch key {
		case "items", "prefixItems":
			inner = append(inner, options.Step{Kind: options.Items})
		case "additionalProperties", "patternProperties":
			inner = append(inner, options.Step{Kind: options.Values})
		case "properties", "definitions", "$defs", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
		default:
			continue
		}
		_, isList := keys[key].([]any)
		if !isList && !slices.Contains([]string{"properties", "patternProperties", "definitions", "$defs"}, key) {
			eachSchema(keys[key], path.Key(key), inner, visit)
			continue
		}
		for _, step := range (manifest.Path{}).Children(keys[key]) {
			child, _ := step.Get(keys[key])
			named := inner
			if key != "patternProperties" && !isList {
				named = append(slices.Clip(inner), options.Step{Name: step.LastKey()})
			}
			eachSchema(child, slices.Concat(path.Key(key), step), named, visit)
		}
	}
}
