package application

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

// Dropdown is a field with a well-formed x-cozystack-options.
type Dropdown struct {
	options.Field
	// at is where the source is written.
	at manifest.Path
}

func isMeantAsDropdown(key string) bool {
	const maxEdits = 2
	return strings.HasPrefix(key, "x") && suggest.Distance(strings.ToLower(key), options.SchemaKey) <= maxEdits ||
		key == strings.TrimPrefix(options.SchemaKey, "x-")
}

// readDropdowns takes a schema that an object has at a path. Any sources are the only ones allowed.
func readDropdowns(
	object *manifest.Object, written map[string]any, path manifest.Path, sources []string,
) (dropdowns []Dropdown, findings []finding.Finding) {
	// A chart's values have no spec above them.
	root := specPath
	if len(path) == 0 {
		root = nil
	}
	eachSchema(written, path, root, func(n node) {
		name := cmp.Or(n.field.String(), "the root")
		report := func(at manifest.Path, problem, hint string, cause ...string) {
			found := object.Finding(rules.InvalidDropdown, at, fmt.Sprintf("%s gets no choices: %s", name, problem), hint)
			findings = append(findings, found.Because(cause...))
		}
		for _, key := range slices.Sorted(maps.Keys(n.keys)) {
			if key != options.SchemaKey && isMeantAsDropdown(key) {
				report(n.path.Key(key), fmt.Sprintf("nothing reads %q", key), fmt.Sprintf("did you mean %q?", options.SchemaKey))
			}
		}
		value, isDropdown := n.keys[options.SchemaKey]
		if !isDropdown {
			return
		}
		at := n.path.Key(options.SchemaKey)
		entries, _ := value.(map[string]any)
		source, hasSource := entries["source"].(string)
		switch {
		case !hasSource:
			report(at, fmt.Sprintf("%s is %s", options.SchemaKey, manifest.Describe(value)), `write {"source": "NAME"}`)
		case !takesStrings(n.keys) && n.keys["items"] != nil:
			report(at, "it is a list, not a string", `move the key under "items"`)
		case !takesStrings(n.keys):
			report(at, "it is not a string", `put the key on a field of "type": "string"`)
		default:
			dropdowns = append(dropdowns, Dropdown{options.Field{Path: n.field, Source: source}, at.Key("source")})
			if err := options.CheckSource(source, sources...); err != nil {
				report(at.Key("source"), err.Error(), "correct the source, or add it to the known ones", source)
			}
		}
	})
	return dropdowns, findings
}

// takesStrings gives the benefit of the doubt to a schema that has its type from another.
func takesStrings(keys map[string]any) bool {
	if several, isList := keys["type"].([]any); isList {
		return slices.Contains(several, "string")
	}
	isIndirect := slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf"}, func(key string) bool { return keys[key] != nil })
	return keys["type"] == "string" || keys["type"] == nil && isIndirect
}

func checkDropdowns(object *manifest.Object, written map[string]any, path manifest.Path, settings rules.Options) finding.Result {
	dropdowns, findings := readDropdowns(object, written, path, settings.Sources)
	result := finding.Result{Findings: findings}
	for _, each := range dropdowns {
		at := object.Finding(rules.SimilarSource, each.at, "", "").Because(each.Source)
		result.Offers = append(result.Offers, finding.Offer{Source: each.Source, At: at})
	}
	return result
}

// CheckValuesSchema checks the dropdowns in a chart's values.schema.json. Helm judges the rest, and whether it parses.
func CheckValuesSchema(chart string, file *manifest.File, settings rules.Options) (result finding.Result) {
	if !strings.Contains(strings.ToLower(file.Text), "cozy") {
		return result
	}
	for _, document := range file.Documents() {
		decoded, err := document.Decode()
		if err != nil {
			continue
		}
		if keys, isMap := decoded.Value.(map[string]any); isMap {
			result.Add(checkDropdowns(&manifest.Object{Value: keys, Document: decoded}, keys, nil, settings))
		}
	}
	// A schema is no object with a name.
	identify := func(found *finding.Finding) {
		found.Object = ""
		found.Subject = "the values of " + chart
	}
	for i := range result.Findings {
		identify(&result.Findings[i])
	}
	for i := range result.Offers {
		identify(&result.Offers[i].At)
	}
	return result
}
