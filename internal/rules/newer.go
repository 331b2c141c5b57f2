package rules

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

// newerField is a CRD field that the linked code knows and some supported release does not.
type newerField struct {
	// Before declared, the typed patch refuses the field. Until stored, a feature gate drops it.
	declared, stored kube.Version
	find             func(crd map[string]any) []manifest.Path
}

var newerFields = []newerField{
	{declared: 29, stored: 30, find: findOptionalOldSelf},
	{declared: 30, stored: 31, find: inEachItem(manifest.Keys("spec", "versions"), "selectableFields")},
	{declared: 35, stored: 35, find: inEachItem(manifest.Keys("status", "conditions"), "observedGeneration")},
	{declared: 35, stored: 35, find: func(map[string]any) []manifest.Path {
		return []manifest.Path{manifest.Keys("status", "observedGeneration")}
	}},
}

// checkNewerFields takes the fields that the release does not declare or,
// since the typed patch checks those first, the ones that it does.
func (p *pass) checkNewerFields(declared bool) {
	for _, field := range newerFields {
		if p.options.Version >= field.stored || declared != (p.options.Version >= field.declared) {
			continue
		}
		for _, path := range field.find(p.value) {
			firstToStore := fmt.Sprintf("; %s is the first to store it", field.stored)
			hint := fmt.Sprintf("it needs Kubernetes %s or later; remove it, or raise --kube-version", field.stored)
			switch key := path.LastKey(); {
			case !p.has(path):
				continue
			case !declared:
				message := fmt.Sprintf("Kubernetes %s does not know %q, and refuses this CRD", p.options.Version, key)
				p.refuse(UndeclaredKey, path, message+firstToStore, hint)
			case !isEmpty(p.get(path)):
				message := fmt.Sprintf("Kubernetes %s drops %q without a warning", p.options.Version, key)
				p.report(DroppedKey, path, message+firstToStore, hint)
				if key == "optionalOldSelf" {
					p.explain(path.Parent())
				}
			}
			p.remove(path)
		}
	}
}

// isEmpty reports whether a value says no more than its absence would.
func isEmpty(value any) bool {
	items, isList := value.([]any)
	entries, isMap := value.(map[string]any)
	return value == nil || value == false || isList && len(items) == 0 || isMap && len(entries) == 0
}

func inEachItem(list manifest.Path, key string) func(map[string]any) []manifest.Path {
	return func(crd map[string]any) (paths []manifest.Path) {
		value, _ := list.Get(crd)
		items, _ := value.([]any)
		for i := range items {
			paths = append(paths, list.Index(i).Key(key))
		}
		return paths
	}
}

func findOptionalOldSelf(crd map[string]any) (paths []manifest.Path) {
	for _, schema := range inEachItem(manifest.Keys("spec", "versions"), "schema")(crd) {
		root := schema.Key("openAPIV3Schema")
		value, _ := root.Get(crd)
		eachWrittenSchema(value, root, func(path manifest.Path, node map[string]any) {
			if node[rulesKey] != nil {
				paths = append(paths, inEachItem(path.Key(rulesKey), "optionalOldSelf")(crd)...)
			}
		})
	}
	return paths
}

// eachWrittenSchema visits an undecoded schema and those of its properties, items and map values.
func eachWrittenSchema(value any, path manifest.Path, visit func(manifest.Path, map[string]any)) {
	node, isMap := value.(map[string]any)
	if !isMap {
		return
	}
	visit(path, node)
	properties, _ := node["properties"].(map[string]any)
	for name, property := range properties {
		eachWrittenSchema(property, path.Key("properties", name), visit)
	}
	for _, key := range []string{"items", "additionalProperties"} {
		if node[key] != nil {
			eachWrittenSchema(node[key], path.Key(key), visit)
		}
	}
}
