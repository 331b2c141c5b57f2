package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// enumUses is what the fields of one named type take, all together.
type enumUses struct {
	values []any
	// isOpen is set if one of them has no enum.
	isOpen bool
	// place leads to the first of them.
	place finding.CRDPlace
}

// lackingConstants reports the constants that no field of their type takes. A field that takes only some may be meant to.
func lackingConstants(reading *gotypes.Reading, kinds []*gotypes.Kind) (findings []finding.Finding) {
	uses := map[*gotypes.Declaration]*enumUses{}
	for _, kind := range kinds {
		generated, _ := kind.CRD() // It has been generated.
		for _, version := range generated.Spec.Versions {
			if kind.Versions[version.Name] != nil {
				place := finding.CRDPlace{Group: kind.Group, Kind: kind.Kind, Version: version.Name, Keyword: "enum"}
				gatherEnums(kind.Root(version.Name), crdschema.Of(version), place, uses)
			}
		}
	}
	for declaration, use := range uses {
		if use.isOpen {
			continue
		}
		for _, each := range constantsOf(declaration) {
			value := constant.Val(each.Val())
			// A zero stands for "not set", and is seldom sent.
			if value == "" || value == int64(0) || slices.Contains(use.values, value) || isDeprecated(each, declaration.Package) {
				continue
			}
			message := fmt.Sprintf("the enum of %s lacks its constant %s, so the server refuses a write of %s",
				declaration.Name, each.Name(), manifest.Describe(value))
			all := suggest.MarkerList(append(slices.Clone(use.values), value))
			hint := "remove the constant, or write +kubebuilder:validation:Enum=" + all
			at := cmp.Or(reading.NodeAt(use.place), ast.Node(declaration.RawSpec.Name))
			found := reading.Finding(rules.EnumLacksConstant, at, declaration.Subject(), message, hint)
			findings = append(findings, found.Because(each.Name()))
		}
	}
	return findings
}

func gatherEnums(value *gotypes.Value, node *crdschema.Schema, root finding.CRDPlace, uses map[*gotypes.Declaration]*enumUses) {
	if value == nil || node == nil {
		return
	}
	for _, property := range value.Properties() {
		gatherEnums(property, crdschema.Property(node, property.Step.Property), root, uses)
	}
	gatherEnums(value.Element(), cmp.Or(crdschema.Items(node), crdschema.Values(node)), root, uses)
	index := slices.IndexFunc(value.Declarations, func(each *gotypes.Declaration) bool { return !each.Object.IsAlias() })
	if index < 0 || !value.Declarations[index].IsOwn || node.Type != "string" && node.Type != "integer" {
		return
	}
	declaration := value.Declarations[index]
	if uses[declaration] == nil {
		root.Steps = value.Steps()
		uses[declaration] = &enumUses{place: root}
	}
	use := uses[declaration]
	// What a type with its own code writes for a constant is not known.
	goType := declaration.Object.Type()
	marshals := gotypes.Method(goType, "MarshalJSON") != nil || gotypes.Method(goType, "MarshalText") != nil
	use.isOpen = use.isOpen || len(node.Enum) == 0 || marshals
	for _, allowed := range crdschema.Enum(node) {
		if !slices.ContainsFunc(use.values, func(known any) bool { return reflect.DeepEqual(known, allowed) }) {
			use.values = append(use.values, allowed)
		}
	}
}

// constantsOf returns the exported ones of a type, in its own package.
func constantsOf(declaration *gotypes.Declaration) (constants []*types.Const) {
	scope := declaration.Package.Types.Scope()
	for _, name := range scope.Names() {
		each, isConstant := scope.Lookup(name).(*types.Const)
		isOfType := isConstant && types.Identical(each.Type(), declaration.Object.Type())
		if isOfType && each.Exported() && each.Val().Kind() != constant.Unknown {
			constants = append(constants, each)
		}
	}
	return constants
}

func isDeprecated(object types.Object, pkg *loader.Package) (deprecated bool) {
	for _, file := range pkg.Syntax {
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, isSpec := node.(*ast.ValueSpec); isSpec && spec.Pos() <= object.Pos() && object.Pos() < spec.End() {
				deprecated = strings.Contains(strings.ToLower(spec.Doc.Text()+spec.Comment.Text()), "deprecated")
			}
			return node != nil && node.Pos() <= object.Pos() && object.Pos() < node.End()
		})
	}
	return deprecated
}
