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
	"github.com/cozystack/crdgate/internal/diff/sample"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/markers/options"
)

const keepHint = "keep the old behaviour in this version, and make the change in a new one"

// compare lists the changes at and beneath one place that the old schema keeps.
func (v *versionComparison) compare(p pair) {
	switch {
	case p.old.Schema == nil || p.old.Schema == p.updated.Schema:
		return
	case p.updated.Schema == nil:
		message := fmt.Sprintf("%s is removed, so it is refused or pruned", p)
		if p.step.Kind == options.Values {
			message = fmt.Sprintf("%s no longer keeps keys that it does not declare", p.parent)
		}
		v.add(change{rule: rules.FieldRemoved, at: p, certain: true, value: anyValue(p), message: message, hint: "keep it, described as deprecated, and drop it in a new version"})
		return
	case !v.compareType(p):
		return
	}
	v.compareNullable(p)
	v.compareValues(p)
	v.compareBranches(p)
	v.compareRules(p)
	if len(p.old.Enum) > 0 {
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
	return s.Type == typeName || crdschema.TypeName(s.Schema) == crdschema.AnyType
}

func (v *versionComparison) tightened(p pair, at []manifest.Step, value func(*sample.Sampler) any, what string) {
	v.add(change{rule: rules.ValidationTightened, at: p, keyword: at, certain: true, value: value, message: fmt.Sprintf("%s %s", p, what), hint: keepHint})
}

func (v *versionComparison) widened(p pair, at []manifest.Step, what string) {
	v.add(change{rule: rules.Widened, at: p, keyword: at, message: fmt.Sprintf("%s %s", p, what), hint: "check that what reads this field copes with the new values"})
}

func (v *versionComparison) compareNullable(p pair) {
	switch {
	// An enum applies to null too.
	case p.old.Nullable && !p.updated.Nullable && (len(p.old.Enum) == 0 || slices.Contains(crdschema.Enum(p.old.Schema), nil)):
		v.tightened(p, manifest.Keys("nullable"), oneOf(nil), "is no longer nullable")
	case !p.old.Nullable && p.updated.Nullable && p.updated.Type != "":
		v.widened(p, manifest.Keys("nullable"), "may now be null")
	}
}

func (v *versionComparison) compareList(p pair) {
	ofLength := func(length int64) func(*sample.Sampler) any {
		return func(s *sample.Sampler) any { return s.List(p.old.Schema, int(length)) }
	}
	fewest, most := ptr.Deref(p.old.MinItems, 0), ptr.Deref(p.old.MaxItems, math.MaxInt64)
	if choices := len(crdschema.Element(p.old.Schema).Enum); choices > 0 && crdschema.ListType(p.old.Schema) == "set" {
		most = min(most, int64(choices))
	}
	if limit := ptr.Deref(p.updated.MaxItems, math.MaxInt64); limit < most {
		v.tightened(p, manifest.Keys("maxItems"), ofLength(max(limit+1, fewest)), fmt.Sprintf("now takes at most %d items", limit))
	}
	if limit := ptr.Deref(p.updated.MinItems, 0); limit > fewest {
		v.tightened(p, manifest.Keys("minItems"), ofLength(fewest), fmt.Sprintf("now needs at least %d items", limit))
	}
	v.compareListType(p, most)
	if most > 0 {
		v.compareElements(p.child(options.Step{Kind: options.Items}))
	}
}

func (v *versionComparison) compareListType(p pair, most int64) {
	before, after := crdschema.ListType(p.old.Schema), crdschema.ListType(p.updated.Schema)
	var droppedKeys []string
	for _, key := range p.old.XListMapKeys {
		if !slices.Contains(p.updated.XListMapKeys, key) {
			droppedKeys = append(droppedKeys, key)
		}
	}
	at := manifest.Keys("x-kubernetes-list-type")
	if before == after {
		at = manifest.Keys("x-kubernetes-list-map-keys")
	}
	switch {
	case before == after && len(droppedKeys) == 0 && len(p.old.XListMapKeys) == len(p.updated.XListMapKeys):
	case after == "atomic" || most < 2 || before == "map" && len(droppedKeys) == 0:
		v.mergesDifferently(p, at)
	default:
		what := "no longer takes an item twice"
		if after == "map" {
			what = fmt.Sprintf("no longer takes two items with the same %s", strings.Join(p.updated.XListMapKeys, " and "))
		}
		v.tightened(p, at, func(s *sample.Sampler) any {
			list := s.List(p.old.Schema, int(max(2, ptr.Deref(p.old.MinItems, 0))))
			first, firstIsObject := list[0].(map[string]any)
			second, secondIsObject := list[1].(map[string]any)
			if before == "atomic" || !firstIsObject || !secondIsObject {
				list[1] = runtime.DeepCopyJSONValue(list[0])
				return list
			}
			for _, key := range p.updated.XListMapKeys {
				if delete(second, key); first[key] != nil {
					second[key] = first[key]
				}
			}
			return list
		}, what)
	}
}

func (v *versionComparison) mergesDifferently(p pair, at []manifest.Step) {
	v.add(change{
		rule: rules.ClientChange, at: p, keyword: at, message: fmt.Sprintf("server-side apply now merges %s differently", p),
		hint: "check any writers that share it; they may now conflict, or overwrite each other",
	})
}

func (v *versionComparison) compareObject(p pair) {
	if p.updated.XEmbeddedResource && !p.old.XEmbeddedResource {
		v.tightened(p, manifest.Keys("x-kubernetes-embedded-resource"), anyValue(p), "must now be a Kubernetes object, with apiVersion and kind")
		return
	}
	if isAtomic := func(s side) bool { return ptr.Deref(s.XMapType, "") == "atomic" }; isAtomic(p.old) != isAtomic(p.updated) {
		v.mergesDifferently(p, manifest.Keys("x-kubernetes-map-type"))
	}
	v.compareSize(p)
	v.compareRequired(p)
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.old.Properties)), maps.Keys(p.updated.Properties))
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
	return slices.Contains(s.Required, name) || s.Properties[name].Default != nil
}

