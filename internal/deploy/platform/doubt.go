package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// doubt is what the units that were not wholly checked may do about an object that no checked one provides.
type doubt struct {
	// unit is the likeliest to provide it, with its chance.
	unit   *node
	chance deploy.Chance
	// isExcuse is set if there would be nothing to report, were it so.
	isExcuse bool
}

// doubtAbout looks at the units that may be applied before the one with the need and, unless the need blocks it, at that
// one's own gaps.
func (j *judge) doubtAbout(need deploy.Need, n *node) (d doubt) {
	id := need.Object
	if !need.Kind.Empty() {
		id = cluster.ID{GroupKind: cluster.CRDKind}
	}
	before := n.predecessors(inferred)
	for _, other := range j.order {
		chance := other.outcome.MayProvide(id)
		if chance == deploy.Impossible || other == n && isBlocking(need) || other.later && other.root() != n.root() {
			continue
		}
		if other != n && other.predecessors(inferred)[n] {
			continue
		}
		if chance > d.chance {
			d.unit, d.chance = other, chance
		}
		// A unit that does not build has its own finding.
		comesFirst := other == n || before[other] || other.given || finding.HasError(other.outcome.Result.Findings)
		d.isExcuse = d.isExcuse || chance == deploy.Plausible && comesFirst
	}
	isUnknownTwin := func(object *cluster.Object) bool {
		return object.Written.IsMarked(manifest.Unknown, manifest.Keys("metadata", "name")) && mayBeNamed(object.ID.Name, id.Name) ||
			object.Written.IsMarked(manifest.Unknown, manifest.Keys("metadata", "namespace")) && object.ID.Name == id.Name
	}
	if slices.ContainsFunc(j.final.List(id.GroupKind, ""), isUnknownTwin) {
		d.chance, d.isExcuse = deploy.Plausible, true
	}
	return d
}

// mayBeNamed reports whether a name with unknown parts may come out as another.
func mayBeNamed(unknown, name string) bool {
	parts := strings.Split(unknown, manifest.StandIn)
	return len(parts) == 1 || strings.HasPrefix(name, parts[0]) && strings.HasSuffix(name, parts[len(parts)-1])
}

// softens reports whether the missing object is only a warning. A name that is one letter off outweighs a slight chance.
func (d doubt) softens(isSlip bool) bool {
	return d.chance == deploy.Plausible || d.chance == deploy.Unlikely && !isSlip
}

func (d doubt) clause() string {
	if d.unit == nil {
		return ", unless it is one whose name is not known"
	}
	return fmt.Sprintf(", unless a unit that was not checked, such as %s, brings it", d.unit.name())
}
