package deploy

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Need is something that a deployment looked for, and the cluster lacked. Another unit may provide it.
type Need struct {
	// Kind is set for a kind that is not served. Otherwise Object is missing, or with no name, any object of its kind.
	Kind   schema.GroupVersionKind
	Object cluster.ID
	Effect Effect
	// Optional is set if all is well should nothing provide it.
	Optional bool
	// IsOwn is set if the unit would make the object itself, once it had it.
	IsOwn bool
	// Spares, if set, reports whether the unit stores one of its objects even while it lacks this.
	Spares func(cluster.ID) bool
	// Place makes a finding at the spot that asks for it.
	Place Placer
}

func (n Need) String() string {
	switch {
	case !n.Kind.Empty():
		return strings.TrimSpace(n.Kind.GroupVersion().String() + " " + n.Kind.Kind)
	case n.Object.Name == "":
		return "a " + n.Object.GroupKind.Kind
	}
	return n.Object.String()
}

// Effect is what a deployment does without something. The effects stand in the order in which they strike.
type Effect int

// The effects.
const (
	// WaitsForSource is for a source: nothing happens until it is there, and nothing is wrong with that.
	WaitsForSource Effect = iota
	// CannotRender: the unit cannot be rendered, and is tried again for ever.
	CannotRender
	// FailsAndRetries: it is rendered, fails, and is tried again for ever.
	FailsAndRetries
	// RendersDifferently: it succeeds, but may be rendered otherwise, and is not rendered again.
	RendersDifferently
	// CatchesUp: it does not fail, and does the rest of its work once that is there.
	CatchesUp
	// FailsPermanently: it fails, and is not tried again.
	FailsPermanently
)

// Placer makes a finding at some spot.
type Placer func(rule finding.Rule, message, hint string) finding.Finding

// At returns the Placer for a path of an object.
func At(object *manifest.Object, path manifest.Path) Placer {
	return func(rule finding.Rule, message, hint string) finding.Finding {
		return object.Finding(rule, path, message, hint)
	}
}
