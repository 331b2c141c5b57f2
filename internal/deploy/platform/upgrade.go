package platform

import (
	"context"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Upgrade is a platform that has been deployed over an old installation.
type Upgrade struct {
	Result     finding.Result
	old, fresh *judge
	// judge is nil if the platform is too large to be deployed.
	judge *judge
}

// Upgrade deploys the platform over an old installation. fresh is the same platform installed on an empty cluster,
// which has said all there is about order, so this reports only what the units themselves find, and what is deleted.
func (p Platform) Upgrade(ctx context.Context, old, fresh *Installation) (*Upgrade, error) {
	upgrade := &Upgrade{old: old.judge, fresh: fresh.judge}
	// The controllers learn of the tree as they do in an install.
	bootstrapped := p.Env.Cluster.Fork()
	entry, err := p.bootstrap(ctx, bootstrapped)
	if err != nil || fresh.judge.growth.excess != nil {
		return upgrade, err
	}
	// The old cluster has what they would leave there, but for their own kinds if they are upgraded too.
	start := old.judge.final.Fork()
	for _, crd := range bootstrapped.List(cluster.CRDKind, "") {
		if existing := start.Get(crd.ID); crd.IsAssumed() && (existing == nil || existing.IsAssumed()) {
			start.Store(crd)
		}
	}
	s := newSchedule(p, start.Fork())
	s.add(entry, nil, nil)
	upgrade.judge, upgrade.Result = s.upgrade(ctx, old.judge, fresh.judge)
	upgrade.Result.Add(s.upgradeElsewhere(ctx, old.judge, fresh.judge))
	return upgrade, nil
}

// upgrade deploys the units of one cluster over their old revisions.
func (s *schedule) upgrade(ctx context.Context, old, fresh *judge) (*judge, finding.Result) {
	s.after = map[cluster.UnitID][]cluster.UnitID{}
	for _, n := range fresh.order {
		for _, other := range n.linked(inferred) {
			s.after[n.id] = append(s.after[n.id], other.id)
		}
	}
	// An application that was ordered before is upgraded too.
	s.ordered = slices.DeleteFunc(slices.Clone(old.order), func(n *node) bool { return !n.later })
	s.deployAll(ctx)

	j := newJudge(s)
	for _, n := range s.order {
		j.followDeletions(old.schedule, n, n.changes, n.after)
	}
	j.judgeRunning(old.final)
	result := j.summary()
	result.Graph = nil
	result.Notes = nil
	fresh.uncheckedUpgrades(old.schedule, &result)
	return j, result
}

// DowngradeSuspended returns an installation's result for a platform that is already up. A unit that was running
// there has done its work, so being suspended now stops only a fresh cluster.
func (i *Installation) DowngradeSuspended(old *Installation) finding.Result {
	result := i.Result
	result.Findings = slices.Clone(result.Findings)
	for index, found := range result.Findings {
		suspended, isCause := i.judge.awaitsSuspended[found.Key()]
		if before := old.judge.byID[suspended]; isCause && before != nil && !before.ties.Suspended {
			found.Circumstances.FreshInstall = true
			result.Findings[index] = found.AsWarning()
		}
	}
	return result
}

// followDeletions removes the units whose objects a unit deleted, and reports the objects that another unit still wants.
func (j *judge) followDeletions(old *schedule, by *node, changes []cluster.Change, after *cluster.Cluster) {
	for _, change := range changes {
		deleted := change.Deleted
		if deleted == nil || !deleted.Origin.Tracked || after.Get(deleted.ID) != nil {
			continue
		}
		j.checkStillWanted(old, by, deleted)
		j.removeElsewhere(old, deleted.ID)
		index := slices.IndexFunc(old.order, func(n *node) bool { return n.isDeclaredBy(deleted.ID) })
		if index < 0 {
			continue
		}
		// In the worst order, it goes before any new unit has taken its objects over.
		removed, without := old.order[index], after.Fork()
		for _, found := range removed.unit.Remove(without) {
			j.report(removed, found)
		}
		j.removals[j.destination] = append(j.removals[j.destination], without.Changes()...)
		j.followDeletions(old, removed, without.Changes(), without)
	}
}

// checkStillWanted reports an object that an idle unit also has. A unit that is applied again makes it anew.
func (j *judge) checkStillWanted(old *schedule, by *node, deleted *cluster.Object) {
	for _, before := range old.providers.objects[deleted.ID] {
		current := j.byID[before.id]
		if current == nil || before.id == by.id || !current.outcome.Idle {
			continue
		}
		message := fmt.Sprintf("the upgrade deletes %s with %s; %s has it too, stays ready, and never makes it again",
			deleted.ID, by.name(), current.name())
		hint := "change the values or the chart of " + current.name() + " in the same commit, so that it is applied again"
		found := deleted.Written.Finding(rules.TwoOwners, manifest.Keys("metadata", "name"), message, hint)
		found.Severity = finding.Error
		j.report(current, found.Because("deleted"))
	}
}
