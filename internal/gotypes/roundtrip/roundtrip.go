// Package roundtrip finds the objects that a CRD stores, and that do not survive a trip through its Go type.
//
// misread.go and suspects.go list, from a field's type and tag, the values that may not. trip.go stores each in a whole object
// with the server's code, takes that through a model of the Go type, and sends it back. Only what goes wrong is a finding.
package roundtrip

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

// Checker reports each field and cause once, whatever the number of kinds and places that have it.
type Checker struct {
	program *gotypes.Program
	release kube.Version
	models  models
	bodies  bodies
	// confirmed and refuted hold what has been tried. untried holds the rest, each with its kind.
	confirmed map[suspicion]bool
	refuted   map[suspicion]int
	untried   map[suspicion]string
	findings  []finding.Finding
}

type suspicion struct {
	field *ast.Field
	cause cause
}

// maxPlaces is at how many places a field must be in order, before the rest are taken to be so too.
// Those beneath a rule that reads oldSelf are always tried.
const maxPlaces = 3

// New returns a checker that judges as a release of Kubernetes.
func New(program *gotypes.Program, release kube.Version) *Checker {
	return &Checker{
		program: program, release: release, models: models{}, bodies: bodies{},
		confirmed: map[suspicion]bool{}, refuted: map[suspicion]int{}, untried: map[suspicion]string{},
	}
}

// Check takes a CRD of a kind. place makes a finding at a path of it.
func (c *Checker) Check(kind *gotypes.Kind, definition *apiserver.CRD, place func(manifest.Path) finding.Finding) {
	for i, version := range definition.Spec.Versions {
		root := crdschema.Of(version)
		if !version.Served || root == nil || kind.Versions[version.Name] == nil {
			continue
		}
		v := &versionCheck{Checker: c, place: place, server: newServer(definition, i, c.release)}
		v.root = &node{Value: kind.Root(version.Name), schema: root, inCRD: manifest.SchemaPath(i)}
		v.walk(v.root)
	}
}

// Result returns the findings, and a note of the fields for which no object could be made.
func (c *Checker) Result() finding.Result {
	result := finding.Result{Findings: c.findings}
	var names []string
	for each, name := range c.untried {
		if !c.confirmed[each] && c.refuted[each] == 0 {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		const format = "the round trip of %s, because no object was found that has them and that the server takes"
		result.Note(finding.Unchecked, "", fmt.Sprintf(format, suggest.List(slices.Compact(names), 10)))
	}
	return result
}

// node is one place of an object, in Go and in the schema.
type node struct {
	*gotypes.Value
	schema *crdschema.Schema
	parent *node
	// inCRD leads to the schema, and path to the value in an example.
	inCRD, path manifest.Path
	// name is as messages write it, such as spec.ports[].name.
	name options.Path
	// repeated counts the fields of each name, once that is asked.
	repeated map[finding.SchemaStep]int
}

const exampleKey = "anyKey"

func (n *node) children() (children []*node) {
	child := func(value *gotypes.Value, written *crdschema.Schema, inCRD, path manifest.Path, step options.Step) {
		if value != nil && written != nil {
			name := append(slices.Clip(n.name), step)
			children = append(children, &node{Value: value, schema: written, parent: n, inCRD: inCRD, path: path, name: name})
		}
	}
	for _, property := range n.Properties() {
		name := property.Step.Property
		child(property, crdschema.Property(n.schema, name), n.inCRD.Key("properties", name), n.path.Key(name), options.Step{Name: name})
	}
	element := n.Element()
	child(element, crdschema.Items(n.schema), n.inCRD.Key("items"), n.path.Index(0), options.Step{Kind: options.Items})
	child(element, crdschema.Values(n.schema), n.inCRD.Key("additionalProperties"), n.path.Key(exampleKey),
		options.Step{Kind: options.Values})
	return children
}

func (n *node) isInStatus() bool {
	return n.path.Within(manifest.Keys("status"))
}

// isUnderTransitionRule reports whether a rule here or above compares an update with the stored object.
func (n *node) isUnderTransitionRule() bool {
	readsOld := func(rule apiextensionsv1.ValidationRule) bool { return strings.Contains(rule.Rule, "oldSelf") }
	return slices.ContainsFunc(n.schema.XValidations, readsOld) || n.parent != nil && n.parent.isUnderTransitionRule()
}

// versionCheck is the work on one version of one CRD.
type versionCheck struct {
	*Checker
	*server
	root  *node
	place func(manifest.Path) finding.Finding
}

func (v *versionCheck) walk(n *node) {
	// What Go never reads has no further mistakes.
	for _, s := range v.misreadings(n) {
		if v.judge(n, s) {
			return
		}
	}
	if marshaller(gotypes.Pointee(n.Type)) == nil || decoderOf(n.Type) != nil {
		for _, child := range n.children() {
			v.walk(child)
		}
	}
	// The fields beneath come first, since a struct answers only for what they do not.
	for _, s := range v.suspects(n) {
		v.judge(n, s)
	}
}

// judge reports whether the suspect is at fault, here or at an earlier place.
func (v *versionCheck) judge(n *node, s suspect) bool {
	key := suspicion{s.field.RawField, s.cause}
	if !s.field.Owner.IsOwn || v.confirmed[key] || v.refuted[key] >= maxPlaces && !n.isUnderTransitionRule() {
		return v.confirmed[key]
	}
	failed, isTried := v.try(n, s)
	switch {
	case !isTried:
		v.untried[key] = s.field.String()
	case failed == nil:
		v.refuted[key]++
	default:
		v.confirmed[key] = true
		v.report(n, s, failed)
	}
	return v.confirmed[key]
}

func (v *versionCheck) report(n *node, s suspect, failed *failure) {
	found := v.place(n.inCRD).Because(string(s.cause))
	found.Message = fmt.Sprintf("%s %s: %s", v.definition.Spec.Names.Kind, v.version, failed.describe(n))
	found.Hint = s.hint
	found.Group = string(s.cause)
	// The mistake is the field's, whichever kind shows it first.
	found.Subject = s.field.Owner.Subject()
	found.Field = "." + s.field.GoName()
	text, _ := yaml.Marshal(failed.example) // It holds only JSON values.
	found.Example = string(text)
	v.program.Place(&found, s.field.Node())
	v.findings = append(v.findings, found)
}
