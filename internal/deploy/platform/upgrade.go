package platform

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Upgrade deploys the platform over an old installation. fresh is the same platform installed on an empty cluster,
// which has said all there is about order, so this reports only what the units themselves find, and what is deleted.
func (p Platform) Upgrade(old, fresh *Installation) finding.Result {
	r := newRun(p, old.run.final.Fork())
	r.after = map[string][]string{}
	for _, n := range fresh.run.order {
		for _, other := range n.implied {
			r.after[n.name()] = append(r.after[n.name()], other.name())
		}
	}
	// An application that was ordered before is upgraded too.
	r.ordered = slices.DeleteFunc(slices.Clone(old.run.order), func(n *node) bool { return !n.later })
	r.deployAll()
	r.result = finding.Result{Failures: r.result.Failures}
	r.stuck = nil
	for _, n := range r.order {
		r.followDeletions(old.run, n, n.changes, n.after)
	}
	result := r.summary()
	result.Graph = nil
	result.Notes = nil
	return result
}

// Beside returns an installation's result for a platform that is already up. A unit that was running there
// has done its work, so being suspended now stops only a fresh cluster.
func (i *Installation) Beside(old *Installation) finding.Result {
	result := i.Result
	result.Findings = slices.Clone(result.Findings)
	for index, found := range result.Findings {
		// The cause of a deadlock is the name of the unit that is waited for.
		now, before := i.run.byName[found.Cause], old.run.byName[found.Cause]
		if found.Rule == rules.UnitDeadlock.Name && now != nil && before != nil && now.ties.Suspended && !before.ties.Suspended {
			found.Circumstances.FreshInstall = true
			result.Findings[index] = found.AsWarning()
		}
	}
	return result
}

// followDeletions removes the units whose objects a unit deleted, and reports the objects that another unit still wants.
func (r *run) followDeletions(old *run, by *node, changes []cluster.Change, after *cluster.Cluster) {
	for _, change := range changes {
		deleted := change.Deleted
		if deleted == nil || !deleted.Origin.Tracked || after.Get(deleted.ID) != nil {
			continue
		}
		r.checkStillWanted(old, by, deleted)
		index := slices.IndexFunc(old.order, func(n *node) bool { return n.object != nil && n.object.ID == deleted.ID })
		if index < 0 {
			continue
		}
		// In the worst order, it goes before any new unit has taken its objects over.
		removed, without := old.order[index], after.Fork()
		for _, found := range removed.unit.Remove(without) {
			r.report(removed, found)
		}
		r.followDeletions(old, removed, without.Changes(), without)
	}
}

// checkStillWanted reports an object that an idle unit also has. A unit that is applied again makes it anew.
func (r *run) checkStillWanted(old *run, by *node, deleted *cluster.Object) {
	for _, before := range old.providers.objects[deleted.ID] {
		current := r.byName[before.name()]
		if current == nil || before.name() == by.name() || !current.outcome.Idle {
			continue
		}
		message := fmt.Sprintf("the upgrade deletes %s with %s; %s has it too, stays ready, and never makes it again",
			deleted.ID, by.name(), current.name())
		hint := "change the values or the chart of " + current.name() + " in the same commit, so that it is applied again"
		found := deleted.Written.Finding(rules.TwoOwners, manifest.Keys("metadata", "name"), message, hint)
		found.Severity = finding.Error
		r.report(current, found.Because("deleted"))
	}
}
