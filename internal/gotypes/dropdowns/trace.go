package dropdowns

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/markers"
	"github.com/cozystack/crdgate/markers/options"
)

// claim is a marker as one kind sees it.
type claim struct {
	field options.Field
	// depth counts the declarations between the kind and the marker. The smallest wins.
	depth int
	at    position
	// handWritten is the +kubebuilder:metadata annotation that this is an entry of, if any.
	handWritten *annotation
}

// version is one Go version of a kind.
type version struct {
	claims []claim
	// schema is what the Go types give, for a version that the manifest lacks.
	schema func() *crdschema.Schema
}

// Kind has the markers of one kind, in all its Go versions.
type Kind struct {
	versions map[string]version
}

// Kinds are all those of some packages.
type Kinds map[schema.GroupKind]*Kind

// FirstMarker returns where one of the kind's markers is, if it has any.
func (k *Kind) FirstMarker() (token.Position, bool) {
	for _, name := range slices.Sorted(maps.Keys(k.versions)) {
		if claims := k.versions[name].claims; len(claims) > 0 {
			return claims[0].at, true
		}
	}
	return position{}, false
}

// AnyMarked reports whether any kind has a marker.
func (k Kinds) AnyMarked() bool {
	for _, each := range k {
		if _, marked := each.FirstMarker(); marked {
			return true
		}
	}
	return false
}

// probe stands in for a marker in a private parser. It leaves its number in the schema node that
// controller-tools applies it to, so that the rules for tags, inlining and aliases stay theirs.
type probe int

const probePrefix = "crdgate-probe:"

func (p probe) ApplyToSchema(_ *crdmarkers.SchemaContext, node *apiextensionsv1.JSONSchemaProps) error {
	node.XValidations = append(node.XValidations, apiextensionsv1.ValidationRule{Rule: probePrefix + strconv.Itoa(int(p))})
	return nil
}

// Trace finds the path from each kind to each marker that FindMarkers has found.
func (t *Tracer) Trace() Kinds {
	// The stock generator has already refused what its own options do not allow.
	parser := &crd.Parser{
		Collector: t.Context.Collector, Checker: t.Context.Checker, AllowDangerousTypes: true,
		IgnoreUnexportedFields: !t.ReadsUnexported,
	}
	crd.AddKnownTypes(parser)
	for _, root := range t.Context.Roots {
		parser.NeedPackage(root)
	}
	var groupKinds []schema.GroupKind
	if metav1 := crd.FindMetav1(t.Context.Roots); metav1 != nil {
		groupKinds = crd.FindKubeKinds(parser, metav1)
	}
	t.parser = parser
	t.plantProbes()
	traced := Kinds{}
	var roots []crd.TypeIdent
	byID := func(a, b *loader.Package) int { return cmp.Compare(a.ID, b.ID) }
	for _, groupKind := range groupKinds {
		traced[groupKind] = &Kind{versions: map[string]version{}}
		for _, pkg := range slices.SortedFunc(maps.Keys(parser.GroupVersions), byID) {
			ident := crd.TypeIdent{Package: pkg, Name: groupKind.Kind}
			groupVersion := parser.GroupVersions[pkg]
			if groupVersion.Group == groupKind.Group && parser.Types[ident] != nil {
				roots = append(roots, ident)
				traced[groupKind].versions[groupVersion.Version] = t.traceVersion(ident)
			}
		}
	}
	t.reportUnreached(roots)
	return traced
}

func (t *Tracer) plantProbes() {
	planted := map[*loader.Package]bool{}
	for _, m := range t.markers {
		if planted[m.pkg] {
			continue
		}
		planted[m.pkg] = true
		t.parser.NeedPackage(m.pkg)
		t.Problems.AddError(ctmarkers.EachType(t.Context.Collector, m.pkg, func(info *ctmarkers.TypeInfo) {
			info.Markers = t.withProbes(m.pkg, info.Name, info.RawSpec, info.Markers)
			for i, field := range info.Fields {
				info.Fields[i].Markers = t.withProbes(m.pkg, info.Name, field.RawField, field.Markers)
			}
			if ident := (crd.TypeIdent{Package: m.pkg, Name: info.Name}); t.parser.Types[ident] != nil {
				t.parser.Types[ident] = info
			}
		}))
	}
}

