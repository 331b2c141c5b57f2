package gotypes

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// marker is a comment such as +kubebuilder:validation:MaxLength=5.
type marker struct {
	// name is the text before the first "=", in lower case and without the prefixes that many markers share.
	name, value string
	position    token.Pos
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

func markersIn(groups []*ast.CommentGroup) (markers []marker) {
	for _, group := range groups {
		for _, comment := range group.List {
			text, isMarker := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(comment.Text, "//")), "+")
			if !isMarker {
				continue
			}
			name, value, _ := strings.Cut(text, "=")
			for _, prefix := range []string{"kubebuilder:", "k8s:", "validation:"} {
				name = strings.TrimPrefix(name, prefix)
			}
			markers = append(markers, marker{name: strings.ToLower(name), value: value, position: comment.Pos()})
		}
	}
	return markers
}

// markersBetween returns the markers above a declaration, which a blank line may part from it.
func (p *program) markersBetween(file *ast.File, previousEnd, start token.Pos) []marker {
	previousLine := p.files.PositionFor(previousEnd, false).Line
	var above []*ast.CommentGroup
	for _, group := range file.Comments {
		if group.Pos() > previousEnd && group.End() <= start && p.files.PositionFor(group.Pos(), false).Line > previousLine {
			above = append(above, group)
		}
	}
	return markersIn(above)
}

// itemMarkers returns the markers that a list has for its items, as if the items had them.
func itemMarkers(markers []marker) (ofItems []marker) {
	for _, m := range markers {
		if name, isForItems := strings.CutPrefix(m.name, "items:"); isForItems {
			m.name = name
			ofItems = append(ofItems, m)
		}
	}
	return ofItems
}

// is also matches a name that the first argument's follows, as in printcolumn:name=Age.
func (m marker) is(name string) bool {
	return m.name == name || strings.HasPrefix(m.name, name+":")
}

func isStorageVersion(m marker) bool {
	return m.is("storageversion")
}

// has reports whether one of the marker's arguments is exactly the text.
func (m marker) has(text string) bool {
	if strings.Contains(m.value, strconv.Quote(text)) || strings.Contains(m.value, "`"+text+"`") {
		return true
	}
	return strings.Contains("="+m.value+",", "="+text+",")
}

// marker returns the marker that writes the place's keyword, or NoPos.
func (t target) marker(place finding.CRDPlace) token.Pos {
	names := markerNames[place.Keyword]
	if names == nil {
		names = []string{strings.ToLower(place.Keyword)}
	}
	var candidates []marker
	for _, m := range t.markers {
		if slices.ContainsFunc(names, m.is) {
			candidates = append(candidates, m)
		}
	}
	for _, m := range candidates {
		if place.Entry == "" || m.has(place.Entry) {
			return m.position
		}
	}
	// Markers such as ExactlyOneOf write a rule that their own text lacks.
	candidates = slices.DeleteFunc(candidates, func(m marker) bool { return m.is(names[0]) })
	if len(candidates) == 1 {
		return candidates[0].position
	}
	return token.NoPos
}
