package application

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

// keywords are those that the server reads.
var keywords = sync.OnceValue(func() (names []string) {
	for each := range reflect.TypeFor[crdschema.Schema]().Fields() {
		name, _, _ := strings.Cut(each.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
})

// otherKeywords are those of JSON Schema that the server passes over, and Helm reads in the chart's copy.
var otherKeywords = strings.Fields(`$id $anchor $comment $defs $vocabulary const contains minContains maxContains if then else
	examples deprecated readOnly writeOnly propertyNames prefixItems dependentRequired dependentSchemas unevaluatedItems
	unevaluatedProperties contentEncoding contentMediaType contentSchema`)

func (s *Schema) checkKeys(n node) {
	for _, key := range slices.Sorted(maps.Keys(n.keys)) {
		if slices.Contains(keywords(), key) || slices.Contains(otherKeywords, key) || isMeantAsDropdown(key) {
			continue
		}
		hint := `remove it; if it is a property, put it under "properties"`
		if nearest, isNear := suggest.Nearest(key, keywords()); isNear {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		} else if strings.HasPrefix(key, "x-") {
			continue
		}
		message := fmt.Sprintf("%q is no keyword of a schema, so it does nothing for %s", key, n.field)
		s.report(rules.DroppedKey, n.path.Key(key), message, hint)
	}
}

// unsupported are the keywords for which the server drops a whole schema.
var unsupported = []string{"id", "$schema", "$ref", "patternProperties", "dependencies", "additionalItems", "definitions"}

// checkStructure reports whether the schema is structural.
func (s *Schema) checkStructure() bool {
	root := crdschema.Of(s.crd.Spec.Versions[0])
	errs := apiserver.StructuralErrors(root)
	if len(errs) == 1 && errs[0].Type == field.ErrorTypeInternal {
		s.reportUnsupported(errs[0].Detail)
		return false
	}
	written, _ := manifest.SchemaPath(0).Get(s.asCRD())
	for _, err := range errs {
		within := manifest.ParseFieldPath(strings.TrimPrefix(err.Field, "schema"), written)
		path := fromCRD(slices.Concat(manifest.SchemaPath(0), within))
		message := fmt.Sprintf("the schema is not structural: %s: %s", path[len(manifest.ApplicationSchema):], rules.ErrorBody(err))
		s.report(rules.InvalidSchema, path, message, rules.SchemaHint(err), string(err.Type))
	}
	return len(errs) == 0
}

// reportUnsupported finds the keywords behind an error, which names no place.
func (s *Schema) reportUnsupported(problem string) {
	known := len(s.findings)
	const hint = "write the schema out in place, as a CRD must"
	eachSchema(s.written(), manifest.ApplicationSchema, specPath, func(n node) {
		for _, key := range unsupported {
			if n.keys[key] != nil {
				s.report(rules.InvalidSchema, n.path.Key(key), fmt.Sprintf("%q is not supported; %s", key, dropped), "remove it, and "+hint)
			}
		}
		if _, isTuple := n.keys["items"].([]any); isTuple {
			s.report(rules.InvalidSchema, n.path.Key("items"), `"items" must be one schema; `+dropped, "give all items the same schema")
		}
	})
	if len(s.findings) == known {
		s.report(rules.InvalidSchema, manifest.ApplicationSchema, problem+"; "+dropped, hint)
	}
}

func (s *Schema) checkDefaults(release kube.Version) {
	spec := crdschema.Property(crdschema.Of(s.crd.Spec.Versions[0]), "spec").DeepCopy()
	keepUnknown(spec)
	s.checkDefault(spec, manifest.ApplicationSchema, specPath, release)
}

// keepUnknown says in a schema what Cozystack's server does for any: it prunes nothing.
func keepUnknown(at *crdschema.Schema) {
	if at == nil {
		return
	}
	at.XPreserveUnknownFields = new(true)
	if at.AdditionalProperties != nil && at.AdditionalProperties.Allows && at.AdditionalProperties.Schema == nil {
		at.AdditionalProperties = nil
	}
	for name, property := range at.Properties {
		keepUnknown(&property)
		at.Properties[name] = property
	}
	keepUnknown(crdschema.Items(at))
	keepUnknown(crdschema.Values(at))
}

// checkDefault reports whether a default at or beneath a node is invalid. An outer one then fails only for that.
func (s *Schema) checkDefault(
	at *crdschema.Schema, path manifest.Path, name options.Path, release kube.Version,
) (isInvalid bool) {
	if at == nil {
		return false
	}
	descend := func(child *crdschema.Schema, step options.Step, keys ...string) {
		isInvalid = s.checkDefault(child, path.Key(keys...), append(slices.Clip(name), step), release) || isInvalid
	}
	for _, property := range slices.Sorted(maps.Keys(at.Properties)) {
		descend(crdschema.Property(at, property), options.Step{Name: property}, "properties", property)
	}
	descend(crdschema.Items(at), options.Step{Kind: options.Items}, "items")
	descend(crdschema.Values(at), options.Step{Kind: options.Values}, "additionalProperties")
	if at.Default == nil || isInvalid {
		return isInvalid
	}
	errs := apiserver.CheckAppliedDefault(at, release)
	if len(errs) > 0 {
		message := fmt.Sprintf("the default of %s, which is put into every application that lacks it, does not pass its schema: %s",
			name, rules.FirstError(errs))
		s.report(rules.InvalidDefault, path.Key("default"), message, "correct the default, or the schema")
	}
	return len(errs) > 0
}
