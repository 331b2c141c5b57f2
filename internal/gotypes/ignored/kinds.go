package ignored

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/gotypes"
)

// isForKinds reports whether a marker is about a whole CRD, and so does nothing on any other type.
func isForKinds(marker parsed) bool {
	switch marker.value.(type) {
	case crd.SpecMarker, crd.Marker:
		return true
	}
	return false
}

// kindVersion is the type of a kind in one package.
type kindVersion struct {
	*gotypes.Kind
	version string
}

func (k kindVersion) site() site {
	return site{owner: k.Versions[k.version]}
}

// kindOf returns the kind that a type is, or is named after, or else the only one of its package that is made of it.
func (c *checker) kindOf(pkg *loader.Package, spec *ast.TypeSpec) (kindVersion, bool) {
	var namesakes, users []kindVersion
	for _, kind := range c.kinds {
		for version, declaration := range kind.Versions {
			suffix, isNamedAfter := strings.CutPrefix(spec.Name.Name, kind.Kind)
			switch {
			case declaration.Package != pkg:
			case declaration.RawSpec == spec:
				return kindVersion{kind, version}, true
			case isNamedAfter && slices.Contains([]string{"Spec", "Status", "List"}, suffix):
				namesakes = append(namesakes, kindVersion{kind, version})
			case slices.Contains(kind.Types, c.types[spec]):
				users = append(users, kindVersion{kind, version})
			}
		}
	}
	// A kind that another one holds has a CRD of its own.
	if c.isKind(pkg, spec) {
		return kindVersion{}, false
	}
	for _, candidates := range [][]kindVersion{namesakes, users} {
		if len(candidates) == 1 {
			return candidates[0], true
		}
	}
	return kindVersion{}, false
}

func (c *checker) isKind(pkg *loader.Package, spec *ast.TypeSpec) bool {
	object := pkg.Types.Scope().Lookup(spec.Name.Name)
	embeds := func(name string) bool {
		found, _, _ := types.LookupFieldOrMethod(object.Type(), false, nil, name)
		return found != nil
	}
	return object != nil && embeds("TypeMeta") && embeds("ObjectMeta")
}

func (c *checker) tryOnKind(pkg *loader.Package, node ast.Node, marker parsed) (site, effect) {
	if field := c.fields[node]; field != nil {
		node = field.Owner.RawSpec
	}
	spec, isType := node.(*ast.TypeSpec)
	if !isType {
		return site{}, fails
	}
	kind, isFound := c.kindOf(pkg, spec)
	if !isFound {
		return site{}, fails
	}
	return kind.site(), effectOnCRD(kind, marker)
}

// effectOnCRD says what a marker would add. One that only says again, in other words, what the kind's own do adds nothing.
func effectOnCRD(kind kindVersion, marker parsed) effect {
	generated, err := kind.CRD()
	if err != nil {
		return fails
	}
	before := withoutSchemas(generated)
	index := crdschema.VersionIndex(before, kind.version)
	if index < 0 {
		return fails
	}
	after := before.DeepCopy()
	isNew := true
	switch value := marker.value.(type) {
	case crdmarkers.Resource:
		isNew = len(lostArguments(value, before)) > 0
	case crdmarkers.PrintColumn:
		isSame := func(column apiextensionsv1.CustomResourceColumnDefinition) bool {
			return strings.EqualFold(column.Name, value.Name) || column.JSONPath == value.JSONPath
		}
		isNew = !slices.ContainsFunc(before.Spec.Versions[index].AdditionalPrinterColumns, isSame)
	case crdmarkers.SelectableField:
		isNew = !slices.Contains(before.Spec.Versions[index].SelectableFields, apiextensionsv1.SelectableField(value))
	case crdmarkers.StorageVersion:
		// Another version has it too, or controller-gen would have failed.
		isNew = false
	}
	switch value := marker.value.(type) {
	case crd.SpecMarker:
		err = value.ApplyToCRD(&after.Spec, kind.version)
	case crd.Marker:
		err = value.ApplyToCRD(after, kind.version)
	}
	switch {
	case err != nil:
		return fails
	case !isNew || reflect.DeepEqual(before, after):
		return changesNothing
	}
	return changesOutput
}

func withoutSchemas(generated *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	bare := *generated
	bare.Spec.Versions = slices.Clone(generated.Spec.Versions)
	for i := range bare.Spec.Versions {
		bare.Spec.Versions[i].Schema = nil
	}
	return &bare
}

// lostArguments lists what a +kubebuilder:resource marker says, and a CRD does not.
func lostArguments(marker crdmarkers.Resource, generated *apiextensionsv1.CustomResourceDefinition) (lost []string) {
	names := generated.Spec.Names
	for _, argument := range []struct {
		name      string
		said, has []string
	}{
		{"path", []string{marker.Path}, []string{names.Plural}},
		{"singular", []string{marker.Singular}, []string{names.Singular}},
		{"scope", []string{marker.Scope}, []string{string(generated.Spec.Scope)}},
		{"shortName", marker.ShortName, names.ShortNames},
		{"categories", marker.Categories, names.Categories},
	} {
		isLost := func(value string) bool { return value != "" && !slices.Contains(argument.has, value) }
		if slices.ContainsFunc(argument.said, isLost) {
			lost = append(lost, argument.name+"="+strings.Join(argument.said, ";"))
		}
	}
	return lost
}

// checkResources finds what one +kubebuilder:resource loses to another, which resets all that it does not name.
func (c *checker) checkResources(kind *gotypes.Kind) {
	generated, err := kind.CRD()
	if err != nil {
		return
	}
	type placed struct {
		effective
		home site
	}
	var all []placed
	for _, version := range slices.Sorted(maps.Keys(kind.Versions)) {
		home := site{owner: kind.Versions[version]}
		for _, marker := range c.effectiveOn(home) {
			if _, isResource := marker.value.(crdmarkers.Resource); isResource {
				all = append(all, placed{marker, home})
			}
		}
	}
	for _, marker := range all {
		for _, other := range slices.Backward(all) {
			// In one type the last wins. Among versions, controller-gen takes any.
			if other.comment == marker.comment || other.home == marker.home && other.comment.Pos() < marker.comment.Pos() {
				continue
			}
			reset := withoutSchemas(generated).DeepCopy()
			_ = marker.value.(crdmarkers.Resource).ApplyToCRD(&reset.Spec, "") // It cannot fail.
			_ = other.value.(crdmarkers.Resource).ApplyToCRD(&reset.Spec, "")
			lost := strings.Join(lostArguments(marker.value.(crdmarkers.Resource), reset), ",")
			if lost != "" {
				c.reportReset(marker.effective, marker.home, lost, other.effective, other.home == marker.home)
			}
			break
		}
	}
}

func (c *checker) reportReset(marker effective, home site, lost string, other effective, isSameType bool) {
	message := fmt.Sprintf("controller-gen drops %s, because the next +kubebuilder:resource resets it", lost)
	hint := fmt.Sprintf("write one marker: // %s,%s", other.text, lost)
	if !isSameType {
		message = fmt.Sprintf("controller-gen drops %s on some runs, because the marker at %s resets it",
			lost, c.Where(other.comment.Pos()))
		hint = "give every version the same +kubebuilder:resource"
	}
	c.report(marker.comment, home, marker.text, message, hint)
}
