// Package deploy says who applies what and when, and what they delete. Each deployer is a package beneath it.
package deploy

import (
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
)

// Unit is something that is deployed as a whole: a set of files, a Helm release, a Flux Kustomization.
type Unit interface {
	// Name is what messages call the unit.
	Name() string
	// Deploy applies the unit. If the cluster has a record of an earlier revision, that is an upgrade.
	Deploy(*cluster.Cluster) Outcome
}

// Predecessor is the revision of a unit that an upgrade starts from.
type Predecessor interface {
	Name() string
	// Assume takes it as deployed, whatever is wrong with it. The result holds what could not be read,
	// and an error means that too little is known to go on.
	Assume(*cluster.Cluster) (finding.Result, error)
}

// Outcome is how a deployment went.
type Outcome struct {
	Result finding.Result
	// Unusable is set if the unit could not even be loaded, so that no other deployment of it would get further.
	Unusable bool

	// The rest is for a unit among others.
	Needs []Need
	// Opaque is set if what the unit would have applied is not known.
	Opaque bool
	// Idle is set if the unit has not changed, so that its deployer did nothing.
	Idle bool
	// Differs, if set, says how the unit would have been rendered otherwise in another cluster, or returns "".
	Differs func(*cluster.Cluster) string
}