func (v *versionComparison) compareSize(p pair) {
	if p.updated.MinProperties == nil && p.updated.MaxProperties == nil {
		return
	}
	ofSize := func(size int64) func(*sample.Sampler) any {
		return func(s *sample.Sampler) any { return s.Object(p.old.Schema, int(size)) }
	}
	var always int64
	for name := range p.old.Properties {
		if alwaysHas(p.old, name) {
			always++
		}
	}
	fewest, most := max(ptr.Deref(p.old.MinProperties, 0), always), ptr.Deref(p.old.MaxProperties, math.MaxInt64)
	if crdschema.Child(p.old.Schema, "\x00") == nil {
		most = min(most, int64(len(p.old.Properties)))
	}
	if limit, gained := p.updated.MaxProperties, newlyDefaulted(p); limit != nil && *limit-gained < most {
		what := fmt.Sprintf("now takes at most %d keys", *limit)
		if gained > 0 {
			what += fmt.Sprintf(", and new defaults fill %d of them", gained)
		}
		v.tightened(p, manifest.Keys("maxProperties"), ofSize(*limit-gained+1), what)
	}
	if limit := ptr.Deref(p.updated.MinProperties, 0); limit > fewest {
		v.tightened(p, manifest.Keys("minProperties"), ofSize(0), fmt.Sprintf("now needs at least %d keys", limit))
	}
}

func (v *versionComparison) compareRequired(p pair) {
	for i, name := range p.updated.Required {
		if !alwaysHas(p.old, name) && p.updated.Properties[name].Default == nil {
			v.add(change{
				rule: rules.ValidationTightened, at: pair{old: side{Schema: p.old.Schema}, updated: p.updated, parent: p.parent, step: p.step},
				keyword: manifest.Keys("required").Index(i), certain: true, value: withoutField(p, name), field: name,
				message: fmt.Sprintf("%s is now required", p.child(options.Step{Name: name})), hint: "leave it optional in this version; a new field may instead have a default",
			})
		}
	}
}
