package platform

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// claim is an object with a unit that tracks it.
type claim struct {
	object *cluster.Object
	owner  *node
}

// claims returns what the units track, in the order of the units.
func (j *judge) claims() (all []claim) {
	for _, n := range j.order {
		if n.later || n.ties.HandsOver {
			continue
		}
		for _, change := range n.changes {
			if change.Stored != nil && change.Stored.Origin.Tracked && !change.Stored.Written.HasUnknownID() {
				all = append(all, claim{change.Stored, n})
			}
		}
	}
	return all
}

// findTwoOwners says once for each pair of units that they apply the same objects.
func (j *judge) findTwoOwners() {
	type pair struct{ first, second *node }
	firsts := map[cluster.ID]claim{}
	shared := map[pair][]*cluster.Object{}
	var pairs []pair
	for _, each := range j.claims() {
		first, isTaken := firsts[each.object.ID]
		if !isTaken {
			firsts[each.object.ID] = each
		}
		if !isTaken || first.owner == each.owner || isSameNamespace(first.object, each.object) {
			continue
		}
		owners := pair{first.owner, each.owner}
		if shared[owners] == nil {
			pairs = append(pairs, owners)
		}
		shared[owners] = append(shared[owners], each.object)
	}
	for _, owners := range pairs {
		objects := shared[owners]
		what := objects[0].ID.String()
		if len(objects) > 1 {
			what += fmt.Sprintf(" and %d more", len(objects)-1)
		}
		message := fmt.Sprintf("%s and %s both apply %s; each takes it from the other, and removing it from one deletes it",
			owners.first.name(), owners.second.name(), what)
		found := objects[0].Written.Finding(rules.TwoOwners, manifest.Keys("metadata", "name"), message, "keep it in one of them")
		if owners.first.ties.RefusesSharing || owners.second.ties.RefusesSharing || slices.ContainsFunc(objects, j.declaresUnique) {
			found.Severity = finding.Error
		}
		j.report(owners.second, found.Because(owners.first.name()))
	}
}

// isSameNamespace is true of a Namespace that several units bring alike, which is how each makes sure of its own.
func isSameNamespace(a, b *cluster.Object) bool {
	return a.ID.GroupKind == cluster.NamespaceKind && reflect.DeepEqual(a.Written.Value, b.Written.Value)
}

func (j *judge) declaresUnique(object *cluster.Object) bool {
	n := j.byID[cluster.UnitID{Kind: object.ID.GroupKind.Kind, Namespace: object.ID.Namespace, Name: object.ID.Name}]
	return n != nil && n.ties.IsUnique
}
