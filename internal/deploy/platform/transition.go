package platform

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
)

// Transitions returns what the install does to each of its clusters. name is for the entry's.
func (i *Installation) Transitions(name string) (all []*deploy.Transition) {
	for _, destination := range clustersOf(i.judge) {
		all = append(all, i.judge.at(destination).installed(cmp.Or(destination.Name, name)))
	}
	return all
}

// Transitions returns what the upgrade does to each cluster of either revision. name is for the entry's.
func (u *Upgrade) Transitions(ctx context.Context, name string) (all []*deploy.Transition) {
	if u.judge == nil {
		return nil
	}
	for _, destination := range clustersOf(u.old, u.fresh) {
		name := cmp.Or(destination.Name, name)
		old, fresh := u.old.at(destination), u.fresh.at(destination)
		if old == nil {
			all = append(all, fresh.installed(name))
			continue
		}
		t := deploy.NewTransition(name, old.withLater())
		for _, n := range old.order {
			t.Credit(n.name(), n.changes)
			if n.outcome.Result.Charts > 0 || n.outcome.IsUnrepeatable {
				t.Repeats(ctx, n.name(), n.unit, old.platform.Env)
			}
		}
		if upgraded := u.judge.at(destination); upgraded != nil {
			upgraded.play(t)
		}
		remove(t, u.judge.removals[destination])
		noteUnseen(t, old, fresh)
		all = append(all, t)
	}
	return all
}

// remove takes what the units that are gone delete. What another unit has taken over since is made anew.
func remove(t *deploy.Transition, removals []cluster.Change) {
	for _, change := range removals {
		switch gone := cmp.Or(change.Deleted, change.Doomed); {
		case gone == nil:
		case t.After.Get(gone.ID) == gone:
			t.After.Replay([]cluster.Change{change})
		default:
			t.Recreated[gone.ID] = true
		}
	}
}

// clustersOf returns the entry's cluster, and then the other destinations by name.
func clustersOf(judges ...*judge) []Destination {
	all := map[Destination]bool{{}: true}
	for _, j := range judges {
		for destination := range j.destinations {
			all[destination] = true
		}
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b Destination) int { return cmp.Compare(a.Name, b.Name) })
}

// at returns the judge of a cluster, or nil if nothing is deployed there.
func (j *judge) at(destination Destination) *judge {
	if destination == j.destination {
		return j
	}
	return j.destinations[destination]
}

func (j *judge) installed(name string) *deploy.Transition {
	t := deploy.NewTransition(name, j.start)
	j.play(t)
	noteUnseen(t, nil, j)
	return t
}

// withLater returns the final cluster, with the work of the units that are ordered later too.
func (j *judge) withLater() *cluster.Cluster {
	c := j.final.Fork()
	for _, n := range j.order {
		if n.later {
			c.Replay(n.changes)
		}
	}
	return c
}

func (j *judge) play(t *deploy.Transition) {
	for _, n := range j.order {
		t.After.Replay(n.changes)
		t.Credit(n.name(), n.changes)
		t.Unrepeatable[n.name()] = n.outcome.IsUnrepeatable
	}
}

// noteUnseen takes the installs of both revisions, either of which may be nil. A gap counts unless both have it, with the
// same inputs.
func noteUnseen(t *deploy.Transition, old, fresh *judge) {
	before, after := old.hidden(), fresh.hidden()
	for id, gap := range before {
		t.WasHidden[id.String()] = gap.isWhole
		if after[id].inputs != gap.inputs {
			t.Unseen[id.String()] = "in the base, " + gap.reason
		}
	}
	for id, gap := range after {
		if before[id].inputs != gap.inputs {
			t.Unseen[id.String()] = gap.reason
		}
	}
	if old == nil || fresh == nil {
		return
	}
	for _, n := range fresh.order {
		switch was := old.byID[n.id]; {
		case was == nil && n.parent != nil:
			t.WasHidden[n.name()] = t.WasHidden[n.parent.name()]
		case was == nil || n.ties.Suspended || t.Unseen[n.name()] != "":
		case was.ties.Suspended:
			t.WasHidden[n.name()] = true
			t.Unseen[n.name()] = "it is suspended in the base, so what it had applied is not known"
		case was.view != nil:
			if changed, hasOne := n.reencryptedInput(was); hasOne {
				t.Unseen[n.name()] = "what it makes of the encrypted values that change in " + changed.String()
			}
		}
	}
}

// reencryptedInput returns an object of another unit that it reads, and whose ciphertext is not that of an old revision.
func (n *node) reencryptedInput(old *node) (first cluster.ID, hasOne bool) {
	for read := range n.outcome.Reads.Cluster {
		before, after := old.view.Get(read.Object), n.view.Get(read.Object)
		isChanged := before != nil && after != nil && len(after.Written.Reencrypted(before.Written)) > 0
		if isChanged && (!hasOne || read.Object.String() < first.String()) {
			first, hasOne = read.Object, true
		}
	}
	return first, hasOne
}

// hiddenUnit is one with objects that are not known. inputs is a digest of what they would be made from.
type hiddenUnit struct {
	reason, hint, inputs string
	isWhole              bool
}

func (j *judge) hidden() map[cluster.UnitID]hiddenUnit {
	units := map[cluster.UnitID]hiddenUnit{}
	if j == nil {
		return units
	}
	for _, n := range j.order {
		if index := slices.IndexFunc(n.outcome.Gaps, hidesObjects); index >= 0 && !n.ties.Suspended {
			gap := n.outcome.Gaps[index]
			found := j.gapFinding(n, gap, "")
			units[n.id] = hiddenUnit{reason: n.reasonFor(gap), hint: found.Hint, inputs: found.Inputs, isWhole: n.outcome.GaveNothing()}
		}
	}
	return units
}

// Rendered returns what each unit applies.
func (i *Installation) Rendered() (units []deploy.Rendered) {
	for _, destination := range clustersOf(i.judge) {
		j := i.judge.at(destination)
		hidden := j.hidden()
		for _, n := range j.nodes {
			unit := deploy.Rendered{Cluster: destination.Name, Unit: n.name(), IsExample: n.later, IsSuspended: n.ties.Suspended}
			unit.Objects = deploy.Applied(n.outcome.Changes)
			switch gap, isHidden := hidden[n.id]; {
			case isHidden:
				unit.Lacks = gap.reason + "; " + gap.hint
			case !n.isSettled():
				unit.Lacks = "the run was stopped before it"
			}
			units = append(units, unit)
		}
	}
	return units
}
