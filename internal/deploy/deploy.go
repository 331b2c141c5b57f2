// Package deploy says who applies what and when, and what they delete. Each deployer is a package beneath it.
package deploy

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// Unit is something that is deployed as a whole: a set of files, a Helm release, a Flux Kustomization.
type Unit interface {
	ID() cluster.UnitID
	// Deploy applies the unit. If the cluster has a record of an earlier revision, that is an upgrade.
	Deploy(context.Context, Env) Outcome
}

// Predecessor is the revision of a unit that an upgrade starts from.
type Predecessor interface {
	Unit
	// Seed takes it as deployed, whatever is wrong with it. The result holds what could not be read,
	// and an error means that too little is known to go on.
	Seed(context.Context, Env) (finding.Result, error)
}

// Env is all that a unit may read.
type Env struct {
	Files   *source.Reader
	Cluster *cluster.Cluster
	Profile profile.Profile
	// Fetched, if set, returns what crdgate fetch has stored for a URL.
	Fetched func(url string) (data []byte, found bool)
	// Draw picks the values that templates draw at random. Two deployments that differ only in it show which those are.
	Draw int
	// IsForced has a unit deployed even if its deployer sees no change.
	IsForced bool
	// Varies asks for Outcome.Variable. IsTrial is set for a unit that a variant brings, of which only the install counts.
	Varies, IsTrial bool
	// Memo, if set, spares the work that another tree has done. See Recall.
	Memo *Memo
}

// On returns the same environment with another cluster.
func (e Env) On(c *cluster.Cluster) Env {
	e.Cluster = c
	return e
}

// Outcome is how a deployment went.
type Outcome struct {
	Result finding.Result
	// Gaps say what is not known of the unit.
	Gaps  []Gap
	Needs []Need
	// Parts are the units that it is made of, and that no object declares.
	Parts []Unit
	// Unusable is set if the unit could not even be loaded, so that no other deployment of it would get further.
	Unusable bool
	// Idle is set if the unit has not changed, so that its deployer did nothing.
	Idle bool
	// IsUnrepeatable is set if its objects may depend on Env.Draw.
	IsUnrepeatable bool
	// Differs, if set, says how the unit would have been rendered otherwise in another cluster, or returns "".
	Differs func(context.Context, *cluster.Cluster) string

	// MayVary is set for a chart of the tree's own whose values people set. Variable is too, if the environment asks for it.
	MayVary  bool
	Variable *Variable

	// Run sets these.
	Reads   Reads
	Changes []cluster.Change
}

// Add merges what another part of the same deployment found.
func (o *Outcome) Add(other Outcome) {
	o.Result.Add(other.Result)
	o.Gaps = append(o.Gaps, other.Gaps...)
	o.Needs = append(o.Needs, other.Needs...)
	o.IsUnrepeatable = o.IsUnrepeatable || other.IsUnrepeatable
}

// Variable is a release that can be installed with other values.
type Variable struct {
	Chart *helm.Resolved
	// Install may be called from several goroutines. The error is that of the render.
	Install func(context.Context, Env, helm.Variant) (Outcome, *helm.Rendering, error)
}

// Clone implements Recallable.
func (o Outcome) Clone() Outcome {
	o.Gaps = slices.Clone(o.Gaps)
	o.Needs = slices.Clone(o.Needs)
	o.Result.Findings = slices.Clone(o.Result.Findings)
	o.Result.Notes = slices.Clone(o.Result.Notes)
	o.Result.Skipped = slices.Clone(o.Result.Skipped)
	o.Result.Failures = slices.Clone(o.Result.Failures)
	o.Result.Offers = slices.Clone(o.Result.Offers)
	return o
}

// Reads are what an outcome depends on, besides the unit's own object and the profile.
type Reads struct {
	Files   []string
	Cluster map[cluster.Read]bool
}

// Run deploys a unit on a cluster that was forked for it, and notes what it reads and changes. A panic is a failure.
func Run(ctx context.Context, unit Unit, env Env) (outcome Outcome) {
	env.Files = &source.Reader{}
	stopWatching := env.Cluster.Watch()
	err := ctx.Err()
	if err == nil {
		err = parallel.Guard(unit.ID().String(), func() { outcome = unit.Deploy(ctx, env) })
	}
	if err != nil {
		outcome = Broken(err)
	}
	outcome.Reads = Reads{Files: env.Files.Paths(), Cluster: stopWatching()}
	outcome.Changes = env.Cluster.Changes()
	return outcome
}
