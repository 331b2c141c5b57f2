// Package sample makes values that are likely to pass a schema. Only the server's code can say
// whether one does, so callers try several.
package sample

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/cel"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// Sampler draws values. Its first draw after Reset(0) is the plainest; later ones vary at random,
// toward the fields and constants that rules mention.
type Sampler struct {
	random *rand.Rand
	plain  bool
	// setsUnnamed is set in late draws, which also set fields that no rule names.
	setsUnnamed bool
	// optionalChance is how likely an optional field is to be set; draws differ in it.
	optionalChance float64
	names          map[string]bool
	constants      []any
	learnt         map[string]bool
	strings        map[stringKey][]any
	// focus is nil unless the draw is steered.
	focus Focus
}

// New returns a sampler whose draws are the same on every run.
func New() *Sampler {
	return &Sampler{names: map[string]bool{}, learnt: map[string]bool{}, strings: map[stringKey][]any{}}
}

// Reset starts the draw with this number.
func (s *Sampler) Reset(draw int) {
	s.random = rand.New(rand.NewPCG(uint64(draw), 0))
	s.plain = draw == 0
	s.focus = nil
	s.optionalChance = []float64{0.5, 0.2, 0.8, 0.35}[draw%4]
	s.setsUnnamed = draw >= 100 && draw%2 == 1
}

// Forget drops what Learn has taught, and keeps what is costly to work out again.
func (s *Sampler) Forget() {
	s.names = map[string]bool{}
	s.constants = nil
	s.learnt = map[string]bool{}
}

// Chance is true with the given probability, and never in the plainest draw.
func (s *Sampler) Chance(probability float64) bool {
	return !s.plain && s.random.Float64() < probability
}

// Pick returns one of the choices; the plainest draw takes the first.
func Pick[T any](s *Sampler, choices []T) T {
	if s.plain {
		return choices[0]
	}
	return choices[s.random.IntN(len(choices))]
}

// Learn notes the fields and constants in a node's own rules and branches.
func (s *Sampler) Learn(node *crdschema.Schema) {
	for _, rule := range node.XValidations {
		if s.learnt[rule.Rule] {
			continue
		}
		s.learnt[rule.Rule] = true
		names, constants := celsyntax.Vocabulary(rule.Rule)
		for _, name := range names {
			if unescaped, ok := cel.Unescape(name); ok {
				name = unescaped
			}
			s.names[name] = true
		}
		s.constants = append(s.constants, constants...)
	}
	for _, branch := range crdschema.Branches(node) {
		s.learnBranch(&branch)
	}
}

// LearnDefaults notes the defaults of a node's properties, with which its rules may compare other fields.
func (s *Sampler) LearnDefaults(node *crdschema.Schema) {
	for _, name := range slices.Sorted(maps.Keys(node.Properties)) {
		if value := crdschema.Decoded(node.Properties[name].Default); value != nil && s.names[name] {
			s.constants = append(s.constants, value)
		}
	}
}