// withProbes matches the markers that controller-tools attached to a node with the comments just above it.
func (t *Tracer) withProbes(
	pkg *loader.Package, typeName string, node ast.Node, values ctmarkers.MarkerValues,
) ctmarkers.MarkerValues {
	unmatched := len(values[markers.OptionsName])
	if unmatched == 0 {
		return values
	}
	values = maps.Clone(values) // The original is the collector's, and shared with other generators.
	for i, m := range slices.Backward(t.markers) {
		above := m.pkg == pkg && m.comment.Pos() < node.Pos() && pkg.Fset.File(m.comment.Pos()) == pkg.Fset.File(node.Pos())
		if above && unmatched > 0 {
			m.typeName = typeName
			unmatched--
			values[probePrefix] = append(values[probePrefix], probe(i))
		}
	}
	return values
}

func (t *Tracer) traceVersion(root crd.TypeIdent) version {
	traced := version{claims: t.handWrittenClaims(root), schema: func() *crdschema.Schema {
		t.parser.NeedFlattenedSchemaFor(root)
		return new(t.parser.FlattenedSchemata[root])
	}}
	if len(t.markers) > 0 {
		t.parser.NeedSchemaFor(root)
		traced.claims = append(traced.claims, t.follow(root.Package, t.parser.Schemata[root], nil, 0, []crd.TypeIdent{root})...)
	}
	slices.SortStableFunc(traced.claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.at.Line, b.at.Line))
	})
	return traced
}

// follow walks a schema before flattening, where each reference is still one declaration deeper.
func (t *Tracer) follow(
	pkg *loader.Package, node crdschema.Schema, path options.Path, depth int, enclosing []crd.TypeIdent,
) (claims []claim) {
	for _, rule := range node.XValidations {
		if number, isProbe := strings.CutPrefix(rule.Rule, probePrefix); isProbe {
			index, _ := strconv.Atoi(number)
			m := t.markers[index]
			m.reached = true
			field := options.Field{Path: slices.Concat(path, m.path), Source: m.arguments.Source}
			claims = append(claims, claim{field: field, depth: depth, at: m.at})
		}
	}
	descend := func(child crdschema.Schema, steps ...options.Step) {
		claims = append(claims, t.follow(pkg, child, slices.Concat(path, steps), depth+1, enclosing)...)
	}
	if target, found := t.referenced(pkg, node); found && !slices.Contains(enclosing, target) {
		within := append(slices.Clip(enclosing), target)
		claims = append(claims, t.follow(target.Package, t.parser.Schemata[target], path, depth+1, within)...)
	}
	for _, inlined := range node.AllOf {
		descend(inlined)
	}
	for _, name := range slices.Sorted(maps.Keys(node.Properties)) {
		descend(node.Properties[name], options.Step{Name: name})
	}
	if items := crdschema.Items(&node); items != nil {
		descend(*items, options.Step{Kind: options.Items})
	}
	if values := crdschema.Values(&node); values != nil {
		descend(*values, options.Step{Kind: options.Values})
	}
	return claims
}

func (t *Tracer) referenced(from *loader.Package, node crdschema.Schema) (crd.TypeIdent, bool) {
	if node.Ref == nil {
		return crd.TypeIdent{}, false
	}
	name, pkgPath, err := crd.RefParts(*node.Ref)
	target := crd.TypeIdent{Package: from, Name: name}
	if pkgPath != "" {
		target.Package = from.Imports()[pkgPath]
	}
	if target.Package == nil { // An alias can name a type in a package that is not imported directly.
		for _, pkg := range gotypes.WithImports(t.Context.Roots) {
			if loader.NonVendorPath(pkg.PkgPath) == pkgPath {
				target.Package = pkg
			}
		}
	}
	return target, err == nil && target.Package != nil
}
