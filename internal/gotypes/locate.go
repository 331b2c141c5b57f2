package gotypes

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
)

// Locate gives each finding in a CRD the line of the Go field or marker behind it, if the user can edit that.
func (p *Program) Locate(findings []finding.Finding) {
	for i := range findings {
		found := &findings[i]
		if found.InCRD == nil || found.GoFile != "" {
			continue
		}
		if node := p.AnyReading().NodeAt(*found.InCRD); node != nil {
			p.Place(found, node)
		}
	}
}

// AnyReading spares reading the markers again, where the release makes no difference.
func (p *Program) AnyReading() *Reading {
	if len(p.readings) == 0 {
		return p.As(Newest)
	}
	return p.readings[slices.Max(slices.Collect(maps.Keys(p.readings)))]
}

// NodeAt returns the marker behind a place, or else its field, or else the nearest field above it that the user's Go has.
func (r *Reading) NodeAt(place finding.CRDPlace) ast.Node {
	kind := r.Kind(schema.GroupKind{Group: place.Group, Kind: place.Kind})
	if kind == nil {
		return nil
	}
	version := cmp.Or(place.Version, kind.mainVersion())
	if kind.Versions[version] == nil || !kind.Versions[version].IsOwn {
		return nil
	}
	var nearest ast.Node = kind.Versions[version].RawSpec.Name
	value := kind.Root(version)
	for _, step := range place.Steps {
		if value = value.Follow(step); value == nil {
			return nearest
		}
		for _, field := range append(slices.Clip(value.Inlined), value.Field) {
			if field != nil && field.Owner.IsOwn {
				nearest = field.Node()
			}
		}
	}
	if marker := markerFor(place, r.markersOf(value)); marker != nil {
		return marker
	}
	return nearest
}

// mainVersion is the storage version, or else the first.
func (k *Kind) mainVersion() string {
	versions := slices.Sorted(maps.Keys(k.Versions))
	isStored := func(version string) bool { return k.Versions[version].Markers.Get("kubebuilder:storageversion") != nil }
	return versions[max(slices.IndexFunc(versions, isStored), 0)]
}

// namedMarker is a marker as Locate compares it.
type namedMarker struct {
	// name is the text before the first "=", in lower case and without the prefixes that many markers share.
	name, value string
	comment     *ast.Comment
}

// markersOf returns the user's markers that apply to a value, with a field's before its type's.
func (r *Reading) markersOf(value *Value) (all []namedMarker) {
	add := func(owner *Declaration, node ast.Node) {
		if !owner.IsOwn {
			return
		}
		for _, marker := range r.CommentsOf(owner.Package).On(node) {
			name, arguments, _ := strings.Cut(marker.Text[1:], "=")
			for _, prefix := range []string{"kubebuilder:", "k8s:", "validation:"} {
				name = strings.TrimPrefix(name, prefix)
			}
			all = append(all, namedMarker{name: strings.ToLower(name), value: arguments, comment: marker.Comment})
		}
	}
	if value.Step.IsElement {
		for _, marker := range r.markersOf(value.Parent) {
			if name, isForItems := strings.CutPrefix(marker.name, "items:"); isForItems {
				marker.name = name
				all = append(all, marker)
			}
		}
	} else if value.Field != nil {
		add(value.Field.Owner, value.Field.RawField)
	}
	for _, declaration := range value.Declarations {
		add(declaration, declaration.RawSpec)
	}
	return all
}

// markerNames gives the markers that write each keyword, where one is not simply named after it.
var markerNames = map[string][]string{
	"x-kubernetes-validations":             {"xvalidation", "exactlyoneof", "atmostoneof", "atleastoneof", "immutable"},
	"x-kubernetes-list-type":               {"listtype"},
	"x-kubernetes-list-map-keys":           {"listmapkey"},
	"x-kubernetes-map-type":                {"maptype", "structtype"},
	"x-kubernetes-preserve-unknown-fields": {"pruning:preserveunknownfields", "xpreserveunknownfields"},
	"x-kubernetes-embedded-resource":       {"embeddedresource", "xembeddedresource"},
	"x-kubernetes-int-or-string":           {"xintorstring"},
	"additionalPrinterColumns":             {"printcolumn"},
	"selectableFields":                     {"selectablefield"},
	"subresources":                         {"subresource"},
	"names":                                {"resource"},
	"scope":                                {"resource"},
	"served":                               {"unservedversion"},
	"storage":                              {"storageversion"},
	"deprecated":                           {"deprecatedversion"},
	"deprecationWarning":                   {"deprecatedversion"},
}

// is also matches a name that the first argument's follows, as in printcolumn:name=Age.
func (m namedMarker) is(name string) bool {
	return m.name == name || strings.HasPrefix(m.name, name+":")
}

// has reports whether one of the marker's arguments is exactly the text.
func (m namedMarker) has(text string) bool {
	if strings.Contains(m.value, strconv.Quote(text)) || strings.Contains(m.value, "`"+text+"`") {
		return true
	}
	return strings.Contains("="+m.value+",", "="+text+",")
}

// markerFor returns the marker that writes the place's keyword, or nil.
func markerFor(place finding.CRDPlace, all []namedMarker) *ast.Comment {
	names := markerNames[place.Keyword]
	if names == nil {
		names = []string{strings.ToLower(place.Keyword)}
	}
	candidates := slices.DeleteFunc(all, func(m namedMarker) bool { return !slices.ContainsFunc(names, m.is) })
	for _, m := range candidates {
		if place.Entry == "" || m.has(place.Entry) {
			return m.comment
		}
	}
	// Markers such as ExactlyOneOf write a rule that their own text lacks.
	candidates = slices.DeleteFunc(candidates, func(m namedMarker) bool { return m.is(names[0]) })
	if len(candidates) == 1 {
		return candidates[0].comment
	}
	return nil
}
