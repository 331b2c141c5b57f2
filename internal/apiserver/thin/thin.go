// Package thin leaves out of a CRD the fields whose schemas the server's validation has already taken elsewhere.
//
// Most of a large CRD repeats: a string, a label selector, a whole pod spec. If the server takes the thinned CRD without
// a word, it takes the whole one. If it does not, that says nothing, and the caller must ask about the whole one.
package thin

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
)

// Memory holds the fields that one release has taken. Its zero value is empty, and it is safe for concurrent use.
type Memory struct {
	mutex sync.RWMutex
	taken map[field]bool
}

// maxRemembered bounds the memory of a program that runs for long. The CRDs of a large platform have a tenth of it.
const maxRemembered = 100_000

// field is all that the verdict on a field depends on, if it has no CEL rule and stands in an ordinary place.
type field struct {
	schema digest
	// inMap is set beneath additionalProperties, where the server does not check defaults.
	inMap bool
}

// Thin returns a CRD without its repeats, and a function to call if the server takes that with no error or warning.
// It changes nothing in the CRD that it is given.
func (m *Memory) Thin(crd *apiextensionsv1.CustomResourceDefinition) (*apiextensionsv1.CustomResourceDefinition, func()) {
	versions := crd.Spec.Versions
	// Selectable fields name other fields, and their verdict depends on whether all versions have one schema.
	isSelectable := func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.SelectableFields != nil }
	if slices.ContainsFunc(versions, isSelectable) {
		return crd, func() {}
	}
	t := thinning{memory: m, kept: map[field]bool{}}
	thinned := *crd
	thinned.Spec.Versions = slices.Clone(versions)
	for i, version := range versions {
		switch {
		case version.Schema == nil || version.Schema.OpenAPIV3Schema == nil:
		case i > 0 && reflect.DeepEqual(version.Schema, versions[i-1].Schema):
			// They must stay equal, since the server then validates only one.
			thinned.Spec.Versions[i].Schema = thinned.Spec.Versions[i-1].Schema
		default:
			root := *version.Schema.OpenAPIV3Schema
			t.thin(&root, place{isRoot: true})
			thinned.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root}
		}
	}
	return &thinned, func() { m.remember(t.kept) }
}

func (m *Memory) remember(fields map[field]bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.taken == nil || len(m.taken) > maxRemembered {
		m.taken = map[field]bool{}
	}
	for each := range fields {
		m.taken[each] = true
	}
}

func (m *Memory) has(wanted field) bool {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return m.taken[wanted]
}

// place is what the nodes above a node ask of it.
type place struct {
	isRoot, inMap bool
	// isSpecial is set where the server has rules of its own, or reads the node for another's sake. All there is kept.
	isSpecial bool
	// rules is the text of the CEL rules above.
	rules string
	// listKeys are those of the list whose item the node is.
	listKeys []string
}

// within returns the place of a node's children.
func (p place) within(node *crdschema.Schema) place {
	hasBranches := len(node.AllOf)+len(node.AnyOf)+len(node.OneOf) > 0 || node.Not != nil
	isMalformed := len(node.Properties) > 0 && (node.Type != "object" || node.AdditionalProperties != nil)
	inner := place{
		inMap:     p.inMap,
		isSpecial: p.isSpecial || hasBranches || isMalformed || node.Default != nil || node.XEmbeddedResource,
	}
	texts := []string{p.rules}
	for _, rule := range node.XValidations {
		texts = append(texts, rule.Rule, rule.MessageExpression, rule.FieldPath)
	}
	inner.rules = strings.Join(texts, " ")
	return inner
}

// concernsRules is true of a field that a CEL rule may name, or that counts in the size by which its cost is estimated.
func (p place) concernsRules(node *crdschema.Schema, name string) bool {
	if p.rules == "" {
		return false
	}
	isEscapedInRules := strings.ContainsAny(name, "_.-/")
	return isEscapedInRules || strings.Contains(p.rules, name) || slices.Contains(node.Required, name)
}

// thinning is the work on one CRD.
type thinning struct {
	memory *Memory
	// kept are the fields on which the thinned CRD gets a verdict.
	kept   map[field]bool
	hasher hasher
}

// thin takes a shallow copy of a node, and replaces its children by thinned ones. It describes the node as it was.
func (t *thinning) thin(node *crdschema.Schema, at place) summary {
	whole := t.hasher.ownKeywords(node)
	inner := at.within(node)
	if node.Items != nil && node.Items.Schema != nil {
		items, item := *node.Items, *node.Items.Schema
		ofItems := inner
		ofItems.listKeys = node.XListMapKeys
		whole.add("items", "", t.thin(&item, ofItems))
		items.Schema = &item
		node.Items = &items
	}
	if node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil {
		values, value := *node.AdditionalProperties, *node.AdditionalProperties.Schema
		ofValues := inner
		ofValues.inMap = true
		whole.add("additionalProperties", "", t.thin(&value, ofValues))
		values.Schema = &value
		node.AdditionalProperties = &values
	}
	if len(node.Properties) == 0 {
		return whole
	}
	properties := map[string]crdschema.Schema{}
	// One copy serves all, since it lives on the heap.
	var property crdschema.Schema
	for name := range node.Properties {
		property = node.Properties[name]
		ofProperty := inner
		ofProperty.isSpecial = inner.isSpecial || at.isRoot && slices.Contains(metaFields, name)
		described := t.thin(&property, ofProperty)
		whole.add("properties", name, described)

		// A rule's cost depends on the lists above it, and adds to a budget of the whole schema.
		isRepeat := !ofProperty.isSpecial && !described.hasRules && t.repeats(field{described.digest, at.inMap})
		if !isRepeat || inner.concernsRules(node, name) || slices.Contains(at.listKeys, name) {
			properties[name] = property
		}
	}
	node.Properties = properties
	return whole
}

var metaFields = []string{"apiVersion", "kind", "metadata"}

// repeats reports whether a field needs no verdict of its own. If it does, the caller must keep it.
func (t *thinning) repeats(candidate field) bool {
	if t.kept[candidate] || t.memory.has(candidate) {
		return true
	}
	t.kept[candidate] = true
	return false
}
