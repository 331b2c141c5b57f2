// Package ignored finds the markers that controller-gen passes over or overrides.
//
// controller-tools' collector says what each comment is attached to, and its registry whether it is a marker there. For one
// that is not, spelling.go and intent.go work out what was meant. It is a finding only if the parser then gives another schema.
package ignored

import (
	"fmt"
	"go/ast"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/crdschema/meaning"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// checker holds the types that some kinds are made of.
type checker struct {
	*gotypes.Reading
	kinds []*gotypes.Kind
	// types and fields are the user's own, by their syntax.
	types    map[ast.Node]*gotypes.Declaration
	fields   map[ast.Node]*gotypes.Field
	findings []finding.Finding
}

// InTypes reports the markers in and around the types of some kinds, whose CRDs must have been generated.
func InTypes(reading *gotypes.Reading, kinds []*gotypes.Kind) []finding.Finding {
	c := &checker{Reading: reading, kinds: kinds}
	c.types = map[ast.Node]*gotypes.Declaration{}
	c.fields = map[ast.Node]*gotypes.Field{}
	var own []*loader.Package
	for _, kind := range kinds {
		for _, declaration := range kind.Types {
			if !declaration.IsOwn || c.types[declaration.RawSpec] != nil {
				continue
			}
			c.types[declaration.RawSpec] = declaration
			c.checkRepeats(site{owner: declaration})
			for _, field := range declaration.Fields {
				c.fields[field.RawField] = field
				c.checkRepeats(site{owner: declaration, field: field})
				c.checkEnumOfField(field)
				c.checkTag(field)
			}
			if !slices.Contains(own, declaration.Package) {
				own = append(own, declaration.Package)
			}
		}
		c.checkResources(kind)
	}
	for _, pkg := range own {
		isUsed := func(marker string, by ast.Node) bool { return c.isUsed(marker, by, pkg) }
		eachLostMarker(reading.Program, pkg, isUsed, c.checkLost)
	}
	return c.findings
}

func (c *checker) isUsed(text string, by ast.Node, pkg *loader.Package) bool {
	marker, isRead := parse(c.Registry, text, targetOf(by))
	spec, isType := by.(*ast.TypeSpec)
	if !isRead || !isType || !isForKinds(marker) {
		return isRead
	}
	kind, isFound := c.kindOf(pkg, spec)
	return !isFound || kind.site().node() == by
}

// site is a type or, if field is set, a field of it.
type site struct {
	owner *gotypes.Declaration
	field *gotypes.Field
}

func (s site) String() string {
	if s.field != nil {
		return s.field.String()
	}
	return s.owner.Name
}

func (s site) node() ast.Node {
	if s.field != nil {
		return s.field.RawField
	}
	return s.owner.RawSpec
}

func (s site) markers() ctmarkers.MarkerValues {
	if s.field != nil {
		return s.field.Markers
	}
	return s.owner.Markers
}

// report takes what was written as the cause, so that the key outlives a move to another line.
func (c *checker) report(at ast.Node, s site, written, message, hint string) {
	found := c.Finding(rules.IgnoredMarker, at, s.owner.Subject(), message, hint).Because(written)
	if s.field != nil {
		found.Field = "." + s.field.GoName()
	}
	c.findings = append(c.findings, found)
}

// parsed is a marker that controller-tools has read.
type parsed struct {
	definition *ctmarkers.Definition
	text       string
	// value is of the definition's own type.
	value any
}

func targetOf(node ast.Node) ctmarkers.TargetType {
	switch node.(type) {
	case *ast.File:
		return ctmarkers.DescribesPackage
	case *ast.Field:
		return ctmarkers.DescribesField
	}
	return ctmarkers.DescribesType
}

// parse returns false if the text is no well-formed marker of the target.
func parse(registry *ctmarkers.Registry, text string, target ctmarkers.TargetType) (parsed, bool) {
	definition := registry.Lookup(text, target)
	if definition == nil {
		return parsed{}, false
	}
	value, err := definition.Parse(text)
	return parsed{definition: definition, text: text, value: value}, err == nil
}

// schemaWith returns what a site would give with other markers, or nil if controller-gen would fail.
func (c *checker) schemaWith(s site, markers ctmarkers.MarkerValues) *crdschema.Schema {
	if s.field != nil {
		written := s.field.FieldInfo
		written.Markers = markers
		return c.SchemaWith(s.owner, written)
	}
	written := *s.owner.TypeInfo
	written.Markers = markers
	return c.SchemaOf(s.owner, written)
}

// effect is what a change to the Go would do to controller-gen's output.
type effect int

const (
	fails effect = iota
	changesNothing
	changesOutput
)

func effectOf(before, after *crdschema.Schema) effect {
	switch {
	case before == nil || after == nil:
		return fails
	case meaning.Same(before, after):
		return changesNothing
	}
	return changesOutput
}

func (c *checker) effectOfMarkers(s site, markers ctmarkers.MarkerValues) effect {
	return effectOf(c.schemaWith(s, s.markers()), c.schemaWith(s, markers))
}

// effectOfAdding puts the marker first, so that it changes nothing where a later one already says otherwise.
func (c *checker) effectOfAdding(s site, marker parsed) effect {
	markers := ctmarkers.MarkerValues{}
	maps.Copy(markers, s.markers())
	name := marker.definition.Name
	markers[name] = slices.Insert(slices.Clone(markers[name]), 0, marker.value)
	return c.effectOfMarkers(s, markers)
}

// tagOptions are those that change whether a field is required.
var tagOptions = []string{"omitempty", "omitzero"}

func (c *checker) checkTag(field *gotypes.Field) {
	for _, written := range field.TagOptions {
		meant, isNear := suggest.Nearest(strings.TrimSpace(written), tagOptions)
		if !isNear || meant == written {
			continue
		}
		mended := field.FieldInfo
		mended.Tag = reflect.StructTag("json:" + strconv.Quote(field.Property+","+meant))
		if effectOf(c.SchemaWith(field.Owner, field.FieldInfo), c.SchemaWith(field.Owner, mended)) == changesOutput {
			message := fmt.Sprintf("%q is no option of a json tag, so %s is required, and always sent", written, field)
			c.report(field.RawField.Tag, site{owner: field.Owner, field: field}, written, message, "write "+string(mended.Tag))
		}
	}
}
