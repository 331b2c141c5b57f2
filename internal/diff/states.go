package diff

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apiserver/pkg/cel"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/markers/options"
)

// states lists the ways that an old object can have a field beneath this place.
// It lists none where the old rules and the new might see different values.
func (p pair) states(fields []string) []celsyntax.State {
	if len(fields) == 0 {
		return presentStates(p.old.schema)
	}
	name := unescaped(fields[0])
	child := p.child(options.Step{Name: name})
	old, updated := child.old.schema, child.updated.schema
	switch {
	case updated == nil:
		return nil
	case old == nil && updated.Default == nil:
		return []celsyntax.State{{Present: false}}
	case old == nil || old.Nullable || old.Type != updated.Type:
		return nil
	case !reflect.DeepEqual(crdschema.Decoded(old.Default), crdschema.Decoded(updated.Default)):
		return nil
	case len(fields) > 1:
		return child.states(fields[1:])
	case alwaysHas(p.old, name):
		return presentStates(old)
	}
	return append(presentStates(old), celsyntax.State{Present: false})
}

func presentStates(node *crdschema.Schema) (states []celsyntax.State) {
	values := allowedValues(node)
	if node.Type == "boolean" {
		values = []any{true, false}
	} else if node.Type != "string" || node.Format != "" || len(values) == 0 {
		return []celsyntax.State{{Present: true}}
	}
	for _, value := range values {
		states = append(states, celsyntax.State{Present: true, Value: value})
	}
	return states
}

// allowedValues returns a node's enum or, if it has none, one that its allOf demands.
func allowedValues(node *crdschema.Schema) []any {
	values := crdschema.Enum(node)
	for i := 0; len(values) == 0 && i < len(node.AllOf); i++ {
		values = allowedValues(&node.AllOf[i])
	}
	return values
}

// inCase makes values that have the fields of a case, in its first draw and in half of the others.
func inCase(p pair, fields celsyntax.Case) func(*sample.Sampler) any {
	return func(s *sample.Sampler) any {
		value := s.Value(p.old.schema)
		object, isObject := value.(map[string]any)
		if !isObject || len(fields) == 0 || s.Chance(0.5) {
			return value
		}
		for _, written := range slices.Sorted(maps.Keys(fields)) {
			name := unescaped(written)
			switch state, child := fields[written], crdschema.Property(p.old.schema, name); {
			case child == nil:
			case !state.Present:
				delete(object, name)
			case state.Value != nil:
				object[name] = state.Value
			case object[name] == nil:
				object[name] = s.Value(child)
			}
		}
		return object
	}
}

// unescaped returns the name of the property that a rule writes in some way.
func unescaped(name string) string {
	if property, isValid := cel.Unescape(name); isValid {
		return property
	}
	return name
}