func (s *Sampler) learnBranch(branch *crdschema.Schema) {
	for _, name := range branch.Required {
		s.names[name] = true
	}
	if text := branch.String(); !s.learnt[text] {
		s.learnt[text] = true
		s.constants = slices.Concat(s.constants, crdschema.Enum(branch), Edges(branch))
		if branch.Pattern != "" {
			s.constants = append(s.constants, s.plainStrings(branch)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(branch.Properties)) {
		s.names[name] = true
		s.learnBranch(crdschema.Property(branch, name))
	}
	if items := crdschema.Items(branch); items != nil {
		s.learnBranch(items)
	}
	s.Learn(branch)
}

// Value returns a value for a node.
func (s *Sampler) Value(node *crdschema.Schema) any {
	s.Learn(node)
	if enum := crdschema.Enum(node); len(enum) > 0 {
		return Pick(s, enum)
	}
	switch crdschema.TypeName(node) {
	case "object":
		return s.Object(node, 0)
	case "array":
		count := lowerBound(node.MinItems)
		if !s.plain {
			count = max(count, s.count(node.MaxItems))
		}
		return s.List(node, count)
	case "boolean":
		return s.Chance(0.5)
	case "integer", "number":
		return s.number(node)
	case "string":
		return s.text(node)
	}
	if s.Chance(0.5) {
		return s.text(node)
	}
	return s.number(node)
}

// count picks a size for a list or map: a small one, or one near a constant of the rules.
func (s *Sampler) count(upper *int64) int {
	count := s.random.IntN(4)
	if near, isWhole := s.constant().(int64); isWhole && near >= 0 && near < 300 && s.Chance(0.25) {
		count = int(near) + s.random.IntN(2)
	}
	if upper != nil {
		count = min(count, int(*upper))
	}
	return count
}

func (s *Sampler) constant() any {
	if s.plain || len(s.constants) == 0 {
		return nil
	}
	return Pick(s, s.constants)
}

// maxSize bounds a value's items and characters; nobody would read a longer example.
const maxSize = 5000

func lowerBound(bound *int64) int {
	return int(max(min(ptr.Deref(bound, 0), maxSize), 0))
}

// Object returns an object with its required fields, and with more up to the given size.
func (s *Sampler) Object(node *crdschema.Schema, size int) map[string]any {
	s.Learn(node)
	object := map[string]any{}
	if node.XEmbeddedResource {
		object["apiVersion"], object["kind"] = "v1", "Example"
	}
	size = min(max(size, lowerBound(node.MinProperties)), maxSize)
	names := slices.Sorted(maps.Keys(node.Properties))
	wantedNames := slices.Concat(node.Required, names)
	drawn := map[string]bool{}
	for _, branch := range crdschema.Branches(node) {
		wantedNames = append(wantedNames, branch.Required...)
	}
	for _, name := range wantedNames {
		child := crdschema.Child(node, name)
		needed := slices.Contains(node.Required, name) && (child == nil || child.Default == nil)
		wanted := needed || s.setsOptional(name)
		if !drawn[name] && object[name] == nil && child != nil && wanted {
			object[name] = s.field(name, child)
		}
		drawn[name] = true
	}
	if s.focus != nil {
		s.completeUnion(node, object)
	}
	if !s.plain {
		s.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		if crdschema.Values(node) != nil {
			size = max(size, s.count(node.MaxProperties))
		} else if s.setsUnnamed && s.focus == nil && s.Chance(0.7) {
			size = max(size, min(len(object)+1, len(names)))
		}
	}
	for i := 0; len(object) < size && i < len(names)+size; i++ {
		name := fmt.Sprint("key", i)
		if i < len(names) {
			name = names[i]
		} else if text, isText := s.constant().(string); isText && s.Chance(0.5) {
			name = text
		}
		if child := crdschema.Child(node, name); child != nil && object[name] == nil {
			object[name] = s.Value(child)
		}
	}
	return object
}

// List returns a list of the given length, whose items differ where the list's type demands it.
func (s *Sampler) List(node *crdschema.Schema, count int) []any {
	items := crdschema.Element(node)
	list := []any{}
	// A long list of random items nearly always has a bad one, and a list's rules often want no two alike.
	copies := (count > 4 || s.focus != nil) && s.Chance(0.5)
	distinct := len(node.XValidations) > 0 && s.Chance(0.5)
	for i := range min(count, maxSize) {
		var item any
		if copies && i > 0 {
			item = runtime.DeepCopyJSONValue(list[0])
		} else {
			item = s.Value(items)
		}
		if object, isObject := item.(map[string]any); isObject && (len(node.XListMapKeys) > 0 || distinct) && i > 0 {
			for _, key := range slices.Sorted(maps.Keys(items.Properties)) {
				comparedByRule := distinct && s.names[key] && object[key] != nil && len(items.Properties[key].Enum) == 0
				if comparedByRule || slices.Contains(node.XListMapKeys, key) {
					object[key] = s.nth(crdschema.Property(items, key), i)
				}
			}
		} else if crdschema.ListType(node) == "set" || distinct && !isObject {
			item = s.nth(items, i)
		}
		list = append(list, item)
	}
	return list
}

// nth returns different values for different n, as far as the node allows.
func (s *Sampler) nth(node *crdschema.Schema, n int) any {
	if enum := crdschema.Enum(node); len(enum) > 0 {
		return enum[n%len(enum)]
	}
	wasPlain := s.plain
	s.plain = wasPlain || n > 4 // Random values would soon collide.
	first := s.Value(node)
	s.plain = wasPlain
	switch value := first.(type) {
	case int64:
		return value + int64(n)
	case string:
		if n == 0 {
			return value
		}
		if rest, isAddress := strings.CutSuffix(value, ".1"); isAddress {
			return fmt.Sprint(rest, ".", n+1)
		}
		return value + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
	default:
		return value
	}
}
