package diff

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/markers/options"
)

const keepHint = "keep the old behaviour in this version, and make the change in a new one"

// compare lists the changes at and beneath one place that the old schema keeps.
func (v *versionComparison) compare(p pair) {
	switch {
	case p.old.schema == nil || p.old.schema == p.updated.schema:
		return
	case p.updated.schema == nil:
		message := fmt.Sprintf("%s is removed, so it is refused or pruned", p)
		if p.step.Kind == options.Values {
			message = fmt.Sprintf("%s no longer keeps keys that it does not declare", p.parent)
		}
		hint := "keep it, described as deprecated, and drop it in a new version"
		if name := p.parent.renames()[p.step.Name]; name != "" {
			message = fmt.Sprintf("%s is removed and %s is added (renamed?), so the old name is refused or pruned", p, name)
			hint = "keep the old name in this version, and rename it in a new one"
		}
		v.add(change{rule: rules.FieldRemoved, at: p, certain: true, value: anyValue(p), message: message, hint: hint})
		return
	}
	worthGoingOn := v.compareType(p)
	if !worthGoingOn {
		return
	}
	v.compareNullable(p)
	v.compareValues(p)
	v.compareBranches(p)
	v.compareRules(p)
	if len(p.old.schema.Enum) > 0 {
		return // Each value has been tried whole.
	}
	if admits(p.old, "array") && admits(p.updated, "array") {
		v.compareList(p)
	}
	if admits(p.old, "object") && admits(p.updated, "object") {
		v.compareObject(p)
	}
}

func admits(s side, typeName string) bool {
	return s.schema.Type == typeName || crdschema.TypeName(s.schema) == crdschema.AnyType
}

func (v *versionComparison) tightened(p pair, keyword string, value func(*sample.Sampler) any, what string, cause ...string) {
	v.add(change{
		rule: rules.ValidationTightened, at: p, keyword: manifest.Keys(keyword), cause: cause, certain: true, value: value,
		message: fmt.Sprintf("%s %s", p, what), hint: keepHint,
	})
}

func (v *versionComparison) widened(p pair, keyword, what string, cause ...string) {
	v.add(change{
		rule: rules.Widened, at: p, keyword: manifest.Keys(keyword), cause: cause,
		message: fmt.Sprintf("%s %s", p, what), hint: "check that what reads this field copes with the new values",
	})
}

func (v *versionComparison) compareNullable(p pair) {
	old, updated := p.old.schema, p.updated.schema
	switch {
	// An enum applies to null too.
	case old.Nullable && !updated.Nullable && (len(old.Enum) == 0 || slices.Contains(crdschema.Enum(old), nil)):
		v.tightened(p, "nullable", oneOf(nil), "is no longer nullable")
	case !old.Nullable && updated.Nullable && updated.Type != "":
		v.widened(p, "nullable", "may now be null")
	}
}

func (v *versionComparison) compareList(p pair) {
	ofLength := func(length int64) func(*sample.Sampler) any {
		return func(s *sample.Sampler) any { return s.List(p.old.schema, int(length)) }
	}
	fewest, most := ptr.Deref(p.old.schema.MinItems, 0), ptr.Deref(p.old.schema.MaxItems, math.MaxInt64)
	if choices := len(crdschema.Element(p.old.schema).Enum); choices > 0 && crdschema.ListType(p.old.schema) == "set" {
		most = min(most, int64(choices))
	}
	if limit := ptr.Deref(p.updated.schema.MaxItems, math.MaxInt64); limit < most {
		v.tightened(p, "maxItems", ofLength(max(limit+1, fewest)), fmt.Sprintf("now takes at most %d items", limit), fmt.Sprint(limit))
	}
	if limit := ptr.Deref(p.updated.schema.MinItems, 0); limit > fewest {
		v.tightened(p, "minItems", ofLength(fewest), fmt.Sprintf("now needs at least %d items", limit), fmt.Sprint(limit))
	}
	v.compareListType(p, most)
	if most > 0 {
		v.compareElements(p.child(options.Step{Kind: options.Items}))
	}
}

func (v *versionComparison) compareListType(p pair, most int64) {
	before, after := crdschema.ListType(p.old.schema), crdschema.ListType(p.updated.schema)
	var droppedKeys []string
	for _, key := range p.old.schema.XListMapKeys {
		if !slices.Contains(p.updated.schema.XListMapKeys, key) {
			droppedKeys = append(droppedKeys, key)
		}
	}
	keyword := "x-kubernetes-list-type"
	if before == after {
		keyword = "x-kubernetes-list-map-keys"
	}
	cause := append([]string{after}, slices.Sorted(slices.Values(p.updated.schema.XListMapKeys))...)
	switch {
	case before == after && len(droppedKeys) == 0 && len(p.old.schema.XListMapKeys) == len(p.updated.schema.XListMapKeys):
	case after == "atomic" || most < 2 || before == "map" && len(droppedKeys) == 0:
		v.mergesDifferently(p, keyword, cause...)
	default:
		what := "no longer takes an item twice"
		if after == "map" {
			what = fmt.Sprintf("no longer takes two items with the same %s", strings.Join(p.updated.schema.XListMapKeys, " and "))
		}
		var keys []manifest.Path
		for _, key := range p.updated.schema.XListMapKeys {
			keys = append(keys, p.objectPath().Index(0).Key(key), p.objectPath().Index(1).Key(key))
		}
		v.add(change{
			rule: rules.ValidationTightened, at: p, keyword: manifest.Keys(keyword), cause: cause, certain: true,
			value: withDuplicate(p), essential: keys, message: fmt.Sprintf("%s %s", p, what), hint: keepHint,
		})
	}
}

