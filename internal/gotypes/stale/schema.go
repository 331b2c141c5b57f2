package stale

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/crdschema/meaning"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/markers/options"
)

// place is one node of a version's schema.
type place struct {
	version string
	inCRD   manifest.Path
	name    options.Path
	// value is nil beneath a type whose schema controller-gen does not take from its source.
	value *gotypes.Value
}

func (p place) String() string {
	return p.version + ": " + cmp.Or(p.name.String(), "the object")
}

func (p place) child(step options.Step) place {
	keys := map[options.StepKind][]string{
		options.Property: {"properties", step.Name}, options.Items: {"items"}, options.Values: {"additionalProperties"},
	}
	child := place{version: p.version, inCRD: p.inCRD.Key(keys[step.Kind]...), name: append(slices.Clip(p.name), step)}
	if p.value != nil {
		child.value = p.value.Follow(finding.SchemaStep{Property: step.Name, IsElement: step.Kind != options.Property})
	}
	return child
}

func (c *comparison) compareNode(at place, committed, generated []*crdschema.Schema) {
	if len(committed) == 0 || len(generated) == 0 || c.isUpToRelease(at.value) {
		return
	}
	have, want := meaning.Of(committed...), meaning.Of(generated...)
	if len(at.name) == 0 {
		// The server has these whether or not they are declared.
		for _, name := range []string{"apiVersion", "kind", "metadata"} {
			delete(have.Properties, name)
			delete(want.Properties, name)
		}
	}
	if isRetyped := c.compareFacts(at, have, want); isRetyped {
		return
	}
	c.compareFields(at, have, want)
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		c.compareNode(at.child(options.Step{Name: name}), have.Properties[name], want.Properties[name])
	}
	c.compareElements(at, options.Items, have.Items, want.Items)
	c.compareElements(at, options.Values, have.Values, want.Values)
}

func (c *comparison) compareElements(at place, kind options.StepKind, have, want []*crdschema.Schema) {
	if len(have)+len(want) == 0 {
		return
	}
	elements := at.child(options.Step{Kind: kind})
	if len(have) == 0 || len(want) == 0 {
		c.result.Report(c.Finding(elements.inCRD, fmt.Sprintf("%s is a map in only one of the CRD and the Go", at)))
	}
	c.compareNode(elements, have, want)
}

// isUpToRelease reports whether a value's schema depends on how controller-gen was run, in a way that crdgate cannot repeat.
func (c *comparison) isUpToRelease(value *gotypes.Value) bool {
	if value == nil {
		return false
	}
	if value.IsObjectMeta() {
		return true
	}
	isOld := c.reading.Release < gotypes.TextMarshalersSince
	return isOld && slices.ContainsFunc(value.Declarations, func(declaration *gotypes.Declaration) bool {
		return declaration.Object.IsAlias() || gotypes.Method(declaration.Object.Type(), "MarshalText") != nil
	})
}

// overriding are the keywords of which a release before the newest kept both a field's and its type's, in an allOf.
var overriding = []string{"enum", "x-kubernetes-list-type", "x-kubernetes-list-map-keys"}

// compareFacts reports whether the types differ, after which the rest says nothing more.
func (c *comparison) compareFacts(at place, have, want meaning.Node) (isRetyped bool) {
	extra, missing := have.Beyond(want), want.Beyond(have)
	isOfType := func(fact meaning.Fact) bool { return fact.Keyword == "type" }
	isRetyped = slices.ContainsFunc(extra, isOfType) || slices.ContainsFunc(missing, isOfType)
	isLeftOut := func(fact meaning.Fact) bool {
		if fact.Keyword == meaning.Required && (have.Properties[fact.Value] == nil || want.Properties[fact.Value] == nil) {
			return true
		}
		return (isRetyped || c.onlyFields) && !isOfType(fact)
	}
	extra = slices.DeleteFunc(extra, isLeftOut)
	for _, fact := range slices.DeleteFunc(missing, isLeftOut) {
		index := slices.IndexFunc(extra, func(other meaning.Fact) bool { return other.Keyword == fact.Keyword })
		if index < 0 || fact.Keyword == meaning.Required {
			c.reportFact(at, fact, fmt.Sprintf("the Go says %s, and the CRD does not", describe(fact)))
			continue
		}
		c.reportFact(at, fact, fmt.Sprintf("the Go says %s, and the CRD says %s", describe(fact), describeBeside(extra[index], fact)))
		extra = slices.Delete(extra, index, index+1)
	}
	for _, fact := range extra {
		isOverridden := slices.Contains(overriding, fact.Keyword) && c.reading.Release < gotypes.Newest &&
			slices.ContainsFunc(want.Facts, func(other meaning.Fact) bool { return other.Keyword == fact.Keyword })
		if !isOverridden {
			c.reportFact(at, fact, fmt.Sprintf("the CRD says %s, and the Go does not", describe(fact)))
		}
	}
	return isRetyped
}

func describe(fact meaning.Fact) string {
	switch fact.Keyword {
	case meaning.Required:
		return "that it is required"
	case meaning.Rules:
		return "the rule " + strings.Join(strings.Fields(fact.Value), " ")
	}
	return fact.Keyword + ": " + fact.Value
}

func describeBeside(fact, other meaning.Fact) string {
	if fact.Keyword == meaning.Rules && celsyntax.Equivalent(fact.Value, other.Value) {
		return "that with another message"
	}
	return describe(fact)
}

func (c *comparison) reportFact(at place, fact meaning.Fact, message string) {
	path := at.inCRD.Key(fact.Keyword)
	if fact.Keyword == meaning.Required {
		at = at.child(options.Step{Name: fact.Value})
		path = at.inCRD
	}
	found := c.Finding(path, fmt.Sprintf("%s: %s", at, message), fact.Keyword, fact.Value)
	found.InCRD.Keyword = fact.Keyword
	if fact.Keyword == meaning.Rules {
		found.InCRD.Entry = fact.Value
	}
	c.result.Report(found)
}

func (c *comparison) compareFields(at place, have, want meaning.Node) {
	gone := onlyIn(have, want)
	for _, name := range onlyIn(want, have) {
		added := at.child(options.Step{Name: name})
		// controller-gen may have been told to pass over those.
		if added.value != nil && !token.IsExported(added.value.Field.GoName()) {
			continue
		}
		message := fmt.Sprintf("%s is in the Go and not in the CRD, so the server prunes it", added)
		isLike := func(old string) bool {
			return meaning.IsLike(old, have.Properties[old][0], name, want.Properties[name][0])
		}
		if index := slices.IndexFunc(gone, isLike); index >= 0 {
			message = fmt.Sprintf("%s is in the Go, where the CRD has %s (renamed?), so the server prunes it", added, gone[index])
			gone = slices.Delete(gone, index, index+1)
		}
		c.result.Report(c.Finding(added.inCRD, message, "missing"))
	}
	for _, name := range gone {
		removed := at.child(options.Step{Name: name})
		c.result.Report(c.Finding(removed.inCRD, fmt.Sprintf("%s is in the CRD and no longer in the Go", removed), "extra"))
	}
}

func onlyIn(node, other meaning.Node) []string {
	names := slices.Sorted(maps.Keys(node.Properties))
	return slices.DeleteFunc(names, func(name string) bool { return other.Properties[name] != nil })
}
