package gotypes

import (
	"fmt"
	"math"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"
)

// Release is the minor number of a release of controller-gen.
type Release uint

// The releases whose output crdgate knows. Newest is the one that is linked.
const (
	Oldest Release = 16
	Newest Release = 23
)

// The first releases that behave in these ways.
const (
	// TextMarshalersSince gives a type with MarshalText the schema of a string, and follows an alias to its own markers.
	TextMarshalersSince Release = 17
	// TypeEnumWinsSince drops a field's enum where its type has one. Before, an object had to pass both.
	TypeEnumWinsSince Release = 21
	// omitZeroSince takes omitzero to make a field optional.
	omitZeroSince Release = 22
	// requiredIsNonEmptySince gives a field with +k8s:required a least size.
	requiredIsNonEmptySince Release = 23
)

// markersSince has the markers that Oldest lacks, from pkg/crd/markers of each release.
var markersSince = map[string]Release{
	"kubebuilder:title":                   18,
	"kubebuilder:validation:ExactlyOneOf": 19,
	"kubebuilder:validation:AtMostOneOf":  19,
	"kubebuilder:validation:AtLeastOneOf": 20,
	"k8s:optional":                        20,
	"k8s:required":                        20,
	"k8s:enum":                            21,
	"k8s:immutable":                       21,
	"kubebuilder:externalDocs":            21,
	"k8s:listType":                        22,
	"k8s:listMapKey":                      22,
	"k8s:maxItems":                        23,
	"k8s:maximum":                         23,
	"k8s:minimum":                         23,
}

func (r Release) String() string {
	return fmt.Sprintf("v0.%d", uint(r))
}

// StampKey is the annotation in which controller-gen leaves its version.
const StampKey = "controller-gen.kubebuilder.io/version"

// Stamped returns the release that wrote a CRD, which may be outside the known ones. A build from source names none.
func Stamped(annotations map[string]string) (release Release, isStamped bool) {
	version, err := utilversion.ParseGeneric(annotations[StampKey])
	if err != nil || version.Major()+version.Minor() == 0 {
		return 0, false
	}
	if version.Major() > 0 {
		return math.MaxUint, true
	}
	return Release(version.Minor()), true
}

// FirstWith returns the first release that knows a marker.
func FirstWith(marker string) Release {
	return max(markersSince[marker], Oldest)
}

// registry returns the markers of the release's crd generator.
func (r Release) registry() *ctmarkers.Registry {
	registry := &ctmarkers.Registry{}
	for _, definition := range crdmarkers.AllDefinitions {
		switch {
		case FirstWith(definition.Name) > r:
		case definition.Name == "k8s:required" && r < requiredIsNonEmptySince:
			utilruntime.Must(registry.Define(definition.Name, definition.Target, struct{}{}))
		default:
			utilruntime.Must(definition.Register(registry))
		}
	}
	return registry
}

// AllMarkers returns the markers of all the newest release's generators that write manifests or deep copies.
var AllMarkers = sync.OnceValue(func() *ctmarkers.Registry {
	registry := Newest.registry()
	for _, generator := range []genall.Generator{deepcopy.Generator{}, rbac.Generator{}, webhook.Generator{}} {
		utilruntime.Must(generator.RegisterMarkers(registry))
	}
	return registry
})
