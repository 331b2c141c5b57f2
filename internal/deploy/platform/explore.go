package platform

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/explore"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// explorer tries other values on the charts of a finished install.
type explorer struct {
	*judge
	// brought has the outcome of each unit that a variant has brought, by what declares it.
	brought sync.Map
	// offered are the CRDs of the units that some variant of the entry brings, by their IDs.
	offered sync.Map
}

// Explore tries other values on the entry, on the applications that are ordered later, and on the releases of the tree's
// own charts. It leaves out those whose inputs are the same in another install, which may be nil.
func (i *Installation) Explore(ctx context.Context, other *Installation) (result finding.Result) {
	for _, destination := range clustersOf(i.judge) {
		e := &explorer{judge: i.judge.at(destination)}
		units := slices.DeleteFunc(slices.Clone(e.order), func(n *node) bool {
			return !n.outcome.MayVary || n.later && n.parent != nil || n.ties.Suspended || other.hasSame(n)
		})
		if len(units) == 0 {
			continue
		}
		// The entry comes first, so that the others meet the CRDs of all that it offers.
		if entry := e.order[0]; e.isHome() && units[0] != entry && entry.outcome.MayVary {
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
	try := func(ctx context.Context, variant helm.Variant) explore.Trial {
		own := env.On(env.Cluster.Fork())
		outcome, rendering, err := variable.Install(ctx, own, variant)
		findings := slices.Concat(outcome.Result.Findings, e.follow(ctx, n, own))
		return explore.Trial{Findings: findings, Rendering: rendering, Err: err}
	}
	return explore.Chart(ctx, explore.Subject{Chart: variable.Chart, Try: try})
}

// viewOf returns the cluster that a unit was installed on. Unless it is the entry, that gets the CRDs of all other units.
func (e *explorer) viewOf(n *node) *cluster.Cluster {
	view := n.view.Fork()
	if n == e.order[0] && n.object == nil {
		return view
	}
	crds := e.final.List(cluster.CRDKind, "")
	for _, crd := range e.offered.Range {
		crds = append(crds, crd.(*cluster.Object))
	}
	slices.SortStableFunc(crds, func(a, b *cluster.Object) int { return strings.Compare(a.ID.Name, b.ID.Name) })
	for _, crd := range crds {
		if view.Get(crd.ID) == nil && !slices.Contains(e.providers.objects[crd.ID], n) {
			view.Store(crd)
		}
	}
	return view
}

// follow deploys the units that a variant brings, and that the platform does not have as they are. env has its cluster.
func (e *explorer) follow(ctx context.Context, root *node, env deploy.Env) (findings []finding.Finding) {
	const mostUnits = 200
	own := env.Cluster.Changes()
	c := env.Cluster
	if !root.later {
		c = e.final.Fork()
		c.Replay(own)
	}
	pending := e.declaredIn(own)
	findings = e.checkDependencies(root, pending, c)
	for turn := 0; turn < len(pending) && turn < mostUnits; turn++ {
		outcome := e.deployOnce(ctx, pending[turn], env.On(c))
		c.Replay(outcome.Changes)
		findings = append(findings, outcome.Result.Findings...)
		pending = append(pending, e.declaredIn(outcome.Changes)...)
		for _, change := range outcome.Changes {
			if crd := change.Stored; crd != nil && crd.Definition != nil && root.object == nil {
				e.offer(crd)
			}
		}
	}
	return findings
}

// offer keeps one CRD for each name: that of the first file, so that the order of the trials does not count.
func (e *explorer) offer(crd *cluster.Object) {
	for {
		known, isKnown := e.offered.LoadOrStore(crd.ID, crd)
		if !isKnown || known.(*cluster.Object).Written.FileName() <= crd.Written.FileName() || e.offered.CompareAndSwap(crd.ID, known, crd) {
			return
		}
	}
}

// broughtUnit is a unit with its object.
type broughtUnit struct {
	unit   Unit
	object *cluster.Object
}

func (e *explorer) declaredIn(changes []cluster.Change) (all []broughtUnit) {
	for _, change := range changes {
		for _, controller := range e.controllers() {
			if change.Stored == nil {
				break
			}
			if unit := controller.UnitOf(change.Stored); unit != nil {
				all = append(all, broughtUnit{unit, change.Stored})
			}
		}
	}
	return all
}

// deployOnce gives nothing for a unit that the platform has: it has been installed, and with other values that would be an upgrade.
func (e *explorer) deployOnce(ctx context.Context, d broughtUnit, env deploy.Env) deploy.Outcome {
	if known := e.byID[d.unit.ID()]; known != nil && !known.later || d.unit.Ties().Destination != e.destination {
		return deploy.Outcome{}
	}
	once, _ := e.brought.LoadOrStore(deploy.InputsOf(nil, d.object.Written), sync.OnceValue(func() deploy.Outcome {
		outcome := deploy.Run(ctx, d.unit, env.On(env.Cluster.Fork()))
		return deploy.Outcome{Result: finding.Result{Findings: outcome.Result.Findings}, Changes: outcome.Changes}
	}))
	return once.(func() deploy.Outcome)()
}

// checkDependencies reports a unit that waits for one which the same release would have to bring, as its name shows.
func (*explorer) checkDependencies(root *node, brought []broughtUnit, c *cluster.Cluster) (findings []finding.Finding) {
	for _, d := range brought {
		for _, dependency := range d.unit.Ties().DependsOn {
			if strings.HasPrefix(dependency.Unit.Name, root.id.Name) && c.Get(dependency.Object) == nil && dependency.Unit != root.id {
				message := fmt.Sprintf("%s depends on %s, which does not exist, so it never starts", d.unit.ID(), dependency.Unit)
				const hint = "render the dependency only together with what it names"
				findings = append(findings, dependency.Place(rules.UnknownDependency, message, hint))
			}
		}
	}
	return findings
}