// withDuplicate makes a list whose first two items the new list type takes for the same.
func withDuplicate(p pair) func(*sample.Sampler) any {
	return func(s *sample.Sampler) any {
		list := s.List(p.old.schema, int(max(2, ptr.Deref(p.old.schema.MinItems, 0))))
		first, firstIsObject := list[0].(map[string]any)
		second, secondIsObject := list[1].(map[string]any)
		for _, key := range p.updated.schema.XListMapKeys {
			// An item that lacks a key would be refused for that instead.
			if child := crdschema.Child(crdschema.Element(p.old.schema), key); firstIsObject && first[key] == nil && child != nil {
				first[key] = s.Value(child)
			}
		}
		if crdschema.ListType(p.old.schema) == "atomic" || !firstIsObject || !secondIsObject {
			list[1] = runtime.DeepCopyJSONValue(list[0])
			return list
		}
		for _, key := range p.updated.schema.XListMapKeys {
			delete(second, key)
			if first[key] != nil {
				second[key] = first[key]
			}
		}
		return list
	}
}

func (v *versionComparison) mergesDifferently(p pair, keyword string, cause ...string) {
	v.add(change{
		rule: rules.ClientChange, at: p, keyword: manifest.Keys(keyword), cause: cause,
		message: fmt.Sprintf("server-side apply now merges %s differently", p),
		hint:    "check any writers that share it; they may now conflict, or overwrite each other",
	})
}

func mapType(s side) string {
	if ptr.Deref(s.schema.XMapType, "") == "atomic" {
		return "atomic"
	}
	return "granular"
}

func (v *versionComparison) compareObject(p pair) {
	if p.updated.schema.XEmbeddedResource && !p.old.schema.XEmbeddedResource {
		v.tightened(p, "x-kubernetes-embedded-resource", anyValue(p), "must now be a Kubernetes object, with apiVersion and kind")
		return
	}
	if mapType(p.old) != mapType(p.updated) {
		v.mergesDifferently(p, "x-kubernetes-map-type", mapType(p.updated))
	}
	v.compareSize(p)
	v.compareRequired(p)
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.old.schema.Properties)), maps.Keys(p.updated.schema.Properties))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		child := p.child(options.Step{Name: name})
		v.compareDefault(child)
		v.compare(child)
	}
	v.compareElements(p.child(options.Step{Kind: options.Values}))
}

// compareElements takes the items of a list, or the values of a map.
func (v *versionComparison) compareElements(p pair) {
	v.compareDefaultOfNull(p)
	v.compare(p)
}

// alwaysHas reports whether every stored object has a property, because it is required or defaulted.
func alwaysHas(s side, name string) bool {
	return slices.Contains(s.schema.Required, name) || s.schema.Properties[name].Default != nil
}

func (v *versionComparison) compareSize(p pair) {
	if p.updated.schema.MinProperties == nil && p.updated.schema.MaxProperties == nil {
		return
	}
	ofSize := func(size int64) func(*sample.Sampler) any {
		return func(s *sample.Sampler) any { return s.Object(p.old.schema, int(size)) }
	}
	var always int64
	for name := range p.old.schema.Properties {
		if alwaysHas(p.old, name) {
			always++
		}
	}
	fewest, most := max(ptr.Deref(p.old.schema.MinProperties, 0), always), ptr.Deref(p.old.schema.MaxProperties, math.MaxInt64)
	if crdschema.Child(p.old.schema, "\x00") == nil {
		most = min(most, int64(len(p.old.schema.Properties)))
	}
	gained := newlyDefaulted(p)
	if limit := p.updated.schema.MaxProperties; limit != nil && *limit-gained < most {
		what := fmt.Sprintf("now takes at most %d keys", *limit)
		if gained > 0 {
			what += fmt.Sprintf(", and new defaults fill %d of them", gained)
		}
		v.tightened(p, "maxProperties", ofSize(*limit-gained+1), what, fmt.Sprint(*limit), fmt.Sprint(gained))
	}
	if limit := ptr.Deref(p.updated.schema.MinProperties, 0); limit > fewest {
		v.tightened(p, "minProperties", ofSize(0), fmt.Sprintf("now needs at least %d keys", limit), fmt.Sprint(limit))
	}
}

func (v *versionComparison) compareRequired(p pair) {
	for i, name := range p.updated.schema.Required {
		if !alwaysHas(p.old, name) && p.updated.schema.Properties[name].Default == nil && !p.wasRequiredAs(name) {
			v.add(change{
				rule: rules.ValidationTightened, at: p.inNewFile(), cause: []string{name},
				keyword: manifest.Keys("required").Index(i), certain: true, value: withoutField(p, name), field: name,
				message:    fmt.Sprintf("%s is now required", p.child(options.Step{Name: name})),
				hint:       "leave it optional in this version; a new field may instead have a default",
				markerHint: "mark it +optional in this version; a new field may instead have a +kubebuilder:default=VALUE",
			})
		}
	}
}
