package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

// v1Homes says where the keys of a v1beta1 CRD went, and which key the server misses without them.
var v1Homes = map[string]struct{ path, missed string }{
	"CustomResourceDefinitionSpec.validation":               {"spec.versions[].schema", "schema"},
	"CustomResourceDefinitionSpec.subresources":             {"spec.versions[].subresources", ""},
	"CustomResourceDefinitionSpec.additionalPrinterColumns": {"spec.versions[].additionalPrinterColumns", ""},
	"CustomResourceDefinitionSpec.selectableFields":         {"spec.versions[].selectableFields", ""},
	"CustomResourceDefinitionSpec.version":                  {"spec.versions[].name", "versions"},
	"CustomResourceDefinitionVersion.validation":            {"spec.versions[].schema", "schema"},
	"CustomResourceConversion.webhookClientConfig":          {"spec.conversion.webhook.clientConfig", "webhook"},
	"CustomResourceConversion.conversionReviewVersions":     {"spec.conversion.webhook.conversionReviewVersions", "webhook"},
}

// foreignKeywords exist in other schema dialects. They only word hints; the typed patch decides.
var foreignKeywords = map[string]string{
	"const":                        `write a one-value "enum"`,
	"examples":                     `write one "example"`,
	"$comment":                     `use a YAML comment, or "description"`,
	"deprecated":                   `say so in "description"; only a whole version can be marked deprecated`,
	"readOnly":                     `remove it; to forbid changes, add the CEL rule self == oldSelf`,
	"if":                           `write the condition as a CEL rule under "x-kubernetes-validations"`,
	"propertyNames":                `check the keys with a CEL rule: self.all(key, ...)`,
	"$defs":                        `write each definition out where it is used; CRDs have no references`,
	"x-kubernetes-patch-strategy":  `remove it; custom resources merge by "x-kubernetes-list-type" and "x-kubernetes-list-map-keys"`,
	"x-kubernetes-patch-merge-key": `use "x-kubernetes-list-type: map" with "x-kubernetes-list-map-keys"`,
}

// boundSuffixes complete "min" and "max" for each type.
var boundSuffixes = map[string]string{"string": "Length", "array": "Items", "object": "Properties"}

func (p *pass) adviseOnCRDKey(fault typedpatch.Fault) advice {
	key := fault.Path.LastKey()
	parent := fault.Path.Parent()
	if home, moved := v1Homes[fault.Owner+"."+key]; moved {
		p.explainMissing(home.missed)
		return advice{hint: fmt.Sprintf("that is its place in v1beta1; in v1, move it to %s", home.path)}
	}
	if fault.Owner != "JSONSchemaProps" {
		return p.adviseOnKey(fault)
	}
	siblings, _ := p.get(parent).(map[string]any)
	typeName, _ := siblings["type"].(string)
	entries, _ := fault.Value.(map[string]any)
	_, isSchema := entries["type"].(string)
	nearest, isNear := suggest.Nearest(key, slices.Collect(maps.Keys(fault.Declared)))
	switch {
	case key == options.SchemaKey:
		return advice{hint: p.optionsHint(entries)}
	case isSchema && (!isNear || fault.Declared[nearest] != "") && !strings.HasPrefix(key, "x-"):
		return p.adviseOnStrayProperty(key, parent, siblings)
	case foreignKeywords[key] != "":
		return advice{hint: foreignKeywords[key]}
	case (key == "min" || key == "max") && boundSuffixes[typeName] != "":
		return didYouMean(parent, key+boundSuffixes[typeName])
	case key == "min" || key == "max":
		return didYouMean(parent, key+"imum")
	case strings.HasPrefix(key, "x-") && !strings.HasPrefix(key, "x-k"):
		return advice{hint: "a CRD's schema takes no vendor keys; move this to an annotation on the CRD, or remove it"}
	}
	return p.adviseOnKey(fault)
}

func (p *pass) explainMissing(key string) {
	versions, _ := p.get(manifest.Keys("spec", "versions")).([]any)
	switch {
	case key == "webhook":
		p.explain(manifest.Keys("spec", "conversion", "webhook"))
	case key == "versions" && len(versions) == 0:
		p.explain(manifest.Keys("spec", "versions"))
	case key == "schema":
		for i := range versions {
			if path := manifest.VersionPath(i).Key(key); !p.has(path) {
				p.explain(path)
			}
		}
	}
}

func (p *pass) optionsHint(value map[string]any) string {
	source, _ := value["source"].(string)
	if options.CheckSource(source) != nil {
		source = "NAME"
	}
	return fmt.Sprintf("mark the Go field with +cozystack:options:source=%s, or run: crdgate options migrate %s",
		source, suggest.Argument(p.object.FileName()))
}

func (p *pass) adviseOnStrayProperty(key string, parent manifest.Path, siblings map[string]any) advice {
	if _, hasProperties := siblings["properties"].(map[string]any); hasProperties {
		hint := fmt.Sprintf(`%q looks like a property: indent it under "properties"`, key)
		return advice{hint: hint, meant: parent.Key("properties", key)}
	}
	return advice{hint: fmt.Sprintf(`%q looks like a property: put it under the "properties" of the object that it belongs to`, key)}
}

func didYouMean(parent manifest.Path, key string) advice {
	return advice{hint: fmt.Sprintf("did you mean %q?", key), meant: parent.Key(key)}
}

// adviseOnKey is the advice that holds for any map with declared keys.
func (p *pass) adviseOnKey(fault typedpatch.Fault) advice {
	if fault.Value == nil && p.isBareInFlow(fault.Path) {
		return advice{hint: "a comma ends an unquoted value inside { }; quote the text that this key was part of"}
	}
	declared := slices.Sorted(maps.Keys(fault.Declared))
	if nearest, found := suggest.Nearest(fault.Path.LastKey(), declared); found {
		return didYouMean(fault.Path.Parent(), nearest)
	}
	switch {
	case len(declared) == 0:
		return advice{hint: "remove it; this map takes no keys, so write {}"}
	case fault.Owner == "JSONSchemaProps":
		return advice{hint: `remove it; if it is a property, indent it under "properties"`}
	}
	return advice{hint: "remove it, or check its indentation; the fields here are: " + suggest.List(declared, 30)}
}

// wrongKeywordHint knows the forms that other JSON Schema drafts allow.
func wrongKeywordHint(fault typedpatch.Fault, otherwise string) string {
	if fault.Path[len(fault.Path)-1].IsIndex {
		return otherwise
	}
	switch key := fault.Path.LastKey(); key {
	case "type":
		return `give one type; write "nullable: true" to allow null, or "x-kubernetes-int-or-string: true" for both of those`
	case "required":
		return `list the property's name in the "required" list of the object that holds it`
	case "exclusiveMinimum", "exclusiveMaximum":
		return fmt.Sprintf("put the number in %q, and write %s: true", strings.ToLower(strings.TrimPrefix(key, "exclusive")), key)
	case "items", "additionalProperties":
		return fmt.Sprintf("give a schema, such as %s: {type: string}", key)
	}
	return otherwise
}

// isBareInFlow reports whether a key stands within braces with no value.
func (p *pass) isBareInFlow(path manifest.Path) bool {
	entry, _ := p.object.Find(p.written(path))
	return manifest.InFlow(entry) && entry.Value.Value == ""
}
