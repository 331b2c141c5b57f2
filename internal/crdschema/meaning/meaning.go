// Package meaning compares schemas by what they do to an object, and not by how a generator has spelt that.
package meaning

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/suggest"
)

// The keywords that callers treat on their own.
const (
	Required = "required"
	Rules    = "x-kubernetes-validations"
)

// Fact is one thing that a node of a schema says.
type Fact struct {
	Keyword string
	// Value is JSON, the name of a required property, or the text of a rule.
	Value string
	// detail is the rest of a rule.
	detail string
}

// Node is a schema with the branches of its allOf merged into it.
type Node struct {
	Facts      []Fact
	Properties map[string][]*crdschema.Schema
	// Items and Values are the schemas that a list's items and a map's values must all pass.
	Items, Values []*crdschema.Schema
}

// Of merges some schemas that a value must all pass. It leaves out descriptions, and keywords that say what goes without saying.
func Of(schemas ...*crdschema.Schema) Node {
	node := Node{Properties: map[string][]*crdschema.Schema{}}
	for _, each := range schemas {
		node.add(each)
	}
	return node
}

func (n *Node) add(s *crdschema.Schema) {
	for name := range s.Properties {
		n.Properties[name] = append(n.Properties[name], crdschema.Property(s, name))
	}
	if items := crdschema.Items(s); items != nil {
		n.Items = append(n.Items, items)
	}
	if values := crdschema.Values(s); values != nil {
		n.Values = append(n.Values, values)
	}
	for _, name := range s.Required {
		n.note(Fact{Keyword: Required, Value: name})
	}
	for _, rule := range s.XValidations {
		text := rule.Rule
		rule.Rule = ""
		n.note(Fact{Keyword: Rules, Value: text, detail: asJSON(rule)})
	}
	n.addKeywords(s)
	for i := range s.AllOf {
		n.add(&s.AllOf[i])
	}
}

func (n *Node) addKeywords(s *crdschema.Schema) {
	say(n, "type", s.Type, "")
	say(n, "format", s.Format, "")
	say(n, "pattern", s.Pattern, "")
	say(n, "nullable", s.Nullable, false)
	say(n, "minimum", s.Minimum, nil)
	say(n, "maximum", s.Maximum, nil)
	say(n, "exclusiveMinimum", s.ExclusiveMinimum, false)
	say(n, "exclusiveMaximum", s.ExclusiveMaximum, false)
	say(n, "multipleOf", s.MultipleOf, nil)
	say(n, "minLength", ptr.Deref(s.MinLength, 0), 0)
	say(n, "maxLength", s.MaxLength, nil)
	say(n, "minItems", ptr.Deref(s.MinItems, 0), 0)
	say(n, "maxItems", s.MaxItems, nil)
	say(n, "uniqueItems", s.UniqueItems, false)
	say(n, "minProperties", ptr.Deref(s.MinProperties, 0), 0)
	say(n, "maxProperties", s.MaxProperties, nil)
	say(n, "not", s.Not, nil)
	say(n, "x-kubernetes-preserve-unknown-fields", crdschema.KeepsUnknown(s), false)
	say(n, "x-kubernetes-embedded-resource", s.XEmbeddedResource, false)
	say(n, "x-kubernetes-int-or-string", s.XIntOrString, false)
	say(n, "x-kubernetes-list-type", crdschema.ListType(s), "atomic")
	say(n, "x-kubernetes-map-type", ptr.Deref(s.XMapType, "granular"), "granular")
	if s.Default != nil {
		n.note(Fact{Keyword: "default", Value: asJSON(crdschema.Decoded(s.Default))})
	}
	saySet(n, "enum", crdschema.Enum(s))
	saySet(n, "x-kubernetes-list-map-keys", s.XListMapKeys)
	saySet(n, "oneOf", s.OneOf)
	// For a number or a string, the branches only repeat the extension.
	saySet(n, "anyOf", slices.DeleteFunc(slices.Clone(s.AnyOf), func(branch crdschema.Schema) bool { return branch.Type != "" }))
}

func say[T comparable](n *Node, keyword string, value, unsaid T) {
	if value != unsaid {
		n.note(Fact{Keyword: keyword, Value: asJSON(value)})
	}
}

func saySet[T any](n *Node, keyword string, values []T) {
	if len(values) == 0 {
		return
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = asJSON(value)
	}
	slices.Sort(texts)
	n.note(Fact{Keyword: keyword, Value: "[" + strings.Join(slices.Compact(texts), ", ") + "]"})
}

func (n *Node) note(fact Fact) {
	if !slices.Contains(n.Facts, fact) {
		n.Facts = append(n.Facts, fact)
	}
}

func asJSON[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is part of a decoded schema.
	return strings.TrimSpace(text.String())
}

// Beyond returns the facts that the other node lacks.
func (n Node) Beyond(other Node) []Fact {
	return slices.DeleteFunc(slices.Clone(n.Facts), func(fact Fact) bool {
		return slices.Contains(other.Facts, fact) || slices.ContainsFunc(other.Facts, fact.isSameRule)
	})
}

func (f Fact) isSameRule(other Fact) bool {
	return f.Keyword == Rules && other.Keyword == Rules && f.detail == other.detail && celsyntax.Equivalent(f.Value, other.Value)
}

// Same reports whether two schemas mean the same, with all that is beneath them.
func Same(a, b *crdschema.Schema) bool {
	return allSame([]*crdschema.Schema{a}, []*crdschema.Schema{b})
}

func allSame(first, second []*crdschema.Schema) bool {
	if len(first) == 0 || len(second) == 0 {
		return len(first) == len(second)
	}
	a, b := Of(first...), Of(second...)
	return len(a.Beyond(b))+len(b.Beyond(a)) == 0 &&
		maps.EqualFunc(a.Properties, b.Properties, allSame) && allSame(a.Items, b.Items) && allSame(a.Values, b.Values)
}

// IsLike reports whether a field may be another under a new name: it means the same or, with the same type, has nearly
// the same name or the same description.
func IsLike(oldName string, old *crdschema.Schema, name string, updated *crdschema.Schema) bool {
	if Same(old, updated) {
		return true
	}
	_, isNear := suggest.Nearest(oldName, []string{name})
	isDescribedAlike := old.Description != "" && old.Description == updated.Description
	return crdschema.TypeName(old) == crdschema.TypeName(updated) && (isNear || isDescribedAlike)
}
