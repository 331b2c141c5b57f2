package sample

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apiserver/pkg/cel"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// Focus holds the fields that one rule names, each with the literals that the rule compares it with.
type Focus map[string][]any

// FocusOn returns the focus of a rule.
func FocusOn(rule string) Focus {
	focus := Focus{}
	names, _ := celsyntax.Vocabulary(rule)
	compared := celsyntax.Compared(rule)
	for _, name := range names {
		literals := compared[name]
		if unescaped, ok := cel.Unescape(name); ok {
			name = unescaped
		}
		focus[name] = append(focus[name], literals...)
	}
	return focus
}

// Steer makes the current draw vary what is in focus and keep the rest plain, so that other rules seldom refuse it.
func (s *Sampler) Steer(focus Focus) {
	s.focus = focus
}

// setsOptional draws whether an optional field is set.
func (s *Sampler) setsOptional(name string) bool {
	if _, inFocus := s.focus[name]; s.focus != nil && !inFocus {
		return s.names[name] && s.Chance(s.optionalChance/8)
	}
	return s.names[name] && s.Chance(s.optionalChance)
}

// field returns a value for a property.
func (s *Sampler) field(name string, node *crdschema.Schema) any {
	literals, inFocus := s.focus[name]
	if len(literals) > 0 && s.Chance(0.8) {
		return Pick(s, literals)
	}
	if s.focus == nil || inFocus || node.Type == "object" || node.Type == "array" || !s.Chance(0.8) {
		return s.Value(node)
	}
	s.plain = true
	defer func() { s.plain = false }()
	return s.Value(node)
}

// completeUnion sets the member that a discriminator names, such as cors for "type: CORS".
func (s *Sampler) completeUnion(node *crdschema.Schema, object map[string]any) {
	names := slices.Sorted(maps.Keys(node.Properties))
	for _, discriminator := range names {
		chosen, isText := object[discriminator].(string)
		member := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, chosen) })
		if isText && member >= 0 && object[names[member]] == nil && s.Chance(0.8) {
			object[names[member]] = s.Value(crdschema.Property(node, names[member]))
		}
	}
}
