package platform

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/explore"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
)

// explorer tries other values on the charts of one cluster of a finished install.
type explorer struct {
	*judge
	// offered are the CRDs of the units that the variants of the entry bring.
	offered []*cluster.Object
}

// Explore tries other values on the entry, on the applications that are ordered later, and on the releases of the tree's
// own charts. It leaves out those whose inputs are the same in another install, which may be nil.
func (i *Installation) Explore(ctx context.Context, other *Installation) (result finding.Result) {
	for _, destination := range clustersOf(i.judge) {
		e := &explorer{judge: i.judge.at(destination)}
		units := slices.DeleteFunc(slices.Clone(e.order), func(n *node) bool {
			// The values of a release that another chart renders are that chart's.
			isDerived := n.parent != nil && !n.parent.ties.IsFolder
			return !n.outcome.MayVary || isDerived || n.ties.Suspended || other.hasSame(n)
		})
		if len(units) == 0 {
			continue
		}
		// The entry comes first, so that the others meet the CRDs of all that it offers.
		if entry := e.order[0]; entry.isEntry() && units[0] != entry && entry.outcome.MayVary {
			e.explore(ctx, entry)
		}
		for _, n := range units {
			own := e.explore(ctx, n)
			for index, found := range own.Findings {
				own.Findings[index] = n.own(found)
			}
			result.Add(own)
		}
	}
	return result
}

func (i *Installation) hasSame(n *node) bool {
	if i == nil || i.judge.at(n.ties.Destination) == nil {
		return false
	}
	other := i.judge.at(n.ties.Destination).byID[n.id]
	return other != nil && other.view != nil && other.inputs(deploy.Gap{}) == n.inputs(deploy.Gap{})
}

func (e *explorer) explore(ctx context.Context, n *node) finding.Result {
	env := e.platform.Env.On(e.viewOf(n))
	env.Memo = nil
	env.Varies = true
	variable := deploy.Run(ctx, n.unit, env.On(env.Cluster.Fork())).Variable
	if variable == nil {
		return finding.Result{}
	}
	env.Varies = false
	f := &follower{judge: e.judge, root: n, deployments: map[deploy.Inputs]func() deploy.Outcome{}}
	try := func(ctx context.Context, variant helm.Variant) explore.Trial {
		own := env.On(env.Cluster.Fork())
		outcome, rendering, err := variable.Install(ctx, own, variant)
		return explore.Trial{Findings: slices.Concat(outcome.Result.Findings, f.follow(ctx, own)), Rendering: rendering, Err: err}
	}
	result := explore.Chart(ctx, explore.Subject{Chart: variable.Chart, Try: try})
	e.offered = append(e.offered, f.offeredCRDs()...)
	return result
}

// viewOf returns the cluster that a unit was installed on. Unless it is the entry, that gets the CRDs of all other units.
func (e *explorer) viewOf(n *node) *cluster.Cluster {
	view := n.view.Fork()
	if n.isEntry() {
		return view
	}
	for _, crd := range append(e.final.List(cluster.CRDKind, ""), e.offered...) {
		if view.Get(crd.ID) == nil && !slices.Contains(e.providers.objects[crd.ID], n) {
			view.Store(crd)
		}
	}
	return view
}
