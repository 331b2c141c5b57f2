package diff

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// defaultChange words how a node's default differs, or returns "" if it does not.
func defaultChange(p pair) string {
	if p.old.schema == nil || p.updated.schema == nil {
		return ""
	}
	switch before, after := crdschema.Decoded(p.old.schema.Default), crdschema.Decoded(p.updated.schema.Default); {
	case reflect.DeepEqual(before, after):
		return ""
	case before == nil:
		return fmt.Sprintf("%s now defaults to %s", p, manifest.Describe(after))
	case after == nil:
		return fmt.Sprintf("%s no longer defaults to %s", p, manifest.Describe(before))
	case fillAlike(p.updated.schema, before, after):
		return ""
	default:
		return fmt.Sprintf("%s changes its default from %s to %s", p, manifest.Describe(before), manifest.Describe(after))
	}
}

// defaultCause holds the old default, then the new.
func defaultCause(p pair) []string {
	return slices.Concat(facts(crdschema.Decoded(p.old.schema.Default)), facts(crdschema.Decoded(p.updated.schema.Default)))
}

// fillAlike reports whether two defaults differ only in what the defaults beneath them supply.
func fillAlike(node *crdschema.Schema, a, b any) bool {
	filledA, errA := apiserver.WithDefaults(a, node)
	filledB, errB := apiserver.WithDefaults(b, node)
	return errA == nil && errB == nil && reflect.DeepEqual(filledA, filledB)
}

func (v *versionComparison) compareDefault(p pair) {
	message := defaultChange(p)
	_, wasDeclared := p.parent.old.schema.Properties[p.step.Name]
	wasOptional := wasDeclared && !slices.Contains(p.parent.old.schema.Required, p.step.Name)
	if message == "" || p.old.schema.Default == nil && !wasOptional {
		return
	}
	v.add(change{
		rule: rules.DefaultChanged, at: *p.parent, keyword: manifest.Keys("properties", p.step.Name, "default"), certain: true,
		value: withoutField(*p.parent, p.step.Name), field: p.step.Name, cause: defaultCause(p),
		message: message, hint: keepHint, mild: p.old.schema.Default == nil && defaultsToZero(p.updated.schema),
	})
}

// defaultsToZero reports whether a node's default is what a typed client reads from an absent field anyway.
func defaultsToZero(node *crdschema.Schema) bool {
	filled, err := apiserver.WithDefaults(crdschema.Decoded(node.Default), node)
	zeros := []any{"", int64(0), 0.0, false, []any{}, map[string]any{}}
	return err == nil && slices.ContainsFunc(zeros, func(zero any) bool { return reflect.DeepEqual(zero, filled) })
}

// rulesMayRefuse reports whether anything at or above a place could refuse an object for having one more field.
func rulesMayRefuse(at pair) bool {
	for p := &at; p != nil; p = p.parent {
		node := p.updated.schema
		if len(node.XValidations)+len(constraintsOf(node))+len(node.Enum) > 0 || node.MaxProperties != nil {
			return true
		}
		if crdschema.ListType(node) == "set" {
			return true
		}
	}
	return false
}

// compareDefaultOfNull takes an item or a map's value, whose default replaces only a null.
func (v *versionComparison) compareDefaultOfNull(p pair) {
	if message := defaultChange(p); message != "" && p.old.schema.Default != nil && !p.old.schema.Nullable {
		v.add(change{
			rule: rules.DefaultChanged, at: p, keyword: manifest.Keys("default"), value: oneOf(nil), cause: defaultCause(p),
			message: message, hint: keepHint,
		})
	}
}

// newlyDefaulted counts the keys that the new schema adds to every old object.
func newlyDefaulted(p pair) (count int64) {
	for name, property := range p.updated.schema.Properties {
		if _, wasDeclared := p.old.schema.Properties[name]; !wasDeclared && property.Default != nil {
			count++
		}
	}
	return count
}
