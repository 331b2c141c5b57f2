package platform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// follower deploys the units that the variants of one release bring. It is safe for concurrent use.
type follower struct {
	*judge
	root *node

	mutex sync.Mutex
	// deployments has that of each unit by its inputs, since most variants bring the same ones.
	deployments map[deploy.Inputs]func() deploy.Outcome
}

// broughtUnit is one with the object that declares it.
type broughtUnit struct {
	Unit
	object *cluster.Object
}

// follow takes the cluster that a variant has been installed on, and returns the findings of all that it brings.
func (f *follower) follow(ctx context.Context, env deploy.Env) (findings []finding.Finding) {
	const mostUnits = 200
	own := env.Cluster.Changes()
	if !f.root.later {
		env.Cluster = f.final.Fork()
		env.Cluster.Replay(own)
	}
	env.IsTrial = true
	pending := f.declaredIn(own)
	findings = f.checkDependencies(pending, env.Cluster)
	for turn := 0; turn < min(len(pending), mostUnits); turn++ {
		outcome := f.deployOnce(ctx, pending[turn], env)
		env.Cluster.Replay(outcome.Changes)
		findings = append(findings, outcome.Result.Findings...)
		pending = append(pending, f.declaredIn(outcome.Changes)...)
	}
	return findings
}

// declaredIn leaves out the units that the platform is made of. For those, other values would be an upgrade.
func (f *follower) declaredIn(changes []cluster.Change) (units []broughtUnit) {
	for _, change := range changes {
		if change.Stored == nil {
			continue
		}
		unit := f.unitOf(change.Stored)
		if unit == nil || unit.Ties().Destination != f.destination {
			continue
		}
		if known := f.byID[unit.ID()]; known == nil || known.later {
			units = append(units, broughtUnit{unit, change.Stored})
		}
	}
	return units
}

func (f *follower) deployOnce(ctx context.Context, unit broughtUnit, env deploy.Env) deploy.Outcome {
	// It may take values from the objects that it names.
	inputs := []*manifest.Object{unit.object.Written}
	names := manifest.Scalars(unit.object.Written.Value["spec"])
	for _, change := range env.Cluster.Changes() {
		if stored := change.Stored; stored != nil && stored.ID.GroupKind.Group == "" && slices.Contains(names, stored.ID.Name) {
			inputs = append(inputs, stored.Written)
		}
	}
	key := deploy.InputsOf(nil, inputs...)
	f.mutex.Lock()
	if f.deployments[key] == nil {
		start := env.On(env.Cluster.Fork())
		f.deployments[key] = sync.OnceValue(func() deploy.Outcome { return f.essenceOf(deploy.Run(ctx, unit.Unit, start)) })
	}
	deployment := f.deployments[key]
	f.mutex.Unlock()
	return deployment()
}

// essenceOf keeps what others need of an outcome. All the objects of hundreds of releases would fill the memory.
func (f *follower) essenceOf(outcome deploy.Outcome) (kept deploy.Outcome) {
	// An optional package may well need another one, which is a further value.
	kept.Result.Findings = slices.DeleteFunc(outcome.Result.Findings, func(found finding.Finding) bool {
		return found.Rule == rules.UnknownDependency.Name
	})
	kept.Changes = outcome.Changes
	if len(f.declaredIn(outcome.Changes)) == 0 {
		kept.Changes = slices.DeleteFunc(slices.Clone(outcome.Changes), func(change cluster.Change) bool {
			return change.Stored == nil || change.Stored.Definition == nil || !f.root.isEntry()
		})
	}
	return kept
}

// offeredCRDs returns those that the entry's variants have brought, in an order that the trials have no say in.
func (f *follower) offeredCRDs() (crds []*cluster.Object) {
	for _, deployment := range f.deployments {
		for _, change := range deployment().Changes {
			if change.Stored != nil && change.Stored.Definition != nil && f.root.isEntry() {
				crds = append(crds, change.Stored)
			}
		}
	}
	slices.SortFunc(crds, func(a, b *cluster.Object) int {
		return cmp.Or(cmp.Compare(a.ID.Name, b.ID.Name), cmp.Compare(a.Written.FileName(), b.Written.FileName()))
	})
	return crds
}

// checkDependencies reports a unit that waits for one which the same release would have to bring, as its name shows.
func (f *follower) checkDependencies(units []broughtUnit, c *cluster.Cluster) (findings []finding.Finding) {
	for _, unit := range units {
		for _, dependency := range unit.Ties().DependsOn {
			if strings.HasPrefix(dependency.Unit.Name, f.root.id.Name+"-") && c.Get(dependency.Object) == nil {
				message := fmt.Sprintf("%s depends on %s, which does not exist, so it never starts", unit.ID(), dependency.Unit)
				const hint = "render the dependency only together with what it names"
				findings = append(findings, dependency.Place(rules.UnknownDependency, message, hint))
			}
		}
	}
	return findings
}
