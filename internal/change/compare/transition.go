package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
)

// comparison finds the objects that a transition changes.
type comparison struct {
	*deploy.Transition
	// redrawn returns the cluster after the same transition with other random values.
	redrawn func() *cluster.Cluster
	// after lacks what the cluster keeps only to spare findings. wasDeleted has all that was deleted on the way to it.
	after      *cluster.Cluster
	wasDeleted map[cluster.ID]bool
	ids        []cluster.ID
}

// revisions are those of one object. Any may be nil.
type revisions struct {
	old, updated *cluster.Object
	// repeated is what the old unit would make of it in an upgrade, and twin what the new one would with another draw.
	repeated, twin *cluster.Object
	wasDeleted     bool
	// isOnlyInUpgrade is set if old is not in the cluster before, and so has no data to lose.
	isOnlyInUpgrade bool
}

func newComparison(t *deploy.Transition, redrawn func() *cluster.Cluster) *comparison {
	c := &comparison{Transition: t, redrawn: redrawn, after: t.After.Fork(), wasDeleted: maps.Clone(t.Recreated)}
	c.ids = slices.SortedFunc(maps.Keys(t.Units), func(a, b cluster.ID) int { return cmp.Compare(a.String(), b.String()) })
	for _, each := range t.After.Changes() {
		gone := cmp.Or(each.Deleted, each.Doomed)
		if gone == nil {
			continue
		}
		c.wasDeleted[gone.ID] = true
		if c.after.Get(gone.ID) == each.Doomed {
			c.after.Delete(gone.ID)
		}
	}
	return c
}

func (c *comparison) plan() (plan change.Plan) {
	isRenamed := c.drawnNames()
	for _, id := range c.ids {
		r, mayDiffer := c.revisionsOf(id)
		if !mayDiffer || isRenamed[id] {
			continue
		}
		own, alwaysRestarts := changeOf(r)
		own.Cluster, own.Unit = c.Name, c.Units[id]
		if own.Action != change.Update || len(own.Fields) > 0 || own.Loses != "" || c.Recreated[id] {
			plan.Changes = append(plan.Changes, own)
		}
		if alwaysRestarts && !own.Restarts {
			plan.AlwaysRestart = append(plan.AlwaysRestart, own.Name())
		}
	}
	return plan
}

// revisionsOf deploys a unit again only for an object that differs.
func (c *comparison) revisionsOf(id cluster.ID) (r revisions, mayDiffer bool) {
	unit := c.Units[id]
	r = revisions{old: c.Before.Get(id), updated: c.after.Get(id), wasDeleted: c.wasDeleted[id]}
	if r.old != nil && r.old.IsAssumed() {
		r.old = nil // It only stood for what a unit now applies.
	}
	if r.old == nil && r.updated == nil {
		r.updated = applied(c.After, id) // A hook may be deleted once it has run.
	}
	isSame := r.old == r.updated || !r.wasDeleted && r.old != nil && r.updated != nil && r.old.IsLike(r.updated)
	if isSame || r.old == nil && c.WasHidden[unit] {
		return r, false
	}
	if r.updated == nil {
		return r, true
	}
	if repeat := c.Repeat[unit]; repeat != nil {
		r.repeated = applied(repeat(), id)
	}
	if c.Unrepeatable[unit] {
		r.twin = applied(c.redrawn(), id)
	}
	if r.old == nil && r.repeated != nil {
		// What the old revision makes only in an upgrade is not new.
		r.old = r.repeated
		r.isOnlyInUpgrade = true
		r.wasDeleted = r.wasDeleted || isReplacedHook(r.updated.Written)
	}
	return r, true
}

// isReplacedHook reports whether Helm deletes what an earlier run of a hook has left, before it runs it again.
func isReplacedHook(object *manifest.Object) bool {
	annotations := object.Annotations()
	policy := annotations[helmrelease.HookDeleteAnnotation]
	isReplaced := policy == "" || strings.Contains(policy, helmrelease.HookBeforeHookCreation.String())
	return annotations[manifest.HelmHook] != "" && !object.IsCRD() && isReplaced
}

// applied returns what has last been stored under an ID since a cluster was forked, even if it is gone, or nil.
func applied(c *cluster.Cluster, id cluster.ID) *cluster.Object {
	for _, each := range slices.Backward(c.Changes()) {
		if each.Stored != nil && each.Stored.ID == id {
			return each.Stored
		}
	}
	return nil
}

// drawnNames returns the objects whose names are random: each that another draw lacks, and one that it replaces.
func (c *comparison) drawnNames() map[cluster.ID]bool {
	drawn := map[cluster.ID]bool{}
	for _, id := range c.ids {
		if !c.Unrepeatable[c.Units[id]] || c.Before.Get(id) != nil || applied(c.After, id) == nil || applied(c.redrawn(), id) != nil {
			continue
		}
		isLike := func(old cluster.ID) bool {
			return !drawn[old] && old.GroupKind == id.GroupKind && c.Units[old] == c.Units[id] && len(old.Name) == len(id.Name)
		}
		isReplaced := func(old cluster.ID) bool { return isLike(old) && c.Before.Get(old) != nil && c.After.Get(old) == nil }
		if index := slices.IndexFunc(c.ids, isReplaced); index >= 0 {
			drawn[id], drawn[c.ids[index]] = true, true
		}
	}
	return drawn
}
